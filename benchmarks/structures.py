"""Reading, DSSP and classification, beside gemmi's reader, mkdssp, rs-dssp and a bare import.

Needs QBIOKERNEL_DATA, Debian's package dssp, and PyPI's rs-dssp.
"""

import harness  # isort: skip

import gzip
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import gemmi
import rs_dssp

from qbiokernel.errors import InputError
from qbiokernel.torsion import EXAMPLE, classify, open_structure, parse_structure
from qbiokernel.torsion.analysis import assign_states
from qbiokernel.torsion.measuring import measure_models


def for_each(job, paths, refusal=InputError):
    """Return a function that runs a job on each file, and returns the files that it accepted."""

    def run():
        accepted = []
        for path in paths:
            with suppress(refusal):
                job(str(path))
                accepted.append(path)
        return accepted

    return run


def mkdssp(path):
    subprocess.run(["mkdssp", "--output-format", "dssp", path], capture_output=True, check=True)


def read_and_dssp(path):
    (measured,) = measure_models(open_structure(path), False, None, "highest")
    return assign_states(measured)


def whole_set(paths):
    readable = [path for path in paths if ".bcif" not in path.name]  # by the peers
    ours = harness.seconds(for_each(classify, readable))
    job = f"classify {len(readable)} files"
    reading = harness.seconds(for_each(gemmi.read_structure, readable))
    harness.report_ratio(job, ours, "gemmi, reading alone", reading, target=0.5)

    command = [harness.COMMAND, "torsion", "classify", *paths, "--jobs", "1", "--format", "csv"]
    whole = harness.seconds(lambda: subprocess.run(command, capture_output=True), repeats=3)
    peer = harness.seconds(for_each(mkdssp, readable, subprocess.CalledProcessError), repeats=1)
    harness.report_ratio(job, ours, "mkdssp", peer, floor=15)
    harness.report_ratio(f"command, {len(paths)} files to CSV", whole, "mkdssp", peer, floor=15)


def beside_rs_dssp(paths, folder):
    """Both get unpacked files, and only those that rs-dssp accepts."""
    for kind in ("pdb", "cif"):
        unpacked = []
        for path in (path for path in paths if path.name.endswith(f".{kind}.gz")):
            unpacked.append(folder / path.stem)
            unpacked[-1].write_bytes(gzip.decompress(path.read_bytes()))

        def peer(path):
            rs_dssp.assign(path, calculate_sasa=False)

        accepted = for_each(peer, unpacked, Exception)()
        ours, theirs = (harness.seconds(for_each(job, accepted)) for job in (read_and_dssp, peer))
        job = f"read and DSSP, {len(accepted)} of {len(unpacked)} .{kind} files"
        harness.report_ratio(job, ours, "rs-dssp", theirs, target=2)


def growth():
    """Time for each residue, on lattices of the example."""
    example = open_structure(EXAMPLE).hierarchy
    for copies in (1, 10, 100, 500):
        lattice = gemmi.Structure()
        model = lattice.add_model(gemmi.Model(1))
        for copy in range(copies):
            moved = example[0].clone()
            shift = gemmi.Vec3(copy % 8, copy // 8 % 8, copy // 64) * 90
            moved.transform_pos_and_adp(gemmi.Transform(gemmi.Mat33(), shift))
            for chain in moved:
                model.add_chain(chain).name = f"{chain.name}{copy}"
        structure = parse_structure(lattice.make_mmcif_document().as_string().encode(), "lattice")
        residues = len(classify(structure).residues)
        elapsed = harness.seconds(lambda structure=structure: classify(structure), repeats=3)
        print(f"{residues:,} residues, once read: {1e6 * elapsed / residues:.1f} µs each")


def cold_start():
    command = [harness.COMMAND, "torsion", "classify", "--example"]
    ours = min(harness.process(*command)[0] for _ in range(7))
    peer = min(harness.process(sys.executable, "-c", "import sklearn.svm")[0] for _ in range(7))
    harness.report_ratio("whole process", ours, "import sklearn.svm", peer, floor=1, target=1.5)


if __name__ == "__main__":
    if not shutil.which("mkdssp"):
        sys.exit("needs mkdssp: install Debian's package dssp")
    files = sorted((harness.data_folder() / "structures").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        whole_set(files)
        beside_rs_dssp(files, Path(scratch))
        growth()
        cold_start()
    harness.finish()
