"""The record of finished inputs, from which an interrupted run resumes."""

import hashlib
import json
import os
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import Self

from qbiokernel.batch.sources import Source
from qbiokernel.batch.work import Job, Outcome
from qbiokernel.errors import OutputError
from qbiokernel.outputs import PathLike

_APPLICATION_ID = 0x71626B6A  # marks the SQLite file as ours, so that no other is overwritten


class Journal:
    """A SQLite file of outcomes, each of which is stored whole or not at all.

    Use it in a ``with`` block that also writes the final output. The file is removed when the
    block succeeds, and kept for the next run when it does not.

    Parameters
    ----------
    path : path
    job : Job
        Outcomes of another job, or of another release, are discarded.
    depends_on : iterable of paths
        Files that the job reads beside its input, such as a model. If one has changed, the
        outcomes are discarded.
    """

    def __init__(self, path: PathLike, job: Job, depends_on: Iterable[PathLike | None] = ()):
        self.path = Path(path)
        stamps = [_stamp(Path(file)) for file in depends_on if file is not None]
        recipe = pickle.dumps((version("qbiokernel"), job, stamps))  # only ever hashed
        self._recipe = hashlib.sha256(recipe).hexdigest()

    def __enter__(self) -> Self:
        with self._explained():
            self._db = sqlite3.connect(self.path, timeout=0)
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._db.close()
        if kind is None:
            self.path.unlink(missing_ok=True)

    def has(self, source: Source) -> bool:
        """Say whether a source is done, and has not changed since."""
        with self._explained():
            query = "SELECT 1 FROM outcomes WHERE source = ? AND stamp = ?"
            found = self._db.execute(query, (_key(source), _stamp(source.path))).fetchone()
        return found is not None

    def add(self, source: Source, outcome: Outcome) -> None:
        """Record an outcome."""
        content = (outcome.error, json.dumps(outcome.summary), outcome.payload)
        # A failure with no file is a download or a slip, which the next run should try again.
        stamp = _stamp(source.path) or (None if outcome.error else "")
        with self._explained(), self._db:
            self._db.execute(
                "REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?)",
                (_key(source), self._recipe, stamp, *content),
            )

    def get(self, source: Source) -> Outcome:
        """Return the recorded outcome of a source."""
        with self._explained():
            query = "SELECT summary, payload, error FROM outcomes WHERE source = ?"
            summary, payload, error = self._db.execute(query, (_key(source),)).fetchone()
        return Outcome(source.name, json.loads(summary), payload, error)

    def _prepare(self) -> None:
        db = self._db
        db.execute("PRAGMA locking_mode = EXCLUSIVE")  # one run at a time; WAL then works on NFS
        (owner,) = db.execute("PRAGMA application_id").fetchone()
        if owner != _APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise sqlite3.DatabaseError("it is another program's database")
        db.execute("PRAGMA page_size = 32768")
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        with db:
            db.execute(
                "CREATE TABLE IF NOT EXISTS outcomes"
                " (source BLOB PRIMARY KEY, recipe, stamp, error, summary, payload)"
            )
            db.execute("DELETE FROM outcomes WHERE recipe != ?", (self._recipe,))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            cause = "another run is writing the same output" if busy else error
            raise OutputError(f"cannot keep progress in {self.path}: {cause}") from error


def _key(source: Source) -> bytes:
    return source.name.encode() + b"\0" + os.fsencode(source.path)


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
