// The kernel page. Only the drawing is done here: every value comes from the library.

import { API, get, latest } from "../shared/api.js";
import { $, $$, clamp, colour, fixed, onArrows, onDrag, placeIn } from "../shared/dom.js";
import { showQubits } from "./qubits.js";

const REACH = 3; // of the plane, either side of the reference
const KEY_STEP = 0.1;
const ARC_RADIUS = 0.5;

const points = { x: [0.6, 1.1], y: [2, 0] };
const settings = () => ({
  y1: points.y[0],
  y2: points.y[1],
  ...Object.fromEntries(new FormData($("#settings"))),
});

const showValues = latest(async () => {
  const values = await get(`${API}kernel`, { ...settings(), x1: points.x[0], x2: points.x[1] });
  for (const output of $$(".equation output")) output.value = fixed(values[output.id], 3);
  $("#theta").textContent = `θ = ${fixed(values.theta_deg, 1, "°")}`;
  $("#delta").textContent = `Δ = ${fixed(values.gap, 3)}`;
});

const showFields = latest(async () => {
  const fields = await get(`${API}kernel/field`, { ...settings(), side: 96 });
  for (const canvas of $$("canvas[data-field]")) {
    const rows = fields[canvas.dataset.field].toReversed();
    canvas.width = canvas.height = rows.length;
    const image = new ImageData(rows.length, rows.length);
    const shade = colour("sky")
      .match(/\w\w/g)
      .map((hex) => Number.parseInt(hex, 16));
    for (const [cell, value] of rows.flat().entries())
      image.data.set([...shade, 255 * value], 4 * cell);
    canvas.getContext("2d").putImageData(image, 0, 0);
  }
});

function drawGeometry() {
  const [x, y] = [points.x, points.y].map(([across, up]) => ({
    radius: Math.hypot(across, up),
    angle: Math.atan2(up, across),
  }));
  const at = (radius, angle) => `${radius * Math.cos(angle)} ${-radius * Math.sin(angle)}`;
  const sweep = Math.sin(x.angle - y.angle) < 0 ? 1 : 0;
  const arc = `A${ARC_RADIUS} ${ARC_RADIUS} 0 0 ${sweep} ${at(ARC_RADIUS, x.angle)}`;
  $("#orbit-x").setAttribute("r", x.radius);
  $("#orbit-y").setAttribute("r", y.radius);
  $("#rays").setAttribute("d", `M${at(x.radius, x.angle)}L0 0L${at(y.radius, y.angle)}`);
  $("#arc").setAttribute("d", `M0 0L${at(ARC_RADIUS, y.angle)}${arc}Z`);
  $("#gap").setAttribute("d", `M${at(x.radius, x.angle)}L${at(y.radius, x.angle)}`);
  for (const [name, [across, up]] of Object.entries(points)) {
    $(`#${name}`).style.left = `${50 + (50 * across) / REACH}%`;
    $(`#${name}`).style.top = `${50 - (50 * up) / REACH}%`;
  }
}

function move(name, place) {
  points[name] = place.map((value) => Math.round(100 * clamp(value, -REACH, REACH)) / 100);
  drawGeometry();
  showValues();
  if (name === "y") showFields();
}

function showAll() {
  $("#gamma").textContent = fixed(Number(settings().gamma), 1);
  $("#arc").style.display = settings().angle === "reference" ? "" : "none";
  move("y", points.y);
}

let held = "x";
onDrag($("#board"), (event) => {
  const [across, down] = placeIn($("#board"), event);
  const place = [REACH * (2 * across - 1), REACH * (1 - 2 * down)];
  if (event.type === "pointerdown") held = event.target.closest(".handle")?.id ?? "x";
  move(held, place);
});
for (const name of Object.keys(points)) {
  onArrows($(`#${name}`), (right, up) =>
    move(name, [points[name][0] + KEY_STEP * right, points[name][1] + KEY_STEP * up]),
  );
}
$("#settings").addEventListener("input", showAll);
showAll();
showQubits();
