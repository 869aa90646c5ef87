"""Training an encoding's scales by kernel-target alignment."""

import copy
from dataclasses import dataclass, field

import numpy as np

from qbiokernel.arrays import Array, Floats, Ints
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import Kernel, check_number
from qbiokernel.kernels.combined import check_kernel
from qbiokernel.kernels.diagnostics import concentration, target_alignment
from qbiokernel.kernels.fidelity import FidelityKernel
from qbiokernel.kernels.points import Points
from qbiokernel.kernels.qubits import QubitEncoding

_REACH = np.log(1000)  # a scale stays within this factor of where it started
_COMMON_FACTORS = np.geomspace(1e-3, 10, 9)
_SMOOTH = 0.2  # the least mean kernel value to start from


@dataclass
class AlignedKernel(Kernel):
    """A kernel whose encoding gets one scale for each feature, trained in `fit`.

    The scales maximise the centred `target_alignment` of the training rows: first by a common
    factor, then one by one with L-BFGS. Inside a cross-validated model they are trained anew on
    each fold. The gradient is numerical, so any encoding serves whose ``scale`` may be an array.

    Parameters
    ----------
    kernel : Kernel, default FidelityKernel(QubitEncoding())
        Its ``encoding.scale`` is the starting point.
    max_rows : int, default 300
        Train on at most this many rows, drawn from each class in proportion.
    max_iter : int, default 20
        Steps of L-BFGS. Each costs about d + 1 Gram matrices.
    seed : int, default 0
        Of the draw.

    Attributes
    ----------
    kernel_ : Kernel
        A fitted copy of `kernel`, with the trained ``encoding.scale``.
    alignment_ : float
        The alignment reached, leaving out each row's likeness to itself.
    """

    kernel: Kernel = field(default_factory=lambda: FidelityKernel(QubitEncoding()))
    max_rows: int = 300
    max_iter: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        check_kernel(self.kernel)
        if "encoding__scale" not in self.kernel.get_params():
            raise InputError(f"{self.kernel} has no encoding with a scale to train")
        check_number("max_rows", self.max_rows, whole=True)
        check_number("max_iter", self.max_iter, whole=True)

    def learn(self, X: Floats, y: Array | None) -> None:
        from scipy.optimize import minimize

        if y is None:
            raise InputError("AlignedKernel needs labels to train its scales")
        kernel = copy.deepcopy(self.kernel)
        start = np.broadcast_to(kernel.get_params()["encoding__scale"], X.shape[1])
        drawn = draw_rows(y, self.max_rows, self.seed)

        def gram_at(log_factors: Floats) -> Floats:
            return kernel.set_params(encoding__scale=start * np.exp(log_factors))(X[drawn])

        def loss(log_factors: Floats) -> float:
            gram = gram_at(log_factors)
            # Every row is like itself, so with its diagonal a useless kernel would score 1/√n.
            np.fill_diagonal(gram, (gram.sum() - gram.trace()) / (gram.size - len(gram)))
            return -target_alignment(gram, y[drawn])

        # A concentrated kernel has only noise for a gradient, so start from a smooth one.
        trials = [np.full(len(start), np.log(factor)) for factor in _COMMON_FACTORS]
        smooth = [trial for trial in trials if concentration(gram_at(trial)).mean > _SMOOTH]
        common = min(smooth or trials, key=loss)
        bounds = [(-_REACH, _REACH)] * len(start)
        best = minimize(
            loss, common, method="L-BFGS-B", bounds=bounds, options={"maxiter": self.max_iter}
        )
        self.alignment_ = -loss(best.x)
        self.kernel_ = kernel.fit(X, y)

    def embed(self, X: Floats) -> Points:
        trained: Kernel = self.learnt("kernel_")
        return trained.embed(X)


def draw_rows(y: Array, count: int, seed: int, *, least: int = 2) -> Ints:
    """Draw about `count` rows in the classes' proportions, but `least` of a rare class."""
    rng = np.random.default_rng(seed)
    members = [rng.permutation(np.flatnonzero(y == label)) for label in np.unique(y)]
    drawn = [rows[: max(least, len(rows) * count // len(y))] for rows in members]
    return np.sort(np.concatenate(drawn))
