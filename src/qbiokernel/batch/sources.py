"""Turning files, folders, lists and ids into the inputs of a batch."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from qbiokernel.errors import InputError
from qbiokernel.outputs import PathLike


@dataclass(frozen=True)
class Source:
    """One input.

    Attributes
    ----------
    name : str
        As the user gave it, for messages and for the ``source`` column.
    path : Path
        Absolute, since a worker has another working folder. For an id, no such file exists.
    """

    name: str
    path: Path

    @classmethod
    def of(cls, given: PathLike) -> Self:
        """Return the source for a path or an id."""
        return cls(os.fsencode(given).decode(errors="replace"), Path(given).absolute())

    @property
    def location(self) -> Path | str:
        """The path if there is such a file, and otherwise the name, which may be an id."""
        return self.path if self.path.exists() else self.name


def find_sources(inputs: Iterable[PathLike], suffixes: Sequence[str]) -> list[str]:
    """Return the inputs in order and each once, with each folder replaced by its files.

    Folders are searched to any depth, in order of name, for names that end with one of the
    lower-case `suffixes`. Hidden files and folders are passed over.
    """
    found: dict[str, str] = {}
    for given in map(str, inputs):
        names = [given]
        if given and Path(given).is_dir():
            names = list(_walk(given, tuple(suffixes), set()))
            if not names:
                endings = ", ".join(suffix for suffix in suffixes if not suffix.endswith(".gz"))
                raise InputError(f"the folder {given} has no file that ends with {endings}")
        for name in names:
            found.setdefault(name if ".." in name else os.path.normpath(name), name)
    return list(found.values())


def read_list(content: bytes) -> list[str]:
    """Return the inputs of a list: one on each line, less blank lines and ``#`` comments."""
    lines = content.decode("utf-8-sig", errors="surrogateescape").splitlines()
    if b"\0" in content:
        raise InputError("the list of inputs is not UTF-8 text with one input on each line")
    names = (line.strip().strip('"') for line in lines)
    return [name for name in names if name and not name.startswith("#")]


def _walk(folder: str, suffixes: tuple[str, ...], seen: set[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in seen:  # a link has led back
        return
    seen.add(real)
    with os.scandir(folder) as scan:
        entries = sorted((e.path, e.is_dir()) for e in scan if not e.name.startswith("."))
    for path, is_folder in entries:
        if is_folder:
            yield from _walk(path, suffixes, seen)
        elif path.lower().endswith(suffixes):
            yield path
