// Calling the API, and telling the user how that goes.

import { $, el, onKeys } from "./dom.js";

export const API = `${document.body.dataset.root}/api/v1/`;

const HEADLINES = {
  too_large: "That is too large",
  no_such_entry: "No such entry",
  download_failed: "The archive did not deliver",
  not_an_ecg: "No heartbeats were found",
  result_gone: "This result has expired",
  bad_input: "That could not be read",
  unreachable: "The server cannot be reached",
};

/** Return an error with the fields of the API's errors. */
export const failure = (body) => Object.assign(new Error(body.message), body);

/** Return the response to a request, or throw its failure. */
export async function request(address, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const full = given.length ? `${address}?${new URLSearchParams(given)}` : address;
  const response = await fetch(full, options).catch(() => {
    throw failure({ error: "unreachable", message: "Check that it is running, and try again." });
  });
  if (response.ok) return response;
  // A proxy's own error pages are not JSON.
  const unexplained = { message: `The server answered with status ${response.status}.` };
  throw failure(await response.json().catch(() => unexplained));
}

export const get = async (address, query) => (await request(address, query)).json();

/** Return a form of fields, of which one with several values is an array. */
export function formOf(fields) {
  const form = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) form.append(name, value);
  }
  return form;
}

export function showError(error) {
  $("#error strong").textContent = HEADLINES[error.error] ?? "That did not work";
  $("#error span").textContent = error.message;
  $("#error").hidden = false;
  $("#error").scrollIntoView({ block: "nearest" });
}

let jobs = 0;

/** Run a job with a message on show, and then show its error if it has one. */
export async function working(message, job) {
  jobs += 1;
  $("#error").hidden = true;
  $("#status").textContent = message;
  document.body.classList.add("busy");
  try {
    await job();
  } catch (error) {
    showError(error);
  }
  jobs -= 1;
  if (jobs === 0) {
    $("#status").textContent = "";
    document.body.classList.remove("busy");
  }
}

/**
 * Return a function that asks for `job` to be run. One run goes at a time, and of the calls made
 * meanwhile only the last counts, so that a drag never piles up requests or shows a stale answer.
 */
export function latest(job) {
  let waiting = null;
  let running = null;
  async function drain() {
    while (waiting) {
      const given = waiting;
      waiting = null;
      await job(...given).catch(showError);
    }
    running = null;
  }
  return (...given) => {
    waiting = given;
    running ??= drain();
    return running;
  };
}

/** Make the download menu work. `source()` gives the address and the query of what is on show. */
export function offerDownloads(source) {
  const menu = $("#downloads");
  const close = () => {
    menu.open = false;
    $("summary", menu).focus();
  };
  document.addEventListener("click", (event) => {
    if (!menu.contains(event.target)) menu.open = false;
  });
  onKeys(menu, { Escape: close });
  $("div", menu).addEventListener("click", (event) => {
    const format = event.target.closest("button")?.dataset.format;
    if (!format) return;
    close();
    const { address, query, name } = source();
    working("Preparing the download…", async () => {
      const response = await request(address, { ...query, format });
      const named = response.headers.get("Content-Disposition")?.match(/filename=(.+)/);
      const href = URL.createObjectURL(await response.blob());
      el("a", { href, download: named?.[1] ?? `${name.split(".")[0]}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  });
}
