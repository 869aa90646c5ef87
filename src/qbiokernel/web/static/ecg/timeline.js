// The anomaly of every beat over the whole recording, with a frame round the part in the strip.

import { clamp, colour, el, onDrag, placeIn } from "../shared/dom.js";
import { beatColour, chart, heightAxis, isOdd, shadeStretches, timeAxis } from "./charts.js";

const LOWEST = -1.5; // a typical beat scores about −1
const USUAL = "#b6c2ce"; // the colour of beats that are not odd

/** `onSeek(time)` hears of a click or a drag. */
export class Timeline {
  #recording = null;

  constructor(root, onSeek) {
    this.plot = chart(root, 104, {
      padding: [6, 32, 0, 0],
      scales: { x: { time: false } },
      axes: [
        timeAxis(() => this.#recording?.clock, { grid: { show: false } }),
        heightAxis({ splits: () => [0], grid: { stroke: colour("muted"), width: 1 } }),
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
      this.plot.setScale("y", { min: LOWEST, max: 1.1 * highest });
    });
  }

  frame(start, stop) {
    const percent = 100 / this.#recording.result.duration_s;
    this.window.style.left = `${start * percent}%`;
    this.window.style.width = `${(stop - start) * percent}%`;
  }

  /** Draw a dot for each beat. Where they crowd, the depth of colour shows how many there are. */
  #draw() {
    const { ctx, bbox } = this.plot;
    const { result, beats } = this.#recording;
    shadeStretches(this.plot, result);
    const groups = Map.groupBy(beats.label.keys(), (index) =>
      isOdd(beats, index) ? beatColour(beats.label[index]) : USUAL,
    );
    ctx.save();
    for (const [fill, indices] of [...groups].sort((a, b) => b[1].length - a[1].length)) {
      const crowding = (indices.length * devicePixelRatio) / bbox.width; // beats in each pixel
      const side = devicePixelRatio * (crowding > (fill === USUAL ? 0.15 : 1) ? 2 : 4);
      ctx.fillStyle = fill;
      ctx.globalAlpha = clamp(2 / crowding, 0.15, 1);
      for (const index of indices) {
        const x = this.plot.valToPos(beats.time_s[index], "x", true);
        const y = this.plot.valToPos(Math.max(beats.anomaly[index], LOWEST), "y", true);
        ctx.fillRect(Math.round(x - side / 2), Math.round(y - side / 2), side, side);
      }
    }
    ctx.restore();
  }
}
