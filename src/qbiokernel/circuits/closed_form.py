"""Shot noise and depolarising noise, without simulating a circuit."""

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.circuits.device import Device, Experiment
from qbiokernel.circuits.ledger import Ledger, row_keys
from qbiokernel.circuits.overlap_tests import Test, uses_ancilla
from qbiokernel.circuits.preparation import count_qubits
from qbiokernel.errors import InputError
from qbiokernel.kernels.base import Encoding, check_number

_PAIRS_AT_A_TIME = 2**18


class ClosedFormDevice(Device):
    """A device whose outcomes are drawn from their exact distribution. It needs no Qiskit.

    With probability p the whole register is replaced by the fully mixed state. The chance P of
    all zeros on b measured bits then becomes (1 − p) P + p / 2^b, and the count is binomial.

    Parameters
    ----------
    shots : int or None, default 1024
        None gives the chances themselves.
    depolarizing : float, default 0
        p, for each circuit as a whole.
    seed : int, default 0
    """

    def __init__(self, shots: int | None = 1024, depolarizing: float = 0.0, seed: int = 0) -> None:
        if shots is not None:
            check_number("shots", shots, whole=True)
        check_rate("depolarizing", depolarizing)
        super().__init__(shots, Ledger(), _PAIRS_AT_A_TIME, max_circuits=None)
        self._depolarizing, self._rng = depolarizing, np.random.default_rng(seed)

    def __repr__(self) -> str:
        return f"ClosedFormDevice(shots={self.shots}, depolarizing={self._depolarizing})"

    def experiment(self, encoding: Encoding, rows: Floats, test: Test) -> Experiment:
        import joblib

        qubits, states = count_qubits(encoding, rows), encoding.embed(rows)
        overlap = type(states).real_overlap if test == "hadamard" else type(states).fidelity

        def run(left: Ints, right: Ints) -> Floats:
            values, is_pair = np.ones(len(left)), left != right
            if is_pair.any():
                i, row = np.unique(left[is_pair], return_inverse=True)
                j, column = np.unique(right[is_pair], return_inverse=True)
                values[is_pair] = overlap(states[i], states[j])[row, column]
            exact, bits = ((1 + values) / 2, 1) if uses_ancilla(test) else (values, qubits)
            shares: Floats = (1 - self._depolarizing) * exact + self._depolarizing / 2**bits
            if self.shots is not None:
                shares = self._rng.binomial(self.shots, shares.clip(0, 1)) / self.shots
            return shares

        settings = {k: v for k, v in vars(encoding).items() if not k.startswith("_")}
        context = f"{test} {type(encoding)} {joblib.hash(settings)}"
        return Experiment(row_keys(context, rows), qubits, run)


def check_rate(name: str, rate: float) -> None:
    """Raise unless `rate` is a probability."""
    check_number(name, rate, zero=True)
    if rate > 1:
        raise InputError(f"{name} is a probability, at most 1, not {rate}")
