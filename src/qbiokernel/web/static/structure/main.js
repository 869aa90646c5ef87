// The structure page: one result, and one selected residue that every view shows.

import { get, latest, offerDownloads, request, working } from "../shared/api.js";
import { $, $$, count, el, fixed, offer, onKeys, plural, showStat } from "../shared/dom.js";
import { isReady, onFiles, reveal, submit } from "../shared/intake.js";
import { RamaPlot } from "../shared/rama.js";
import { Table } from "../shared/table.js";
import * as listing from "./residues.js";
import * as tracks from "./tracks.js";
import * as viewer from "./viewer.js";

const { chainName, FILTERS, keyOf, SCHEMES } = listing;
const SHARES = ["favored", "allowed", "outliers"];

let address = null; // of the kept structure
let query = {}; // the chain and the model on show
let allChains = [];
let result = null;
let ensemble = null; // the totals and the outliers of all the models, if there are several
let byKey = new Map();
let outliers = [];
let selected = null;

const pickPoint = (_, point) => point && select(point.residue);
const categoryPlots = $$("#categories .rama").map((figure) => new RamaPlot(figure, pickPoint));
const modelPlots = $$("#models .rama").map((figure) => new RamaPlot(figure, pickPoint));
const outlierTable = new Table($("#outlier-table"), "Outliers", select);
const residueTable = new Table($("#residue-table"), "Residues", select);

const open = latest((fields, message) =>
  working(message, async () => {
    const answer = await submit("torsion", fields);
    ({ address } = answer);
    query = {};
    ensemble = await wholeEnsemble(answer.result);
    allChains = answer.result.chains;
    offer($("#chain"), ["All", ...allChains.map(chainName)]);
    $("#chain-field").hidden = allChains.length === 1;
    offer($("#model"), answer.result.file_models);
    $("#model-field").hidden = answer.result.file_models.length === 1;
    $("#entry").value = "";
    reveal(answer.result.source);
    show(answer.result);
  }),
);

const narrow = latest(() =>
  working("Classifying…", async () => {
    const wanted = {
      chain: allChains[$("#chain").selectedIndex - 1],
      model: result.file_models[$("#model").selectedIndex],
    };
    const narrowed = await get(address, wanted);
    if (wanted.chain !== query.chain) ensemble = await wholeEnsemble(narrowed, wanted.chain);
    query = wanted;
    show(narrowed);
  }),
);

/** One model that cannot be classified leaves the ensemble without totals, and no more. */
const wholeEnsemble = ({ file_models }, chain) =>
  file_models.length > 1
    ? get(address, { chain, all_models: true, brief: true }).catch(() => null)
    : null;

function show(shown) {
  result = shown;
  for (const [order, residue] of result.residues.entries()) residue.order = order;
  byKey = new Map(result.residues.map((residue) => [keyOf(residue), residue]));
  // A conformer that is not shown is listed with its own angles, and selects the one that is.
  const hidden = result.alt_outliers.map((row) => {
    const residue = byKey.get(keyOf(row));
    return { ...row, order: residue.order, shown: residue };
  });
  outliers = [...result.outliers.map((row) => byKey.get(keyOf(row))), ...hidden];

  showSummary();
  showPlots();
  outlierTable.show(
    listing.outlierColumns(result, ensemble),
    outliers,
    "No residue is an outlier.",
  );
  showResidues();
  offer($("#track-chain"), result.chains.map(chainName));
  select(null);
}

function showSummary() {
  const { totals, chains, notes, predicted, file_models: models } = result;
  $("#about").textContent = [
    ...(models.length > 1 ? [`Model ${result.residues[0].model}, one of ${models.length}`] : []),
    `${plural(totals.residues, "residue")} in ${plural(chains.length, "chain")}`,
    `${count(totals.judged)} judged against the Top8000, as the wwPDB does`,
    ...(predicted ? ["a predicted model"] : []),
  ].join(" · ");
  for (const name of SHARES) {
    showStat(name, fixed(totals[`${name}_percent`], 2, "%"), plural(totals[name], "residue"));
  }
  const { cis_nonproline, twisted } = totals;
  showStat(
    "peptides",
    cis_nonproline + twisted,
    `${cis_nonproline} cis non-proline, ${twisted} twisted`,
  );
  const lines = ensemble ? [inWords(ensemble.totals), ...notes] : notes;
  $("#notes").replaceChildren(...lines.map((line) => el("li", {}, line)));
}

function inWords(totals) {
  const shares = SHARES.map((name) => `${fixed(totals[`${name}_percent`], 2, "%")} ${name}`);
  return `Over all ${totals.models} models: ${shares.join(", ")}.`;
}

/** The Top8000 maps are of L-residues, so a D-residue goes on them mirrored. */
const onTop8000 = (r) => (r.mirrored ? { phi: -r.phi, psi: -r.psi } : { phi: r.phi, psi: r.psi });

function showPlots() {
  const judged = result.residues.filter((r) => r.verdict);
  for (const plot of categoryPlots) {
    const points = judged
      .filter((r) => r.category === plot.name)
      .map((r) => ({
        ...onTop8000(r),
        kind: r.verdict === "favored" ? "plain" : r.verdict,
        residue: r,
      }));
    plot.show(points, count(points.length));
  }
  for (const plot of modelPlots) {
    const kindOf = (r) => (r[plot.name] === "allowed" ? "plain" : "outlier");
    const points = judged.map((r) => ({ phi: r.phi, psi: r.psi, kind: kindOf(r), residue: r }));
    plot.show(points, `${count(points.filter((p) => p.kind === "outlier").length)} disallowed`);
  }
}

