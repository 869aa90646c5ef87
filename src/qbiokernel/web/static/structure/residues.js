// How residues are named, coloured, filtered and listed.

import { $, el, fixed, tag } from "../shared/dom.js";

const STATES = JSON.parse($("#result").dataset.states);
const VERDICTS = { favored: "sky", allowed: "orange", outlier: "vermilion" };
const ANSWERS = { allowed: "sky", disallowed: "vermilion" };
export const NOT_JUDGED = "faint";

export const chainName = (chain) => chain || "(blank)";
export const labelOf = (r) => `${r.chain} ${r.resseq}${r.icode} ${r.resname}`.trim();
export const keyOf = (r) => `${r.chain}\n${r.resseq}\n${r.icode}`;

function agreement(r) {
  if (r.empirical === null) return null;
  return r.empirical === r.rbf && r.rbf === r.quantum ? "agree" : "disagree";
}

/** The ways to colour residues. `colours` names a colour for each answer; the last is the worst. */
export const SCHEMES = {
  verdict: { title: "wwPDB verdict", answer: (r) => r.verdict, colours: VERDICTS },
  empirical: { title: "Empirical", answer: (r) => r.empirical, colours: ANSWERS },
  rbf: { title: "RBF", answer: (r) => r.rbf, colours: ANSWERS },
  quantum: { title: "Quantum-inspired", answer: (r) => r.quantum, colours: ANSWERS },
  agreement: {
    title: "Disagreement",
    answer: agreement,
    colours: { agree: "sky", disagree: "purple" },
  },
  kernel: { title: "Residue-aware kernel", answer: (r) => r.kernel_verdict, colours: VERDICTS },
};

const isOddPeptide = (r) => r.peptide === "twisted" || (r.peptide === "cis" && r.letter !== "P");

export const FILTERS = {
  "all residues": () => true,
  "those not favored": (r) => r.verdict === "allowed" || r.verdict === "outlier" || r.alt_outlier,
  "those that a map disallows": (r) => [r.empirical, r.rbf, r.quantum].includes("disallowed"),
  "where the maps disagree": (r) => agreement(r) === "disagree",
  "unusual peptide bonds": isOddPeptide,
};

export function showLegend(list, colours) {
  const entries = Object.entries(colours).map(([meaning, name]) => {
    const entry = el("li", {}, tag("", meaning));
    entry.style.setProperty("--colour", `var(--${name})`);
    return entry;
  });
  list.replaceChildren(...entries);
}

const verdictOf = (r) => (r.verdict ? tag(r.verdict, r.verdict) : null);

function answerOf(r, model) {
  if (r[model] === null) return "–";
  const probability =
    model === "empirical"
      ? []
      : [el("small", { title: "Probability of allowed" }, ` ${fixed(r[`p_${model}`], 2)}`)];
  return el("span", { class: r[model] === "allowed" ? "" : "bad" }, r[model], ...probability);
}

const numberColumn = (title, width, name, digits) => ({
  title,
  width,
  number: true,
  value: (r) => r[name],
  cell: (r) => fixed(r[name], digits),
});

const modelColumn = (title, width, model) => ({
  title,
  width,
  value: (r) => (model === "empirical" ? r.empirical : r[`p_${model}`]),
  cell: (r) => answerOf(r, model),
});

const bTitle = (result) => (result.predicted ? "pLDDT" : "B-factor");

function columns(result) {
  return {
    residue: { title: "Residue", width: 100, value: (r) => r.order, cell: labelOf },
    category: { title: "Category", width: 86, value: (r) => r.category },
    percentile: numberColumn("Percentile", 80, "percentile", 3),
    b: numberColumn(bTitle(result), 80, "b_factor", 1),
    phi: numberColumn("φ", 64, "phi", 1),
    psi: numberColumn("ψ", 64, "psi", 1),
  };
}

export function outlierColumns(result, ensemble) {
  const { residue, category, percentile, b, phi, psi } = columns(result);
  const remarks = { title: "Note", width: 150, value: (r) => remarksOn(r).join(", ") };
  const hasRemarks = result.alt_outliers.length || result.outliers.some((r) => remarks.value(r));
  const optional = [ensemble && shareColumn(ensemble), hasRemarks && remarks].filter(Boolean);
  return [residue, percentile, b, phi, psi, category, ...optional];
}

function shareColumn({ outliers }) {
  const shares = new Map(outliers.map((r) => [keyOf(r), 100 * r.outlier_share]));
  const value = (r) => shares.get(keyOf(r)) ?? 0;
  const cell = (r) => `${fixed(value(r), 0, "%")} of models`;
  return { title: "Outlier in", width: 124, value, cell };
}

export function residueColumns(result) {
  const { residue, category, percentile, b, phi, psi } = columns(result);
  return [
    residue,
    { title: "Verdict", width: 80, value: (r) => r.verdict, cell: verdictOf },
    percentile,
    phi,
    psi,
    { title: "DSSP", width: 50, value: (r) => r.ss },
    modelColumn("Empirical", 86, "empirical"),
    modelColumn("RBF", 122, "rbf"),
    modelColumn("Quantum", 122, "quantum"),
    category,
    b,
  ];
}

function remarksOn(r) {
  return [
    r.shown && `conformer ${r.altloc}, not shown`,
    r.alt_outlier && "another conformer is an outlier",
    r.mirrored && "D-residue, plotted mirrored",
    r.modified && "modified, so not in the percentages",
    ["cis", "twisted"].includes(r.peptide) && `${r.peptide} peptide`,
  ].filter(Boolean);
}

/** Return what the card under the 3D model says of a residue. */
export function describe(r, result) {
  if (!r) return [el("p", {}, "Pick a residue in any view to see its angles and verdicts.")];
  const facts = {
    "φ, ψ": `${fixed(r.phi, 1, "°")}, ${fixed(r.psi, 1, "°")}`,
    Percentile: r.category ? `${fixed(r.percentile, 3)} (${r.category})` : "–",
    [bTitle(result)]: fixed(r.b_factor, 1),
    DSSP: STATES[r.ss] ?? "–",
    Empirical: answerOf(r, "empirical"),
    RBF: answerOf(r, "rbf"),
    "Quantum-inspired": answerOf(r, "quantum"),
    ω: fixed(r.omega, 1, "°"),
  };
  const entries = Object.entries(facts).map(([name, value]) =>
    el("div", {}, el("dt", {}, name), el("dd", {}, value)),
  );
  const remarks = el(
    "small",
    {},
    r.verdict ? remarksOn(r).join(", ") : "not judged: it lacks φ or ψ",
  );
  return [el("h2", {}, labelOf(r), verdictOf(r) ?? "", remarks), el("dl", {}, ...entries)];
}
