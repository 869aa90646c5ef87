"""The record of every circuit that has been run, so that none is paid for twice.

An outcome is filed under a digest of the circuit itself, not under a position in a matrix. Other
data makes other circuits, and so can never pick up an outcome that is not its own.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

import numpy as np

from qbiokernel.arrays import Floats, Ints
from qbiokernel.errors import InputError, OutputError
from qbiokernel.outputs import PathLike

_APPLICATION_ID = int.from_bytes(b"qbk1")  # in SQLite's header, where it marks the file as ours
_DECIMALS = 9  # coarse enough that two machines' sines give the same angle
_ODD = np.int64(0x5851F42D4C957F2D)


def row_keys(context: str, rows: Floats) -> Ints:
    """Return a 64-bit digest of `context` and each row of angles."""
    secret = blake2b(context.encode()).digest()
    rounded = np.ascontiguousarray(rows.round(_DECIMALS) + 0.0, "<f8")  # + 0.0 turns −0 into 0
    digests = (blake2b(row, digest_size=8, key=secret).digest() for row in rounded)
    return np.frombuffer(b"".join(digests), "<i8")


def pair_keys(left: Ints, right: Ints) -> Ints:
    """Return a key for each pair of row keys, whichever comes first."""
    keys: Ints = np.minimum(left, right) * _ODD ^ np.maximum(left, right)
    return keys


class Ledger:
    """Each circuit's share of all-zero outcomes, in memory and, given a `path`, in SQLite.

    A file belongs to one `source`, the description of a device and its shots.
    """

    def __init__(self, path: PathLike | None = None, source: str = "") -> None:
        self.path = None if path is None else Path(path).absolute()
        self._keys, self._shares = np.empty(0, np.int64), np.empty(0)
        self._recent: list[tuple[Ints, Floats]] = []
        self._batches_read = 0
        if self.path is not None:
            self._claim(source)

    def find(self, keys: Ints) -> Floats:
        """Return the share of each key as of the last `refresh`, or NaN where it has none."""
        if len(self._keys) == 0:
            return np.full(keys.shape, np.nan)
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[places] == keys, self._shares[places], np.nan)

    def add(self, keys: Ints, shares: Floats) -> None:
        """Record one batch. In a file it is whole or absent, even if the process is killed."""
        self._recent.append((keys, shares))
        if self.path is not None:
            blobs = keys.astype("<i8").tobytes(), shares.astype("<f8").tobytes()
            with self._transaction() as file:
                file.execute("INSERT INTO batches (keys, shares) VALUES (?, ?)", blobs)

    def refresh(self) -> None:
        """Take in the batches added since the last call, by this process or by another."""
        if self.path is not None:
            with self._transaction() as file:
                query = "SELECT rowid, keys, shares FROM batches WHERE rowid > ? ORDER BY rowid"
                for number, keys, shares in file.execute(query, (self._batches_read,)):
                    self._recent.append((np.frombuffer(keys, "<i8"), np.frombuffer(shares, "<f8")))
                    self._batches_read = number
        if self._recent:
            keys, shares = zip((self._keys, self._shares), *self._recent, strict=True)
            self._keys, first = np.unique(np.concatenate(keys), return_index=True)
            self._shares, self._recent = np.concatenate(shares)[first], []

    def _claim(self, source: str) -> None:
        """Make the file or check that it is this device's, and prove that it can be written."""
        with self._transaction() as file:
            file.execute("BEGIN IMMEDIATE")
            if not file.execute("SELECT 1 FROM sqlite_master").fetchone():
                file.execute("CREATE TABLE device (source TEXT)")
                file.execute("CREATE TABLE batches (keys BLOB, shares BLOB)")
                file.execute("INSERT INTO device VALUES (?)", (source,))
            elif file.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
                raise InputError(f"{self.path} is not a file of circuit outcomes: give a new path")
            (saved,) = file.execute("SELECT source FROM device").fetchone()
            if saved != source:
                raise InputError(
                    f"{self.path} holds outcomes of {saved}, and this is {source}: "
                    "use the same device and shots, or give a new path"
                )
            file.execute(f"PRAGMA application_id = {_APPLICATION_ID}")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(str(self.path), timeout=60)) as file, file:
                yield file
        except sqlite3.OperationalError as error:
            raise OutputError(f"cannot write {self.path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} is damaged, or is not a file of circuit outcomes: {error}"
            ) from error
