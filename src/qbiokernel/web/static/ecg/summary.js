// The Holter figures, and the columns of the two tables.

import { $, count, fixed, plural, showStat, tag } from "../shared/dom.js";
import { duration } from "./time.js";

export function showSummary(result) {
  const { beats, flagged, rates, pauses, unreadable_s, irregular_s } = result.summary;
  $("#about").textContent = [
    `${result.lead}${result.unit ? ` in ${result.unit}` : ""}`,
    `${count(Number(result.fs.toFixed(1)))} Hz`,
    duration(result.duration_s),
    ...(irregular_s ? [`irregular rhythm for ${duration(irregular_s)}`] : []),
  ].join(" · ");
  showStat("beats", count(beats), `${count(flagged)} flagged as unusual`);
  const range = `from ${fixed(rates.lowest_bpm, 0)} to ${fixed(rates.highest_bpm, 0)}`;
  showStat("rate", fixed(rates.mean_bpm, 0, "/min"), range);
  for (const name of ["ventricular", "supraventricular"]) {
    const ectopy = result.summary[name];
    const groups = `${plural(ectopy.couplets, "couplet")}, ${plural(ectopy.runs.length, "run")}`;
    showStat(
      name,
      count(ectopy.beats),
      ectopy.beats ? `${fixed(100 * ectopy.burden, 1, "%")}; ${groups}` : "none",
    );
  }
  const longest = pauses.reduce((most, pause) => Math.max(most, pause.duration_s), 0);
  showStat("pauses", count(pauses.length), longest ? `longest ${duration(longest)}` : "none");
  showStat(
    "unreadable",
    fixed((100 * unreadable_s) / result.duration_s, 1, "%"),
    duration(unreadable_s),
  );
  for (const name of ["unreadable", "irregular"]) $(`#${name}-key`).hidden = !result[name].length;
}

const numberColumn = (title, width, value, cell) => ({
  title,
  width,
  value,
  number: true,
  cell: (row) => cell(value(row)),
});

/** A row is the index of a beat. */
export function beatColumns({ beats, clock, result }) {
  const label = (index) => beats.label[index];
  return [
    {
      title: "Time",
      width: 18 + 8 * Math.max(clock(result.duration_s, 1).length, 10),
      value: (i) => beats.time_s[i],
      cell: (i) => clock(beats.time_s[i], 1),
    },
    { title: "Label", width: 62, value: label, cell: (i) => tag(`beat-${label(i)}`, label(i)) },
    numberColumn(
      "Anomaly",
      84,
      (i) => beats.anomaly[i],
      (value) => fixed(value, 2),
    ),
    { title: "Set apart by", width: 390, value: (i) => beats.reason[i] },
  ];
}

export function hourColumns() {
  const rate = (title, name) =>
    numberColumn(
      title,
      90,
      (hour) => hour.rates[name],
      (value) => fixed(value, 0),
    );
  return [
    { title: "From", width: 70, value: (hour) => hour.start_s, cell: (hour) => hour.clock },
    ...[..."NSVFQ"].map((label) => numberColumn(label, 64, (hour) => hour.counts[label], count)),
    rate("Lowest rate", "lowest_bpm"),
    rate("Mean rate", "mean_bpm"),
    rate("Highest rate", "highest_bpm"),
    numberColumn("Pauses", 70, (hour) => hour.pauses, count),
    numberColumn("Unreadable", 100, (hour) => hour.unreadable_s, duration),
  ];
}
