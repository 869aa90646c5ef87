// The signal, at any zoom. It is drawn at once from what is to hand, and sharpened from the server.

import { get, latest } from "../shared/api.js";
import { clamp, colour, onKeys, placeIn } from "../shared/dom.js";
import { beatColour, chart, font, heightAxis, isOdd, shadeStretches, timeAxis } from "./charts.js";
import { search } from "./time.js";

const SHORTEST_S = 1;
const POINTS_PER_PIXEL = 3;
const LABEL_PX = 12; // the least room that a beat's letter needs
const LINE_PX = 1.2;
const DENSE_S = 30;
const BEAT_PX = 3; // a second that gets less room shows no single beats
const ENVELOPE = "#a9bccd";
const CLICK_PX = 5; // a pointer that moves further is dragging
const BAND_PX = 24; // above the signal, for the labels

/** `onView(start, stop)` hears of each move, and `onPick(time)` of each click. */
export class Strip {
  #recording = null;
  #overview = null; // a piece is {start, stop, time_s, values, thinned}
  #detail = null;
  #selected = null;
  #frame = 0;
  start = 0;
  span = 10;

  constructor(root, onView, onPick) {
    this.onView = onView;
    this.plot = chart(root, root.clientWidth < 600 ? 240 : 280, {
      padding: [BAND_PX, 32, 0, 0],
      scales: { x: { time: false } },
      axes: [timeAxis(() => this.#recording?.clock), heightAxis()],
      series: [
        {},
        { stroke: () => this.#stroke(), width: LINE_PX, pxAlign: 0, points: { show: false } },
      ],
      hooks: {
        drawClear: [() => this.#recording && this.#drawBehind()],
        draw: [() => this.#recording && this.#drawLabels()],
      },
    });
    this.#listenToPointers(this.plot.over, onPick);
    onKeys(root, {
      PageUp: () => this.pan(-1),
      PageDown: () => this.pan(1),
      Home: () => this.view(0),
      End: () => this.view(Infinity),
    });
  }

  /** Take a recording: {address, result, beats, clock}. */
  async open(recording) {
    const overview = await this.#fetch(recording, 0, recording.result.duration_s, 2);
    [this.#recording, this.#overview, this.#detail] = [recording, overview, overview];
    this.#selected = null;
    this.view(0, this.plot.width < 600 ? 4 : 10);
  }

  /** The length of the recording in seconds. */
  get whole() {
    return this.#recording.result.duration_s;
  }

  /** Show `span` seconds from `start`, as far as the recording allows. */
  view(start, span = this.span) {
    this.span = clamp(span, SHORTEST_S, this.whole);
    this.start = clamp(start, 0, this.whole - this.span);
    this.onView(this.start, this.start + this.span);
    this.#redraw();
    this.#sharpen();
  }

  pan(widths) {
    this.view(this.start + widths * this.span);
  }

  /** Change the span, while what lies at `anchor`, from 0 to 1 across, stays where it is. */
  zoom(span, anchor = this.#anchor()) {
    const allowed = clamp(span, SHORTEST_S, this.whole);
    this.view(this.start + anchor * (this.span - allowed), allowed);
  }

  centre(time, span = this.span) {
    this.view(time - span / 2, span);
  }

  select(index) {
    this.#selected = index;
    this.#redraw();
  }

  /** Once the beats run together, the line is only the signal's envelope, and recedes. */
  #stroke() {
    return this.span * BEAT_PX > this.plot?.width ? ENVELOPE : colour("ink");
  }

  #anchor() {
    const place = (this.#recording.beats.time_s[this.#selected] - this.start) / this.span;
    return place >= 0 && place <= 1 ? place : 0.5;
  }

  async #fetch({ address }, start, stop, widths) {
    const points = Math.min(Math.round(widths * POINTS_PER_PIXEL * this.plot.width), 50_000);
    return {
      start,
      stop,
      ...(await get(`${address}/trace`, { start_s: start, stop_s: stop, points })),
    };
  }

  /** Fetch the view with a width to spare on either side, unless that is to hand. */
  #sharpen = latest(async () => {
    const recording = this.#recording;
    const around = (widths) => [
      Math.max(this.start - widths * this.span, 0),
      Math.min(this.start + (1 + widths) * this.span, this.whole),
    ];
    const [start, stop] = around(0.4);
    const piece = this.#detail;
    const inView = (piece.time_s.length * this.span) / (piece.stop - piece.start);
    const isSharp = !piece.thinned || inView > 0.7 * POINTS_PER_PIXEL * this.plot.width;
    if (piece.start <= start && piece.stop >= stop && isSharp) return;
    const fetched = await this.#fetch(recording, ...around(1), 3);
    if (recording !== this.#recording) return;
    this.#detail = fetched;
    this.#redraw();
  });

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const [start, stop] = [this.start, this.start + this.span];
      // The overview fills in around the detail only at a zoom where it looks like the signal.
      const isWide = this.span > this.whole / 20;
      const isCovered = this.#detail.start <= start && this.#detail.stop >= stop - 1e-6;
      const piece = isCovered || !isWide ? this.#detail : this.#overview;
      // A hairline is several times as quick to draw, and a dense line shows no difference.
      this.plot.series[1].width = this.span > DENSE_S ? 1 / devicePixelRatio : LINE_PX;
      this.plot.batch(() => {
        this.plot.setData([piece.time_s, piece.values], false);
        this.plot.setScale("x", { min: start, max: stop });
        this.plot.setScale("y", this.#heights(piece, start, stop));
      });
    });
  }

  /** Keep the vertical scale while the signal fits it well, so that panning does not jitter. */
  #heights({ time_s, values }, start, stop) {
    const seen = values
      .slice(search(time_s, start), search(time_s, stop))
      .filter((v) => v !== null);
    const { min, max } = this.plot.scales.y;
    if (!seen.length) return { min: min ?? -1, max: max ?? 1 };
    const [low, high] = [Math.min(...seen), Math.max(...seen)];
    if (min !== null && low >= min && high <= max && high - low > 0.45 * (max - min))
      return { min, max };
    const margin = 0.15 * (high - low) || 1;
    return { min: low - margin, max: high + margin };
  }

