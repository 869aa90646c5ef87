// Asking for what a file does not settle: its sampling rate, lead, sheet or decimal mark.

import { $, $$ } from "../shared/dom.js";

const form = $("#question");

/** Offer signals. The API takes "1" for a name before a number, so only twins go by number. */
export function offerLeads(picker, names, chosen) {
  const hasTwin = (name) => names.indexOf(name) !== names.lastIndexOf(name);
  const options = names.map((name, index) => new Option(name, hasTwin(name) ? index : name));
  picker.replaceChildren(...options);
  const place = options.findIndex((option) => option.value === chosen);
  picker.selectedIndex = place < 0 ? Math.max(names.indexOf(chosen), 0) : place;
}

/**
 * Ask for the field that an error names, if the form has it. Say whether it asked.
 * A rate that was `sent` stays open to change, since a wrong one hides the beats.
 */
export function ask(error, sent) {
  const { fs } = form.elements;
  const input = error.error === "not_an_ecg" && sent.fs ? fs : form.elements[error.field];
  if (!input || (error.field === "lead" && !error.choices)) return false;
  for (const label of $$("label", form)) {
    const isOpen = label.control === input || (label.control === fs && sent.fs);
    label.hidden = label.control.disabled = !isOpen;
  }
  if (error.choices) offerLeads(input, error.choices, sent.lead);
  input.required = true;
  $("h2", form).textContent = input.labels[0].dataset.question;
  $("p", form).textContent = `${error.message.replace(/: pass .*| with lead$/s, "")}.`;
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
