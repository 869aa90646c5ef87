// The API page: its examples run in place.

import { API, formOf, request } from "./shared/api.js";
import { $, $$ } from "./shared/dom.js";

const SHOWN_LINES = 200;

async function answerTo({ path, form }) {
  const fields = JSON.parse(form);
  const options = Object.keys(fields).length ? { method: "POST", body: formOf(fields) } : {};
  const response = await request(API + path, {}, options);
  const isJson = response.headers.get("Content-Type").includes("json");
  const text = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
  const lines = text.split("\n");
  return lines.length > SHOWN_LINES ? [...lines.slice(0, SHOWN_LINES), "…"].join("\n") : text;
}

// Behind a proxy, only the browser knows the address that works.
for (const origin of $$(".origin")) origin.textContent = location.origin;

for (const example of $$(".example:has(button)")) {
  $("button", example).addEventListener("click", async () => {
    const answer = $(".answer", example);
    answer.hidden = false;
    answer.textContent = "Running…";
    answer.textContent = await answerTo(example.dataset).catch((error) => error.message);
  });
}
