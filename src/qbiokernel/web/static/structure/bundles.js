// The viewers' bundles weigh megabytes, so they load only once there is something to show.

import { el } from "../shared/dom.js";

const loading = new Map();

/** Load a script or a style sheet from the vendor folder, once. */
export function loadBundle(path) {
  const address = new URL(`../vendor/${path}`, import.meta.url);
  if (!loading.has(path)) {
    const node = path.endsWith(".css")
      ? el("link", { rel: "stylesheet", href: address })
      : el("script", { src: address });
    const loaded = new Promise((resolve, reject) => {
      node.onload = resolve;
      node.onerror = () => reject(new Error(`${path} did not load: reload the page`));
    });
    loading.set(path, loaded);
    document.head.append(node);
  }
  return loading.get(path);
}
