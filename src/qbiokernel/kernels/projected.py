"""The projected quantum kernel of Huang and others."""

from dataclasses import dataclass, field

import numpy as np

from qbiokernel.arrays import Array, Floats
from qbiokernel.kernels.base import Encoding, Kernel, check_number
from qbiokernel.kernels.classical import Gaussians
from qbiokernel.kernels.points import Points
from qbiokernel.kernels.qubits import QubitEncoding
from qbiokernel.kernels.states import DenseStates
from qbiokernel.kernels.zz import ZZEncoding
from qbiokernel.threads import slices

_BATCH_AMPLITUDES = 2**18


@dataclass
class ProjectedKernel(Kernel):
    """k(x, y) = exp(−γ Σₖ ‖ρₖ(x) − ρₖ(y)‖²), where ρₖ is the state of qubit k alone.

    The norm is Frobenius's. Only three numbers are kept for each qubit of each row, so memory
    does not grow with the states' length, and a device needs circuits for rows, not for pairs.

    Parameters
    ----------
    encoding : Encoding, default ZZEncoding()
    gamma : float, default 1
        γ.
    """

    encoding: Encoding = field(default_factory=ZZEncoding)
    gamma: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("gamma", self.gamma)

    def bloch_vectors(self, X: Floats) -> Floats:
        """Return each qubit's ⟨X⟩, ⟨Y⟩ and ⟨Z⟩, of shape (n, qubits, 3), lowest bit first."""
        if isinstance(self.encoding, QubitEncoding):  # already apart, however many there are
            qubits = self.encoding.qubits(X)
            return _bloch_vectors(qubits.reshape(-1, 2)).reshape(*X.shape, 3)
        dimension = self.encoding.states(X[:1]).shape[-1]
        batches = slices(len(X), _BATCH_AMPLITUDES // dimension)
        return np.concatenate([_bloch_vectors(self.encoding.states(X[rows])) for rows in batches])

    def embed(self, X: Floats) -> Points:
        vectors = self.bloch_vectors(X)
        # ‖ρ − ρ′‖² is half the squared distance of the Bloch vectors.
        return Gaussians.of(vectors.reshape(len(X), 3 * vectors.shape[1]), self.gamma / 2)


def _bloch_vectors(amplitudes: Array) -> Floats:
    states = DenseStates(np.asarray(amplitudes)).normalized().amplitudes
    rows, dimension = states.shape
    qubits = max(1, (dimension - 1).bit_length())
    # With the rows last, every sum below runs over long contiguous stretches.
    padded = np.zeros((2**qubits, rows), complex)
    padded[:dimension] = states.T
    conjugate = padded.conj()
    probabilities = (conjugate * padded).real
    vectors = np.empty((rows, qubits, 3))
    for k in range(qubits):
        shape = (2 ** (qubits - k - 1), 2, 2**k, rows)  # higher bits, bit k, lower bits, row
        zero, one = conjugate.reshape(shape)[:, 0], padded.reshape(shape)[:, 1]
        coherence = 2 * np.einsum("hln,hln->n", zero, one)
        chances = probabilities.reshape(shape).sum(axis=(0, 2))
        vectors[:, k] = np.column_stack([coherence.real, coherence.imag, chances[0] - chances[1]])
    return vectors
