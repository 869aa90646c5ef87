// Building and reading the page. Text is only ever added as text, never as markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const el = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const colours = new Map();

/** Return a colour of the style sheets by name, such as "sky". */
export function colour(name) {
  if (!colours.has(name)) {
    colours.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());
  }
  return colours.get(name);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const count = (value) => value.toLocaleString("en");
export const fixed = (value, digits, unit = "") =>
  value === null ? "–" : Number(value.toFixed(digits)).toFixed(digits).replace("-", "−") + unit;
export const plural = (value, noun) => `${count(value)}\u00a0${noun}${value === 1 ? "" : "s"}`;

/** Return text after the mark of a class, such as "outlier" or "beat-V". */
export const tag = (mark, text) =>
  el("span", { class: "tag" }, el("i", { class: `mark ${mark}` }), text);

export function showStat(id, value, detail) {
  $(`#${id} strong`).textContent = value;
  $(`#${id} small`).textContent = detail;
}

/** Return an entry of a list of meters. `share`, from 0 to 1, fills its bar. */
export function meter(name, value, share, detail) {
  const wide = el("dd", { class: "wide" }, detail);
  if (share !== null) {
    wide.prepend(el("i", { class: "bar" }));
    wide.style.setProperty("--share", `${100 * clamp(share, 0, 1)}%`);
  }
  return el("div", {}, el("dt", {}, name), el("dd", {}, value), wide);
}

/** Give a picker options whose values are the indices of their names. */
export function offer(picker, names, chosen = 0) {
  picker.replaceChildren(...names.map((name, index) => new Option(name, index)));
  picker.selectedIndex = chosen;
}

/** Run `actions[key]` on a key press in `target`, unless the user is typing. */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const typing = event.target.matches("input:not([type=file]), select");
    const taken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    if (!action || typing || taken) return;
    event.preventDefault();
    action(event);
  });
}

/** Have the arrow keys call `move(right, up)`, with steps ten times as long under Shift. */
export function onArrows(target, move) {
  const step = (right, up) => (event) => {
    const length = event.shiftKey ? 10 : 1;
    move(right * length, up * length);
  };
  onKeys(target, {
    ArrowLeft: step(-1, 0),
    ArrowRight: step(1, 0),
    ArrowUp: step(0, 1),
    ArrowDown: step(0, -1),
  });
}

/** Return where a pointer is in a node, as shares of its width and of its height. */
export function placeIn(node, event) {
  const box = node.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

/** Call `move(event)` when a pointer goes down on a node, and as it moves until it is let go. */
export function onDrag(node, move) {
  node.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    node.setPointerCapture(event.pointerId);
    move(event);
  });
  node.addEventListener("pointermove", (event) => {
    if (node.hasPointerCapture(event.pointerId)) move(event);
  });
}