function showResidues() {
  const passes = Object.values(FILTERS)[$("#filter").selectedIndex];
  residueTable.show(
    listing.residueColumns(result),
    result.residues.filter(passes),
    "There are none.",
  );
}

/** Select a row's residue everywhere. The view that it was picked in, `from`, holds still. */
function select(row, from) {
  selected = row;
  const residue = row?.shown ?? row;
  $("#residue").replaceChildren(...listing.describe(residue, result));
  $("#clear").hidden = !row;
  outlierTable.select(row);
  residueTable.select(residue);
  for (const plot of categoryPlots) plot.mark(row?.category === plot.name ? onTop8000(row) : null);
  for (const plot of modelPlots) plot.mark(residue?.verdict ? residue : null);
  if (residue) $("#track-chain").selectedIndex = result.chains.indexOf(residue.chain);
  updateTracks(from !== "tracks");
  updateViewer(from !== "viewer");
}

const selectedResidue = () => selected?.shown ?? selected;
const trackChain = () => result.chains[$("#track-chain").selectedIndex];

// The two viewers work in their own time. Each catches up with the page, redoing what has changed.
const inTracks = {};
const updateTracks = latest(async (approach) => {
  const wanted = { result, chain: trackChain(), width: $("#tracks").clientWidth };
  if (!wanted.width) return;
  if (Object.entries(wanted).some(([name, value]) => inTracks[name] !== value)) {
    const residues = result.residues.filter((r) => r.chain === wanted.chain);
    await tracks.show(residues, (residue) => select(residue, "tracks"));
    Object.assign(inTracks, wanted);
  }
  tracks.select(selectedResidue(), approach);
});

const inViewer = {};
const updateViewer = latest(async (approach) => {
  const status = $("#viewer-status");
  try {
    await catchUp(approach, status);
    status.textContent = "";
  } catch (error) {
    status.classList.add("failed");
    status.textContent = `The 3D model cannot be shown (${error.message}). The other views work.`;
  }
});

async function catchUp(approach, status) {
  const scheme = Object.values(SCHEMES)[$("#scheme").selectedIndex];
  const { model } = result.residues[0];
  const wanted = { address, model, result, scheme, chain: query.chain };
  const changed = (...names) => names.some((name) => inViewer[name] !== wanted[name]);
  const { residues } = result;
  if (changed("result", "scheme")) viewer.chooseColours(residues, scheme);
  if (changed("address", "model")) {
    status.classList.remove("failed");
    status.textContent = "Drawing the model…";
    const [response] = await Promise.all([
      request(address, { model, format: "cif" }),
      viewer.start((key) => byKey.has(key) && select(byKey.get(key), "viewer")),
    ]);
    await viewer.load(await response.text());
  }
  if (changed("result", "scheme")) {
    const worst = Object.keys(scheme.colours).at(-1);
    await viewer.paint(residues.filter((r) => scheme.answer(r) === worst));
    listing.showLegend($("#viewer-legend"), {
      ...scheme.colours,
      [query.chain === undefined ? "not judged" : "other"]: listing.NOT_JUDGED,
    });
  }
  if (changed("address", "chain")) viewer.frame(wanted.chain);
  await viewer.select(selectedResidue(), approach);
  Object.assign(inViewer, wanted);
}

/** Select the row `by` places on from `row`, going round at the ends. */
function step(rows, row, by) {
  if (!isReady() || !rows.length) return;
  const place = rows.indexOf(row);
  select(rows.at(place < 0 ? Math.min(by, 0) : (place + by) % rows.length));
}

const stepInChain = (by) =>
  step(
    result.residues.filter((r) => r.chain === trackChain()),
    selectedResidue(),
    by,
  );

offer(
  $("#scheme"),
  Object.values(SCHEMES).map((scheme) => scheme.title),
);
offer($("#filter"), Object.keys(FILTERS));
onFiles(([file]) => open({ file }, `Classifying ${file.name}…`));
$("#example").addEventListener("click", () => open({ id: "example" }, "Classifying 1TII…"));
$("#intake").addEventListener("submit", (event) => {
  event.preventDefault();
  open({ id: $("#entry").value }, `Fetching ${$("#entry").value}…`);
});
$("#chain").addEventListener("change", () => narrow());
$("#model").addEventListener("change", () => narrow());
$("#filter").addEventListener("change", showResidues);
$("#scheme").addEventListener("change", () => updateViewer(false));
$("#track-chain").addEventListener("change", () => updateTracks(false));
$("#whole").addEventListener("click", () => viewer.frame());
new ResizeObserver(() => result && updateTracks(true)).observe($("#tracks"));
$("#clear").addEventListener("click", () => select(null));
onKeys(document, {
  n: () => step(outliers, selected, 1),
  p: () => step(outliers, selected, -1),
  Escape: () => selected && select(null),
});
onKeys($("#tracks"), { ArrowRight: () => stepInChain(1), ArrowLeft: () => stepInChain(-1) });
offerDownloads(() => ({ address, query, name: result.source }));
