// What the page's three charts share.

import { colour } from "../shared/dom.js";
import uPlot from "../vendor/uplot/uPlot.esm.js";

const TICKS_S = [
  0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400, 21600, 43200, 86400,
  172800,
];

export const font = (pixels, weight = 400) => `${weight} ${pixels}px Inter, sans-serif`;

/** Return the colour of a label. Normal beats are the background, unless they are the subject. */
export const beatColour = (label, isSubject = false) =>
  colour(label === "N" && isSubject ? "ink" : `beat-${label}`);

/** Say whether a beat is flagged or not normal. */
export const isOdd = ({ label, flagged }, index) => label[index] !== "N" || flagged[index];

export const axis = (more) => ({
  stroke: colour("muted"),
  font: font(11),
  grid: { stroke: colour("line"), width: 1 },
  ticks: { show: false },
  gap: 4,
  ...more,
});

/** Return an axis of the signal, which may be in anything from volts to a converter's counts. */
export const heightAxis = (more) =>
  axis({
    size: 52,
    values: (_, ticks) =>
      ticks.map((tick) =>
        (tick + 0).toLocaleString("en", { maximumSignificantDigits: 6 }).replace("-", "−"),
      ),
    ...more,
  });

/** Return an axis of time, with ticks at round times of the present recording's `clock()`. */
export const timeAxis = (clock, more) =>
  axis({
    size: 24,
    space: 96,
    incrs: TICKS_S,
    splits: (_, _axis, start, stop, step) => {
      if (!clock()) return [];
      const { offsetS } = clock();
      const first = Math.ceil((start + offsetS) / step) * step - offsetS;
      return Array.from({ length: (stop - first) / step + 1 }, (_, k) => first + k * step);
    },
    values: (_, ticks, _axis, _space, step) =>
      ticks.map((tick) => {
        const text = clock()(tick, step < 1 ? 1 : 0);
        return step >= 60 && clock().isOfDay ? text.slice(0, -3) : text;
      }),
    ...more,
  });

/** Return a chart that keeps to the width of `root`. */
export function chart(root, height, options) {
  const plot = new uPlot(
    {
      width: root.clientWidth || 600,
      height,
      legend: { show: false },
      cursor: { show: false },
      ...options,
    },
    options.series.map(() => []),
    root,
  );
  new ResizeObserver(
    () => root.clientWidth && plot.setSize({ width: root.clientWidth, height }),
  ).observe(root);
  return plot;
}

/** Shade the stretches that are unreadable, and those of irregular rhythm. */
export function shadeStretches(plot, result) {
  const { ctx, bbox } = plot;
  for (const [name, tint] of [
    ["irregular", "sky"],
    ["unreadable", "orange"],
  ]) {
    ctx.fillStyle = `${colour(tint)}38`;
    for (const [start, stop] of result[name]) {
      const left = Math.max(plot.valToPos(start, "x", true), bbox.left);
      const right = Math.min(plot.valToPos(stop, "x", true), bbox.left + bbox.width);
      if (right > left) ctx.fillRect(left, bbox.top, Math.max(right - left, 1), bbox.height);
    }
  }
}
