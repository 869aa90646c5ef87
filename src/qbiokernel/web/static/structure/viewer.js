// The 3D model, in Mol*.

import { $, colour } from "../shared/dom.js";
import { loadBundle } from "./bundles.js";
import { keyOf, labelOf, NOT_JUDGED } from "./residues.js";

const OPTIONS = {
  // Without these three, Mol* calls outside servers.
  extensions: [],
  layoutShowRemoteState: false,
  volumeStreamingDisabled: true,

  allowMajorPerformanceCaveat: true, // software WebGL, as on a remote desktop
  layoutIsExpanded: false,
  layoutShowControls: false,
  layoutShowLog: false,
  layoutShowSequence: false,
  viewportBackgroundColor: "#ffffff",
  viewportFocusBehavior: "disabled",
  viewportShowAnimation: false,
  viewportShowControls: false,
  viewportShowExpand: false,
  viewportShowReset: false,
  viewportShowSelectionMode: false,
  viewportShowSettings: false,
  viewportShowToggleFullscreen: false,
  viewportShowTrajectoryControls: false,
  transparency: "blended", // nothing is translucent, and the other ways cost extra passes
};
const THEME = "qbiokernel";
const LARGE_ATOMS = 30_000; // more are drawn coarsely, to keep turning smooth
const BALL = { close: 0.7, perAngstrom: 0.02 }; // in carbon radii; from afar, by the model's radius
const FLIGHT_MS = matchMedia("(prefers-reduced-motion)").matches ? 0 : 250; // of the camera
const FOCUS = { minRadius: 16, extraRadius: 4, durationMs: FLIGHT_MS };
// Mol* takes an empty chain id, as MD programs write it, for a missing one and uses other ids.
const BLANK = " ";
const EMPTY_CHAIN = / '' (\S+)$/gm; // an atom's line ends with its chain and its model

const asNumber = (name) => Number.parseInt(colour(name).slice(1), 16);
const asSchema = (r) => ({
  auth_asym_id: r.chain || BLANK,
  auth_seq_id: r.resseq,
  pdbx_PDB_ins_code: r.icode,
});

/** The Mol* viewer, once `start` has made it. */
export let viewer = null;
let started = null;
let structure = null; // the state's node for the model on show
let cartoon = null;
let colours = new Map(); // by the key of a residue
let revision = 0;
let balls = null; // the atoms that have one, and the size at which they are drawn

/** Make the viewer, once. `onPick` is given the key of each residue that is clicked. */
export function start(onPick) {
  started ??= create(onPick);
  return started;
}

async function create(onPick) {
  await Promise.all([loadBundle("molstar/molstar.css"), loadBundle("molstar/molstar.js")]);
  const { ShowIllumination, ShowXR } = molstar.lib.plugin.PluginConfig.Viewport;
  const config = [
    [ShowIllumination, false],
    [ShowXR, "never"],
  ];
  viewer = await molstar.Viewer.create($("#viewer"), { ...OPTIONS, config });
  const { plugin } = viewer;
  if (!plugin.canvas3d) throw new Error("this browser has no WebGL");
  plugin.canvas3d.setProps({
    camera: { helper: { axes: { name: "off", params: {} } } },
    cameraResetDurationMs: FLIGHT_MS,
    cameraClipping: { radius: 0 },
    multiSample: { mode: "off" },
    postprocessing: { occlusion: { name: "off", params: {} } },
    renderer: { selectStrength: 0, highlightColor: 0xffffff }, // a tint would change the verdict
    marking: {
      selectEdgeColor: asNumber("ink"),
      edgeScale: 2,
      highlightEdgeColor: asNumber("muted"),
    },
  });
  plugin.representation.structure.themes.colorThemeRegistry.add(theme());
  // Mol* writes its own labels as HTML, and a chain's id is the user's text.
  plugin.managers.lociLabels.clearProviders();
  viewer.subscribe(plugin.behaviors.interaction.hover, ({ current }) => {
    const residue = residueOf(current.loci);
    $("#hovered").textContent = residue ? labelOf(residue) : "";
  });
  viewer.subscribe(plugin.behaviors.interaction.click, ({ current }) => {
    const residue = residueOf(current.loci);
    if (residue) onPick(keyOf(residue));
  });
  new ResizeObserver(() => viewer.handleResize()).observe($("#viewer"));
}

