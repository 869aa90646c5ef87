// One chain's sequence and verdicts, in RCSB Saguaro.

import { $, colour, el } from "../shared/dom.js";
import { loadBundle } from "./bundles.js";
import { labelOf, NOT_JUDGED, SCHEMES, showLegend } from "./residues.js";

const SECONDARY = { H: "blue", G: "blue", I: "blue", E: "green", B: "green" };
const LEGEND = {
  helix: "blue",
  strand: "green",
  "favored, or allowed by a map": "sky",
  allowed: "orange",
  "outlier, or disallowed": "vermilion",
  "the three maps disagree": "purple",
};
const LETTER_PX = 13; // of a residue in the close view, which is wide enough for its letter
const WIDEST_VIEW = 500; // residues at first; drawing a longer chain whole is slow

/** The Saguaro board, once `show` has made it. */
export let board = null;
let positions = new Map(); // of the residues on show
let range = null;
let closeView = 0;

/** Show a chain's residues. `onPick` is given each one that is clicked. */
export async function show(residues, onPick) {
  await loadBundle("rcsb-saguaro/rcsb-saguaro.js");
  const numbered = canUseNumbers(residues);
  positions = new Map(residues.map((r, index) => [r, numbered ? r.resseq : index + 1]));
  range = { min: positions.get(residues[0]), max: positions.get(residues.at(-1)) };
  const byPosition = new Map([...positions].map(([r, position]) => [position, r]));
  $("#track-hint").textContent = `by ${numbered ? "residue number" : "position"}; scroll to zoom`;
  showLegend($("#track-legend"), LEGEND);

  const root = $("#tracks");
  const rowTitleWidth = root.clientWidth < 500 ? 84 : 128;
  const trackWidth = root.clientWidth - rowTitleWidth - 8;
  closeView = trackWidth / LETTER_PX;
  board?.unmount();
  root.replaceChildren(el("div"));
  board = new RcsbFv.Create({
    elementId: root.firstChild,
    rowConfigData: rows(residues, rowTitleWidth < 100),
    boardConfigData: {
      range,
      rowTitleWidth,
      trackWidth,
      includeAxis: true,
      includeTooltip: true,
      disableMenu: true,
      hideTrackFrameGlow: true,
      hideRowGlow: true,
      borderColor: colour("line"),
      tooltipGenerator: {
        showTooltip: ({ begin }) => el("span", {}, labelOf(byPosition.get(begin))),
      },
      elementClickCallback: (element) => {
        if (byPosition.has(element?.begin)) onPick(byPosition.get(element.begin));
      },
    },
  });
  await new Promise((resolve) => board.then(resolve));
  if (range.max - range.min > WIDEST_VIEW)
    board.setDomain([range.min - 1, range.min + WIDEST_VIEW]);
}

/** Select a residue, or none. With `approach`, the view closes in on it. */
export function select(residue, approach) {
  const begin = positions.get(residue);
  if (begin === undefined) return board.clearSelection();
  const [from, to] = board.getDomain();
  const isInView = begin > from + 1 && begin < to - 1 && to - from <= closeView + 1;
  if (approach && !isInView && range.max - range.min > closeView) {
    const start = Math.min(
      Math.max(begin - closeView / 2, range.min - 1),
      range.max + 1 - closeView,
    );
    board.setDomain([start, start + closeView]);
  }
  board.setSelection({ elements: { begin, end: begin }, mode: "select" });
}

/** The author's numbers serve as the axis if they rise, without insertion codes or vast gaps. */
function canUseNumbers(residues) {
  const span = residues.at(-1).resseq - residues[0].resseq;
  const rises = residues.every((r, index) => index === 0 || r.resseq > residues[index - 1].resseq);
  return rises && residues[0].resseq > 0 && span < 3 * residues.length;
}

function rows(residues, isNarrow) {
  // A click reports where a block begins, so each residue is a block of its own.
  const blocks = (trackId, rowTitle, colourOf) => ({
    trackId,
    rowTitle,
    displayType: "block",
    trackHeight: 22,
    selectDataInRangeFlag: true,
    trackData: residues
      .filter(colourOf)
      .map((r) => ({ begin: positions.get(r), end: positions.get(r), color: colour(colourOf(r)) })),
  });
  const answers = (name, title = SCHEMES[name].title) =>
    blocks(name, title, (r) => SCHEMES[name].colours[SCHEMES[name].answer(r)] ?? NOT_JUDGED);
  return [
    {
      trackId: "sequence",
      rowTitle: "Sequence",
      displayType: "sequence",
      displayColor: colour("ink"),
      nonEmptyDisplay: true,
      trackData: residues.map((r) => ({ begin: positions.get(r), label: r.letter })),
    },
    blocks("dssp", "DSSP", (r) => SECONDARY[r.ss] ?? "line"),
    answers("verdict", isNarrow ? "Verdict" : undefined),
    answers("empirical"),
    answers("rbf"),
    answers("quantum", isNarrow ? "Quantum" : undefined),
    blocks("agreement", "Disagree", (r) => SCHEMES.agreement.answer(r) === "disagree" && "purple"),
  ];
}
