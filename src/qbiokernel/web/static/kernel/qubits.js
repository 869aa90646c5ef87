// A beat of the example recording, with a Bloch sphere for each of its qubits.

import { API, get, latest } from "../shared/api.js";
import { $, $$, el, fixed, svg } from "../shared/dom.js";

const BEATS = `${API}ecg/results/example/beats`;
// The sphere is seen from the side and a little from above, so that ⟨X⟩ points to the right.
const TURN = 0.35;
const TILT = 0.3;

let beats = null;
let label = "V";
let index = -1;

/** Show the next beat that has the chosen label. */
const showNext = latest(async () => {
  beats ??= await get(BEATS);
  for (const button of $$("#kinds button")) {
    button.hidden = !beats.label.includes(button.dataset.label);
    button.ariaPressed = button.dataset.label === label;
  }
  const next = beats.label.indexOf(label, index + 1);
  index = next < 0 ? beats.label.indexOf(label) : next;
  const { beat, overlay, qubits, against_reference: versus } = await get(`${BEATS}/${index}`);
  $(".encoded").className = `encoded beat-${label}`;
  $("#qubit-count").textContent = qubits.length;
  $("#qubits").replaceChildren(...qubits.map(sphere));
  drawWaves(overlay);
  $("#beat-about").textContent =
    `The beat at ${fixed(beat.time_s, 1)} s, over the normal one. ` +
    `From the reference: θ\u00a0=\u00a0${fixed(versus.theta_deg, 0, "°")}, Δ\u00a0=\u00a0${fixed(versus.gap, 2)}, ` +
    `so k\u00a0=\u00a0${fixed(versus.kernel, 2)}.`;
});

function project([x, y, z]) {
  const depth = y * Math.cos(TURN) - x * Math.sin(TURN);
  return [x * Math.cos(TURN) + y * Math.sin(TURN), -z * Math.cos(TILT) - depth * Math.sin(TILT)];
}

function sphere({ feature, meaning, value, bloch, reference, turn_deg }) {
  const [[x, y], [usualX, usualY]] = [bloch, reference].map(project);
  const picture = svg(
    "svg",
    { viewBox: "-1.15 -1.15 2.3 2.3", "aria-hidden": true },
    svg("circle", { class: "sphere", r: 1 }),
    svg("ellipse", { class: "guide", rx: 1, ry: Math.sin(TILT) }),
    svg("path", { class: "guide", d: `M0 -1V1M0 0L${usualX} ${usualY}` }),
    svg("circle", { class: "usual", cx: usualX, cy: usualY, r: 0.11 }),
    svg("path", { class: "state", d: `M0 0L${x} ${y}` }),
    svg("circle", { class: "state", cx: x, cy: y, r: 0.06 }),
  );
  const name = feature
    .replaceAll("_", " ")
    .replace("st t", "ST-T")
    .replace(/^(qrs|p) /, (w) => w.toUpperCase());
  const detail = `${fixed(value, 2)} turns it ${fixed(turn_deg, 0, "°")}`;
  return el("li", { title: meaning }, picture, name, el("small", {}, detail));
}

function drawWaves({ beat, normal }) {
  const [low, high] = [Math.min(...beat, ...normal), Math.max(...beat, ...normal)];
  const path = (wave) =>
    `M${wave.map((value, k) => `${(100 * k) / wave.length} ${(100 * (high - value)) / (high - low)}`).join("L")}`;
  $("#wave .own").setAttribute("d", path(beat));
  $("#wave .normal").setAttribute("d", path(normal));
}

export function showQubits() {
  for (const button of $$("#kinds button")) {
    button.addEventListener("click", () => {
      label = button.dataset.label;
      showNext();
    });
  }
  $("#another").addEventListener("click", () => showNext());
  showNext();
}
