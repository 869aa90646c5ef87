// The ECG page: one recording, and one selected beat.

import { get, latest, offerDownloads, working } from "../shared/api.js";
import { $, $$, clamp, count, onKeys } from "../shared/dom.js";
import { isReady, onFiles, reveal, submit } from "../shared/intake.js";
import { Table } from "../shared/table.js";
import { showBeat } from "./beat.js";
import { isOdd } from "./charts.js";
import * as question from "./question.js";
import { Strip } from "./strip.js";
import { beatColumns, hourColumns, showSummary } from "./summary.js";
import { clockOf, search } from "./time.js";
import { Timeline } from "./timeline.js";

const LEGIBLE_S = 60; // in a wider view, a jump to a beat also zooms in
const CLOSE_S = 10;
const PAN = 0.2; // of the view, for each press of an arrow key

let input = null; // the fields that were last sent
let recording = null;
let odd = []; // the indices of the beats that are flagged or not normal
let selected = 0;
let strip = null; // the charts are made once they have room
let timeline = null;

const oddTable = new Table($("#odd-table"), "Odd beats", jumpTo);
const hourTable = new Table($("#hour-table"), "Hours", (hour) => {
  hourTable.select(hour);
  strip.view(hour.start_s, 3600);
  $("#strip").scrollIntoView({ block: "nearest" });
});

const open = latest((fields) =>
  working(`Analysing ${fields.file?.[0].name ?? "the example"}…`, async () => {
    input = fields;
    question.dismiss();
    try {
      const { address, result } = await submit("ecg", { ...fields, brief: true });
      const beats = await get(`${address}/beats`);
      await show({ address, result, beats, clock: clockOf(result.start, result.duration_s) });
    } catch (error) {
      if (!question.ask(error, fields)) throw error;
    }
  }),
);

async function show(opened) {
  const { result, beats } = opened;
  reveal(result.source);
  showSummary(result);
  question.offerLeads($("#lead"), result.leads, input.lead ?? result.lead);
  $("#lead-field").hidden = result.leads.length === 1;
  timeline ??= new Timeline($("#timeline"), (time) => strip.centre(time));
  strip ??= new Strip($("#strip"), followView, pickNear);
  timeline.open(opened);
  await strip.open(opened);
  recording = opened;

  odd = [...beats.label.keys()].filter((index) => isOdd(beats, index));
  const worstFirst = odd.toSorted((a, b) => beats.anomaly[b] - beats.anomaly[a]);
  oddTable.show(beatColumns(recording), worstFirst, "Every beat is normal, and none is flagged.");
  $("#odd-count").textContent = odd.length ? `${count(odd.length)}, flagged or not normal` : "";
  $("#next").disabled = $("#previous").disabled = !odd.length;
  $("#hours").hidden = result.duration_s <= 3600;
  hourTable.show(hourColumns(), result.summary.hours);
  for (const button of $$("#spans [data-seconds]")) {
    const seconds = Number(button.dataset.seconds);
    button.hidden = Number.isFinite(seconds) && seconds >= result.duration_s;
  }
  jumpTo(worstFirst[0] ?? 0);
}

function followView(start, stop) {
  timeline.frame(start, stop);
  for (const button of $$("#spans button")) {
    const seconds = Math.min(Number(button.dataset.seconds), strip.whole);
    button.ariaPressed = Math.abs(seconds - (stop - start)) < 0.01;
  }
}

const describe = latest(async () => {
  const { address, clock } = recording;
  showBeat(await get(`${address}/beats/${selected}`), clock);
});

function select(index) {
  selected = index;
  strip.select(index);
  oddTable.select(index);
  describe();
}

function jumpTo(index) {
  strip.centre(recording.beats.time_s[index], strip.span > LEGIBLE_S ? CLOSE_S : strip.span);
  select(index);
}

function pickNear(time) {
  const times = recording.beats.time_s;
  const after = Math.min(search(times, time), times.length - 1);
  select(after > 0 && time - times[after - 1] < times[after] - time ? after - 1 : after);
}

/** Go to the next or the previous odd beat: from the selected one, or from the view if it has left. */
function stepToOdd(by) {
  if (!odd.length) return;
  const times = recording.beats.time_s;
  const isInView = times[selected] >= strip.start && times[selected] <= strip.start + strip.span;
  const from = isInView ? selected + Math.max(by, 0) : search(times, strip.start);
  jumpTo(odd.at((search(odd, from) + Math.min(by, 0)) % odd.length));
}

const stepToBeat = (by) => jumpTo(clamp(selected + by, 0, recording.beats.time_s.length - 1));
const whenReady = (action) => () => isReady() && recording && action();

onFiles((file) => open({ file }));
question.onAnswer((answer) => open({ ...input, ...answer }));
$("#example").addEventListener("click", () => open({ id: "example" }));
$("#lead").addEventListener("change", (event) => open({ ...input, lead: event.target.value }));
$("#next").addEventListener("click", () => stepToOdd(1));
$("#previous").addEventListener("click", () => stepToOdd(-1));
for (const button of $$("#spans button")) {
  button.addEventListener("click", () => strip.zoom(Number(button.dataset.seconds)));
}
onKeys(document, {
  n: whenReady(() => stepToOdd(1)),
  p: whenReady(() => stepToOdd(-1)),
  ArrowLeft: whenReady(() => strip.pan(-PAN)),
  ArrowRight: whenReady(() => strip.pan(PAN)),
  ".": whenReady(() => stepToBeat(1)),
  ",": whenReady(() => stepToBeat(-1)),
  "+": whenReady(() => strip.zoom(strip.span / 2)),
  "=": whenReady(() => strip.zoom(strip.span / 2)),
  "-": whenReady(() => strip.zoom(strip.span * 2)),
});
offerDownloads(() => ({ address: recording.address, name: recording.result.source }));
