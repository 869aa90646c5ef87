"""Each torsion job on a small, a usual and a ten times larger input, in Python and as a command.

A peer is a few lines of Python. They are timed in this process, and again as a whole process.
"""

import harness  # isort: skip

import sys
import tempfile
from pathlib import Path

import gemmi
import joblib
import numpy as np
import polars as pl
from sklearn.svm import SVC

from qbiokernel import torsion
from qbiokernel.kernels import TorsionEncoding

DSSP = "import rs_dssp; rs_dssp.assign({path!r}, calculate_sasa=False)"
HISTOGRAM = """
import numpy as np, polars as pl
angles = pl.read_csv({path!r})
counts = np.histogram2d(angles["phi"], angles["psi"], 360, [[-180, 180]] * 2)[0]
np.savez_compressed({path!r} + ".npz", counts)
"""
SCORING = """
import joblib, numpy as np
from qbiokernel.kernels import TorsionEncoding
rbf, poly = joblib.load({path!r})
radians = np.random.default_rng(0).uniform(-np.pi, np.pi, ({count}, 2))
rbf.decision_function(radians), poly.decision_function(TorsionEncoding()(radians))
"""


def compare(job, ours, arguments, peer, script):
    ours_s, peer_s = harness.seconds(ours, 3), harness.seconds(lambda: exec(script, {}), 2)
    harness.report_ratio(f"{job}, Python", ours_s, peer, peer_s)
    (ours_s, ours_mb), (peer_s, peer_mb) = (
        min(harness.process(*command) for _ in range(2))
        for command in ([harness.COMMAND, "torsion", *arguments], [sys.executable, "-c", script])
    )
    job = f"{job}, command ({ours_mb:.0f} MB; peer {peer_mb:.0f} MB)"
    harness.report_ratio(job, ours_s, peer, peer_s)


def classify(folder):
    for name in ("1ubq", "5eil", "6zu5"):
        source = harness.data_folder() / "structures" / f"{name}.cif.gz"
        path = str(folder / f"{name}.cif")
        gemmi.read_structure(str(source)).make_mmcif_document().write_file(path)
        compare(
            f"classify {len(torsion.classify(path).residues):,} residues",
            lambda path=path: torsion.classify(path),
            ["classify", path],
            "rs-dssp, states alone",
            DSSP.format(path=path),
        )


def density(folder):
    corpus = pl.read_parquet(harness.data_folder() / "torsions.parquet", columns=["phi", "psi"])
    path, output = str(folder / "angles.csv"), folder / "angles.density"
    for count in (4000, 400_000, 4_000_000):
        corpus.head(count).write_csv(path)
        compare(
            f"density of {count:,} rows",
            lambda: torsion.read_density(path).save(output),
            ["density", path, "-o", output],
            "polars and histogram2d",
            HISTOGRAM.format(path=path),
        )


def sample_and_map(folder):
    radians, allowed = torsion.balanced_points()
    rbf = SVC(gamma=2, C=100).fit(radians, allowed)
    poly = SVC(kernel="poly", degree=2, gamma=1, C=100).fit(TorsionEncoding()(radians), allowed)
    joblib.dump((rbf, poly), path := str(folder / "peer.joblib"))
    for count in (100, 10_000, 100_000):
        compare(
            f"sample {count:,} pairs",
            lambda count=count: torsion.sample(count),
            ["sample", "-n", count, "--format", "csv"],
            "two SVCs",
            SCORING.format(path=path, count=count),
        )
    script = SCORING.format(path=path, count=np.size(torsion.TorsionModels.shipped().mask))
    compare("map", torsion.score_grid, ["map", "--format", "csv"], "two SVCs", script)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (classify, density, sample_and_map):
            measure(Path(scratch))
