// The anomaly of every beat over the whole recording, with a frame round the part in the strip.

import { clamp, colour, el, onDrag, placeIn } from "../shared/dom.js";
import { axis, beatColour, chart, shadeStretches, timeAxis } from "./charts.js";

const LOWEST = -1.5; // a typical beat scores about −1

/** `onSeek(time)` hears of a click or a drag. */
export class Timeline {
  #recording = null;

  constructor(root, onSeek) {
    this.plot = chart(root, 104, {
      padding: [6, 16, 0, 0],
      scales: { x: { time: false } },
      axes: [
        timeAxis(() => this.#recording?.clock ?? String, { grid: { show: false } }),
        axis({ size: 44, splits: () => [0], grid: { stroke: colour("muted"), width: 1 } }),
      ],
      series: [{}, {}],
      hooks: { drawClear: [() => this.#recording && this.#draw()] },
    });
    this.window = el("div", { class: "window" });
    this.plot.over.append(this.window);
    onDrag(this.plot.over, (event) => {
      onSeek(clamp(placeIn(this.plot.over, event)[0], 0, 1) * this.#recording.result.duration_s);
    });
  }

  open(recording) {
    this.#recording = recording;
    const whole = recording.result.duration_s;
    const highest = recording.beats.anomaly.reduce((a, b) => Math.max(a, b), 1);
    this.plot.batch(() => {
      this.plot.setData(
        [
          [0, whole],
          [null, null],
        ],
        false,
      );
      this.plot.setScale("x", { min: 0, max: whole });
      this.plot.setScale("y", { min: LOWEST, max: highest });
    });
  }

  frame(start, stop) {
    const percent = 100 / this.#recording.result.duration_s;
    this.window.style.left = `${start * percent}%`;
    this.window.style.width = `${(stop - start) * percent}%`;
  }

  /** Draw a bar for the most unusual beat in each column of pixels. */
  #draw() {
    const { ctx, bbox } = this.plot;
    const { result, beats } = this.#recording;
    shadeStretches(this.plot, result);
    const width = Math.round(devicePixelRatio * (beats.time_s.length < bbox.width / 4 ? 2 : 1));
    const worst = new Map();
    for (const [index, time] of beats.time_s.entries()) {
      const column = Math.floor(((time / result.duration_s) * bbox.width) / width);
      if (!(beats.anomaly[worst.get(column)] >= beats.anomaly[index])) worst.set(column, index);
    }
    const floor = bbox.top + bbox.height;
    for (const [column, index] of worst) {
      const top = Math.min(
        this.plot.valToPos(beats.anomaly[index] ?? LOWEST, "y", true),
        floor - 1,
      );
      const isOdd = beats.label[index] !== "N" || beats.flagged[index];
      ctx.fillStyle = isOdd ? beatColour(beats.label[index]) : colour("faint");
      ctx.fillRect(Math.round(bbox.left) + column * width, top, width, floor - top);
    }
  }
}
