// Asking for what a file does not settle: its sampling rate, lead, sheet or decimal mark.

import { $, $$, offer } from "../shared/dom.js";

const form = $("#question");

/** Ask for the field that an error names, if the form has it. Say whether it asked. */
export function ask(error) {
  const input = form.elements[error.field];
  if (!input || (error.field === "lead" && !error.choices)) return false;
  for (const label of $$("label", form)) {
    label.hidden = label.control.disabled = label.control !== input;
  }
  if (error.choices) offer(input, error.choices);
  input.required = true;
  $("h2", form).textContent = input.labels[0].dataset.question;
  $("p", form).textContent = `${error.message.replace(/: pass .*/s, "")}.`;
  form.hidden = false;
  input.focus();
  return true;
}

export function dismiss() {
  form.hidden = true;
}

/** Call `take(fields)` with each answer. */
export function onAnswer(take) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    take(Object.fromEntries(new FormData(form)));
  });
}
