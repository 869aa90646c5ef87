// Taking in files, and having the server hold a result for just as long as it is on show.

import { API, failure, formOf, request, showError } from "./api.js";
import { $ } from "./dom.js";

/** Call `take(files)` with the files that are chosen, or dropped anywhere on the page. */
export function onFiles(take) {
  const input = $("#file");
  const limit = Number(input.dataset.limit);
  function check(list) {
    const files = [...list];
    if (files.length > 1 && !input.multiple) {
      showError(failure({ message: "Drop one file at a time." }));
    } else if (files.reduce((sum, file) => sum + file.size, 0) > limit) {
      const message = `This server takes up to ${limit / 2 ** 20} MB. Use the command line.`;
      showError(failure({ error: "too_large", message }));
    } else if (files.length) {
      take(files);
    }
  }
  input.addEventListener("change", () => {
    check(input.files);
    input.value = ""; // so that a file can be chosen again once it has been edited
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") check(event.dataTransfer.files);
    });
  }
}

let held = null;

function forget() {
  if (held) fetch(held, { method: "DELETE", keepalive: true }).catch(() => {});
  held = null;
}

addEventListener("pagehide", forget);
addEventListener("pageshow", (event) => event.persisted && location.reload());

/** Send an input. Return its result, and the address at which that replaces the last one. */
export async function submit(path, fields) {
  const body = formOf({ ...fields, keep: true });
  const response = await request(API + path, {}, { method: "POST", body }).catch((error) => {
    // An earlier result must not pass for that of the input which failed.
    document.body.dataset.state = "empty";
    forget();
    throw error;
  });
  forget();
  held = response.headers.get("Location");
  return { address: held, result: await response.json() };
}

/** Give the page over to a result. */
export function reveal(name) {
  document.body.dataset.state = "ready";
  $("#name").textContent = name;
  $("#name").focus();
}

export const isReady = () => document.body.dataset.state === "ready";
