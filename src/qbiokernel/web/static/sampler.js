// The sampler page.

import { API, get, latest, offerDownloads, working } from "./shared/api.js";
import { $, $$, count, el, fixed, meter, onArrows, showStat } from "./shared/dom.js";
import { RamaPlot } from "./shared/rama.js";

const SAMPLE = `${API}torsion/sample`;
const MODELS = { rbf: "RBF", quantum: "Quantum-inspired" };

const fields = $("#probe").elements;
const plots = $$(".rama").map((figure) => new RamaPlot(figure, moveProbe));
let drawn = Object.fromEntries(new FormData($("#draw")));

const draw = latest((query) =>
  working("Drawing pairs…", async () => {
    const { totals, points } = await get(SAMPLE, query);
    drawn = query;
    showStat("points", count(totals.points), `seed ${query.seed}`);
    for (const name of [...Object.keys(MODELS), "models_disagree"]) {
      const percent = fixed((100 * totals[name]) / totals.points, 2, "%");
      showStat(name, percent, `${count(totals[name])} of ${count(totals.points)}`);
    }
    for (const plot of plots) {
      const kinds = points[plot.name].map((answer) => (answer === "allowed" ? "plain" : "outlier"));
      plot.show(
        kinds.map((kind, row) => ({ phi: points.phi[row], psi: points.psi[row], kind })),
        `${count(totals.points - totals[plot.name])} disallowed`,
      );
    }
  }),
);

const probe = latest(async () => {
  if (!$("#probe").checkValidity()) return;
  const angles = { phi: fields.phi.valueAsNumber, psi: fields.psi.valueAsNumber };
  for (const plot of plots) plot.mark(angles);
  const { points } = await get(`${API}torsion/probe`, angles);
  const answer = (name) =>
    el("span", { class: points[name][0] === "allowed" ? "" : "bad" }, points[name][0]);
  const density = `${fixed(1e6 * points.density[0], 1)} residues in a million lie in this 1° pixel`;
  $("#answers").replaceChildren(
    meter("Empirical", answer("empirical"), null, density),
    ...Object.entries(MODELS).map(([name, title]) => {
      const [probability] = points[`p_${name}`];
      return meter(title, answer(name), probability, `probability ${fixed(probability, 3)}`);
    }),
  );
});

function moveProbe(angles) {
  for (const name of ["phi", "psi"]) {
    const wrapped = ((angles[name] + 540) % 360) - 180;
    fields[name].value = Math.round(10 * wrapped) / 10;
  }
  probe();
}

for (const plot of plots) {
  onArrows(plot.plane, (right, up) =>
    moveProbe({ phi: Number(fields.phi.value) + right, psi: Number(fields.psi.value) + up }),
  );
}
$("#probe").addEventListener("input", () => probe());
$("#draw").addEventListener("submit", (event) => {
  event.preventDefault();
  draw(Object.fromEntries(new FormData(event.target)));
});
offerDownloads(() => ({ address: SAMPLE, query: drawn, name: "sample" }));
draw(drawn);
probe();
