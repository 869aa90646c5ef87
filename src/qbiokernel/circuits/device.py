"""What measures overlaps: it works out the circuits that a matrix needs, and runs each once."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from qbiokernel.arrays import Floats, Ints
from qbiokernel.circuits.ledger import Ledger, pair_keys
from qbiokernel.circuits.mitigation import Measured
from qbiokernel.circuits.overlap_tests import Test, check_test, total_qubits, uses_ancilla
from qbiokernel.errors import InputError, LimitError
from qbiokernel.kernels.base import Encoding, as_rows
from qbiokernel.threads import slices

MAX_ENTRIES = 2**26  # of one matrix: 8,192 rows against themselves, 512 MB
_PAIRS_AT_A_TIME = 2**20


@dataclass(frozen=True)
class Cost:
    """What one test needs for one matrix. A closed form has no depth and no gates: they are None.

    Attributes
    ----------
    circuits : int
        Those still to run.
    saved : int
        Those whose outcomes are already known.
    shots : int or None
        Of each circuit.
    qubits, depth, two_qubit_gates : int
        Of each circuit, as compiled for the device.
    """

    test: Test
    circuits: int
    saved: int
    shots: int | None
    qubits: int
    depth: int | None = None
    two_qubit_gates: int | None = None


@dataclass(frozen=True)
class Experiment:
    """One test, made ready for some rows.

    Rows with equal `keys` have the same circuit. `run` takes the row numbers of the two sides of
    some pairs, and gives each pair's share of all-zero outcomes.
    """

    keys: Ints
    state_qubits: int
    run: Callable[[Ints, Ints], Floats]
    depth: int | None = None
    two_qubit_gates: int | None = None


class Device(ABC):
    """A source of measured overlaps. Copies of a kernel share its device, and so its outcomes.

    Attributes
    ----------
    circuits_run : int
        How many circuits this object has run.
    """

    def __init__(
        self, shots: int | None, ledger: Ledger, batch_size: int, max_circuits: int | None
    ) -> None:
        self._shots, self._ledger, self._batch_size = shots, ledger, batch_size
        self.max_circuits, self.circuits_run = max_circuits, 0
        self._lock = threading.Lock()

    @property
    def shots(self) -> int | None:
        """The shots of each circuit."""
        return self._shots

    def measure(
        self, encoding: Encoding, X: ArrayLike, Y: ArrayLike, test: Test = "compute-uncompute"
    ) -> Measured:
        """Estimate the overlap of each row of `X` with each of `Y`, and of each with itself."""
        with self._lock:
            experiment, left, right = self._set_up(encoding, X, Y, test)
            if len(left) * len(right) > MAX_ENTRIES:
                raise LimitError(
                    f"a matrix of {len(left):,} × {len(right):,} overlaps is past the limit of "
                    f"{MAX_ENTRIES:,}: use fewer landmarks"
                )
            self.afford(sum(len(i) for i, _ in self._missing(experiment.keys, len(right))))
            for i, j in self._missing(experiment.keys, len(right)):
                for batch in slices(len(i), self._batch_size) if len(i) else ():
                    shares = experiment.run(i[batch], j[batch])
                    self.circuits_run += len(shares)
                    self._ledger.add(pair_keys(*experiment.keys[[i[batch], j[batch]]]), shares)
            self._ledger.refresh()

            def values(first: Ints, second: Ints) -> Floats:
                shares = self._ledger.find(pair_keys(first, second))
                return 2 * shares - 1 if uses_ancilla(test) else shares

            pieces = slices(len(left), _PAIRS_AT_A_TIME // len(right))
            matrix = np.vstack([values(left[piece, None], right) for piece in pieces])
            floor = 0.0 if uses_ancilla(test) else 0.5**experiment.state_qubits
            own = values(right, right)
            return Measured(matrix, values(left, left), own, own, floor, test, self.shots)

    def cost(
        self, encoding: Encoding, X: ArrayLike, Y: ArrayLike, test: Test = "compute-uncompute"
    ) -> Cost:
        """Say what `measure` would run, and run nothing."""
        with self._lock:
            experiment, _, right = self._set_up(encoding, X, Y, test)
            needed = sum(len(i) for i, _ in _pairs(experiment.keys, len(right)))
            missing = sum(len(i) for i, _ in self._missing(experiment.keys, len(right)))
        qubits = total_qubits(test, experiment.state_qubits)
        size = qubits, experiment.depth, experiment.two_qubit_gates
        return Cost(test, missing, needed - missing, self.shots, *size)

    def afford(self, circuits: int) -> None:
        """Raise if so many more circuits would pass `max_circuits`."""
        if self.max_circuits is not None and self.circuits_run + circuits > self.max_circuits:
            raise LimitError(
                f"this needs {circuits:,} more circuits after {self.circuits_run:,}, and the "
                f"limit is {self.max_circuits:,}: use fewer landmarks, or raise max_circuits"
            )

    @abstractmethod
    def experiment(self, encoding: Encoding, rows: Floats, test: Test) -> Experiment:
        """Make a test ready for checked rows, without running anything."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a device stays in its process, as copies would repeat circuits: n_jobs=1")

    def _set_up(
        self, encoding: Encoding, X: ArrayLike, Y: ArrayLike, test: Test
    ) -> tuple[Experiment, Ints, Ints]:
        """Return the experiment on the rows of Y and then of X, and the keys of X and of Y."""
        check_test(test)
        right = as_rows(Y)
        if len(right) == 0:
            raise InputError("there are no rows to compare with")
        rows = np.vstack([right, as_rows(X, columns=right.shape[1])])
        experiment = self.experiment(encoding, rows, test)
        self._ledger.refresh()
        return experiment, experiment.keys[len(right) :], experiment.keys[: len(right)]

    def _missing(self, keys: Ints, columns: int) -> Iterator[tuple[Ints, Ints]]:
        for i, j in _pairs(keys, columns):
            is_missing = np.isnan(self._ledger.find(pair_keys(keys[i], keys[j])))
            yield i[is_missing], j[is_missing]


def _pairs(keys: Ints, columns: int) -> Iterator[tuple[Ints, Ints]]:
    """Pair the first `columns` rows with the others, and each row with itself, in blocks.

    No circuit comes twice: of equal rows only the first counts, and a pair has one order.
    """
    distinct = np.sort(np.unique(keys, return_index=True)[1])
    partners, is_left = distinct[distinct < columns], np.isin(keys, keys[columns:])
    for piece in slices(len(distinct), _PAIRS_AT_A_TIME // len(partners)):
        rows = distinct[piece]
        candidates = np.column_stack([np.broadcast_to(partners, (len(rows), len(partners))), rows])
        is_wanted = is_left[rows, None] & ((candidates < rows[:, None]) | ~is_left[candidates])
        is_wanted[:, -1] = True
        yield np.repeat(rows, is_wanted.sum(axis=1)), candidates[is_wanted]