  #drawBehind() {
    const { ctx, bbox } = this.plot;
    shadeStretches(this.plot, this.#recording.result);
    const { time_s, label } = this.#recording.beats;
    const time = time_s[this.#selected];
    if (!(time >= this.start && time <= this.start + this.span)) return;
    const width = Math.max((0.36 * bbox.width) / this.span, 4);
    ctx.fillStyle = `${beatColour(label[this.#selected])}26`;
    ctx.fillRect(this.plot.valToPos(time, "x", true) - width / 2, 0, width, bbox.top + bbox.height);
  }

  #drawLabels() {
    const { ctx, bbox } = this.plot;
    const { time_s, label, flagged } = this.#recording.beats;
    const [first, last] = [search(time_s, this.start), search(time_s, this.start + this.span)];
    const scale = devicePixelRatio;
    const hasRoom = (last - first) * LABEL_PX * scale < bbox.width;
    ctx.save();
    ctx.textAlign = "center";
    ctx.textBaseline = "middle";
    let drawnAt = -1;
    for (let index = first; index < last; index++) {
      const standsOut = isOdd(this.#recording.beats, index);
      if (!hasRoom && !standsOut) continue;
      const x = Math.round(this.plot.valToPos(time_s[index], "x", true));
      if (x === drawnAt) continue;
      drawnAt = x;
      ctx.fillStyle = beatColour(label[index], standsOut);
      if (hasRoom) {
        ctx.font = font(13 * scale, standsOut ? 700 : 400);
        ctx.fillText(label[index], x, 11 * scale);
        if (flagged[index]) ctx.fillRect(x - 5 * scale, 19 * scale, 10 * scale, 2 * scale);
      } else {
        ctx.fillRect(x, 8 * scale, scale, 10 * scale);
      }
    }
    ctx.restore();
  }

  #listenToPointers(area, onPick) {
    const pointers = new Map(); // where each one is, from 0 to 1 across
    let travelled = 0;
    area.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      area.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, placeIn(area, event)[0]);
      travelled = 0;
    });
    area.addEventListener("pointermove", (event) => {
      if (!pointers.has(event.pointerId)) return;
      const [before, [now]] = [pointers.get(event.pointerId), placeIn(area, event)];
      const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
      pointers.set(event.pointerId, now);
      travelled += Math.abs(now - before) * area.clientWidth;
      if (other === undefined) this.pan(before - now);
      else if (now !== other)
        this.zoom(this.span * Math.abs((before - other) / (now - other)), other);
    });
    area.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    area.addEventListener("click", (event) => {
      if (travelled < CLICK_PX) onPick(this.start + placeIn(area, event)[0] * this.span);
    });
    area.addEventListener("wheel", (event) => {
      const isZoom = event.ctrlKey || event.metaKey; // a touchpad's pinch arrives so too
      if (!isZoom && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return; // the page scrolls
      event.preventDefault();
      if (isZoom)
        this.zoom(
          this.span * Math.exp(clamp(event.deltaY, -40, 40) / 100),
          placeIn(area, event)[0],
        );
      else this.pan(event.deltaX / area.clientWidth);
    });
  }
}
