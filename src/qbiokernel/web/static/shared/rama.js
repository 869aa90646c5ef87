// A Ramachandran plot: points on a canvas, over the library's picture of a map.

import { $, colour, placeIn } from "./dom.js";

const REACH_PX = 14; // how near a click must come to a point
const BLEED_PX = 8; // of the canvas round the map, for points on its edge; as in rama.css
const KINDS = ["plain", "allowed", "outlier"]; // in the order of drawing

/** A point is {phi, psi, kind}. `onClick` is given the angles, and the nearest point if any. */
export class RamaPlot {
  #points = [];

  constructor(figure, onClick) {
    this.name = figure.dataset.name;
    this.note = $("figcaption small", figure);
    this.plane = $(".plane", figure);
    this.canvas = $("canvas", figure);
    this.ring = $(".ring", figure);
    new ResizeObserver(() => this.#draw()).observe(this.plane);
    this.plane.addEventListener("click", (event) => {
      const [across, down] = placeIn(this.plane, event);
      const angles = { phi: 360 * across - 180, psi: 180 - 360 * down };
      onClick(angles, this.#nearest(angles));
    });
  }

  show(points, note) {
    this.#points = points;
    this.note.textContent = note;
    this.#draw();
  }

  /** Put the ring round some angles, or take it away. */
  mark(angles) {
    this.ring.hidden = !angles;
    if (!angles) return;
    this.ring.style.left = `${(angles.phi + 180) / 3.6}%`;
    this.ring.style.top = `${(180 - angles.psi) / 3.6}%`;
  }

  #nearest({ phi, psi }) {
    let nearest = null;
    let least = (360 * REACH_PX) / this.plane.clientWidth;
    for (const point of this.#points) {
      const distance = Math.hypot(point.phi - phi, point.psi - psi);
      if (distance < least) [nearest, least] = [point, distance];
    }
    return nearest;
  }

  #draw() {
    const side = this.plane.clientWidth;
    this.canvas.width = this.canvas.height = Math.round((side + 2 * BLEED_PX) * devicePixelRatio);
    // The hint keeps the drawing off the GPU, which may be emulated and has the 3D model to draw.
    const pen = this.canvas.getContext("2d", { willReadFrequently: true });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(BLEED_PX, BLEED_PX);
    pen.fillStyle = `${colour("ink")}1a`;
    pen.fillRect(side / 2 - 0.5, 0, 1, side);
    pen.fillRect(0, side / 2 - 0.5, side, 1);

    const crowding = this.#points.length > 3000 ? 0.6 : 1;
    const size = crowding * (1 + side / 400);
    const fills = {
      plain: `${colour("ink")}a6`,
      allowed: colour("orange"),
      outlier: colour("vermilion"),
    };
    pen.strokeStyle = colour("ink");
    pen.lineWidth = 0.6;
    for (const kind of KINDS) {
      pen.fillStyle = fills[kind];
      for (const point of this.#points.filter((each) => each.kind === kind)) {
        drawPoint(
          pen,
          kind,
          (side * (point.phi + 180)) / 360,
          (side * (180 - point.psi)) / 360,
          size,
        );
      }
    }
  }
}

function drawPoint(pen, kind, x, y, size) {
  pen.beginPath();
  if (kind === "plain") {
    pen.arc(x, y, size, 0, 2 * Math.PI);
  } else if (kind === "allowed") {
    pen.rect(x - size - 1, y - size - 1, 2 * size + 2, 2 * size + 2);
  } else {
    const reach = size + 3;
    pen.moveTo(x - reach, y);
    pen.lineTo(x, y - reach);
    pen.lineTo(x + reach, y);
    pen.lineTo(x, y + reach);
    pen.closePath();
  }
  pen.fill();
  if (kind !== "plain") pen.stroke();
}