/** Show a model, given as mmCIF text: all its chains, whatever its assemblies are. */
export async function load(text) {
  const { plugin } = viewer;
  const build = plugin.builders.structure;
  structure = null;
  await plugin.clear();
  const named = text.replace(EMPTY_CHAIN, ` '${BLANK}' $1`);
  const data = await plugin.builders.data.rawData({ data: named, label: "structure" });
  const model = await build.createModel(await build.parseTrajectory(data, "mmcif"));
  structure = await build.createStructure(model, { name: "model", params: {} });
  const quality = structure.data.elementCount > LARGE_ATOMS ? "lower" : "medium";
  const add = async (part, type, color, more = {}) => {
    const component = await build.tryCreateComponentStatic(structure, part);
    const look = { type, color, typeParams: { quality, ...more } };
    return component && build.representation.addRepresentation(component, look);
  };
  cartoon = await add("polymer", "cartoon", THEME);
  for (const part of ["non-standard", "ligand", "branched", "ion"]) {
    await add(part, "ball-and-stick", "element-symbol", { ignoreHydrogens: true });
  }
}

/** Say how to colour residues. Those that are not among them are grey. */
export function chooseColours(residues, scheme) {
  const nameOf = (r) => scheme.colours[scheme.answer(r)] ?? NOT_JUDGED;
  colours = new Map(residues.map((r) => [keyOf(r), asNumber(nameOf(r))]));
  revision += 1;
}

/** Apply the colours. `select` puts a ball on each residue of `marked`, as a ribbon may hide it. */
export async function paint(marked) {
  if (!structure) return;
  if (cartoon) {
    const update = viewer.plugin.build().to(cartoon);
    await update
      .update((old) => ({ ...old, colorTheme: { name: THEME, params: { revision } } }))
      .commit();
  }
  balls = { atoms: marked.map((r) => ({ ...asSchema(r), label_atom_id: "CA" })) };
}

/** Draw the balls large enough to find in the whole model, or small enough to see round. */
async function showBalls(isClose) {
  const fromAfar = BALL.perAngstrom * structure.data.boundary.sphere.radius;
  const sizeFactor = isClose ? BALL.close : Math.max(BALL.close, fromAfar);
  if (balls.sizeFactor === sizeFactor) return;
  balls.sizeFactor = sizeFactor;
  await showAtoms("marked", balls.atoms, {
    type: "spacefill",
    color: THEME,
    colorParams: { revision },
    typeParams: { sizeFactor },
  });
}

/** Select a residue, or none, and show its atoms. With `approach`, the camera goes to it. */
export async function select(residue, approach) {
  if (!structure) return;
  await showBalls(Boolean(residue));
  const elements = residue ? asSchema(residue) : undefined;
  await showAtoms("selected", residue ? [elements] : [], {
    type: "ball-and-stick",
    color: "element-symbol",
    colorParams: { carbonColor: { name: "uniform", params: { value: asNumber("grey") } } },
    typeParams: { sizeFactor: 0.22 },
  });
  const action = approach ? ["select", "focus"] : ["select"];
  viewer.structureInteractivity({ elements, action, focusOptions: FOCUS });
}

/** Bring one chain into view, or everything. */
export function frame(chain) {
  if (!structure) return;
  if (chain === undefined) return viewer.plugin.managers.camera.reset();
  const elements = { auth_asym_id: chain || BLANK };
  viewer.structureInteractivity({ elements, action: "focus", focusOptions: FOCUS });
}

const extras = new Map();

async function showAtoms(name, items, look) {
  const { plugin } = viewer;
  const build = plugin.builders.structure;
  if (extras.get(name)?.isOk) await plugin.build().delete(extras.get(name).ref).commit();
  extras.delete(name);
  if (!items.length) return;
  const params = molstar.lib.structure.StructureElement.Bundle.fromSchema(structure.data, {
    items,
  });
  const definition = { type: { name: "bundle", params }, nullIfEmpty: true, label: name };
  const component = await build.tryCreateComponent(structure, definition, name);
  extras.set(name, component);
  if (component) await build.representation.addRepresentation(component, look);
}

function residueAt(location) {
  const { chain, residue, atom } = molstar.lib.structure.StructureProperties;
  const id = chain.auth_asym_id(location);
  return {
    chain: id === BLANK ? "" : id,
    resseq: residue.auth_seq_id(location),
    icode: residue.pdbx_PDB_ins_code(location),
    resname: atom.label_comp_id(location),
  };
}

function residueOf(picked) {
  const loci = molstar.lib.loci.Loci.normalize(picked, "residue", true);
  if (loci.kind !== "element-loci") return null;
  const location = molstar.lib.structure.StructureElement.Loci.getFirstLocation(loci);
  return location && residueAt(location);
}

function theme() {
  const factory = (_, props) => ({
    factory,
    props,
    granularity: "group",
    color: (location) => colours.get(keyOf(residueAt(location))) ?? asNumber(NOT_JUDGED),
  });
  return {
    name: THEME,
    label: "Verdict",
    category: "Validation",
    factory,
    // Mol* colours afresh only when a parameter changes.
    getParams: () => ({ revision: { type: "number", defaultValue: 0 } }),
    defaultValues: { revision: 0 },
    isApplicable: () => true,
  };
}
