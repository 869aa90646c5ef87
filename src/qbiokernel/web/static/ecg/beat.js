// One beat over the patient's normal one, and what sets it apart.

import { $, fixed, meter } from "../shared/dom.js";
import { axis, beatColour, chart, heightAxis } from "./charts.js";

const LABELS = JSON.parse($("#result").dataset.labels);
const FULL_BAR = 10; // standard deviations

let plot = null;
let stroke = null;

export function showBeat({ beat, overlay, reasons }, clock) {
  const isOdd = beat.flagged || beat.label !== "N";
  stroke = beatColour(beat.label, true);
  $("#overlay").parentElement.style.setProperty("--colour", stroke);
  $("#beat-name").textContent = `${LABELS[beat.label]} (${beat.label}) at ${clock(beat.time_s, 1)}`;
  $("#beat-about").textContent = [
    beat.confidence ? `Confidence ${fixed(100 * beat.confidence, 0, "%")}` : "In poor signal",
    `anomaly ${fixed(beat.anomaly, 2)}${beat.flagged ? ", flagged" : ""}`,
    ...(beat.rr_s === null ? [] : [`${fixed(1000 * beat.rr_s, 0)} ms after the last beat`]),
  ].join(" · ");

  plot ??= chart($("#overlay"), 220, {
    padding: [8, 20, 0, 0],
    scales: { x: { time: false } },
    axes: [
      axis({
        size: 24,
        space: 64,
        values: (_, ticks) => ticks.map((s) => fixed(1000 * s, 0, " ms")),
      }),
      heightAxis(),
    ],
    series: [
      {},
      { stroke: "#c3ccd6", width: 4, pxAlign: 0, points: { show: false } },
      { stroke: () => stroke, width: 1.75, pxAlign: 0, points: { show: false } },
    ],
  });
  plot.setData([overlay.time_s, overlay.normal ?? overlay.beat.map(() => null), overlay.beat]);

  const entries = (isOdd ? reasons : []).map(({ text, deviation, meaning, value, usual }) => {
    const detail = `${fixed(value, 2)}, usually ${fixed(usual, 2)}: ${meaning}`;
    return meter(
      text,
      `${fixed(Math.abs(deviation), 1)} SD`,
      Math.abs(deviation) / FULL_BAR,
      detail,
    );
  });
  const nothing = beat.confidence ? "Nothing sets this beat apart" : "Too little of it can be read";
  $("#reasons").replaceChildren(...(entries.length ? entries : [meter(nothing, "", null, "")]));
}
