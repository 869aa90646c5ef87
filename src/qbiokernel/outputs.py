"""Writing results: whole or not at all, and with users' text kept as text."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from qbiokernel.errors import OutputError

if TYPE_CHECKING:
    import polars as pl

PathLike = str | os.PathLike[str]

# What a spreadsheet would run as a formula (OWASP, "CSV Injection"). A sign alone, such as
# DSSP's "-" for loop, and a plain signed number are harmless.
_FORMULA = r"^(?:[=@\t\r]|[+-]\d*\.?\d*[^\d.])"


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` only if the block succeeds."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file() and not target.is_dir():
            yield target  # a device or a pipe, such as /dev/stdout, cannot be replaced
            return
        target = target.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            if target.is_file():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def refuse_overwrite(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Raise, before any work is done, if an output is an input, repeated, or has no folder."""
    targets = [Path(path) for path in outputs if path is not None]
    for target in targets:
        if not target.resolve().parent.is_dir():
            raise OutputError(f"cannot write {target}: the folder {target.parent} does not exist")
    if len({target.resolve() for target in targets}) < len(targets):
        raise OutputError("two outputs have the same path: give each its own")
    existing = [target for target in targets if target.exists()]
    for source in filter(None, inputs) if existing else ():
        for target in existing:
            if Path(source).exists() and target.samefile(source):
                raise OutputError(f"{target} is also an input: choose another name for the output")


def csv_text(frame: pl.DataFrame, *, header: bool = True) -> str:
    """Return a table as CSV, with ``'`` before any text that a spreadsheet would run."""
    import polars as pl

    frame = frame.with_columns(
        pl.selectors.string(include_categorical=True).cast(str).str.replace(_FORMULA, "'${0}"),
        pl.selectors.float().fill_nan(None),
    )
    frame.columns = [re.sub(_FORMULA, r"'\g<0>", name) for name in frame.columns]
    return frame.write_csv(include_header=header)


def json_text(content: object) -> str:
    """Return strict JSON: arrays become lists, and NaN and infinity become null."""
    return orjson.dumps(content, default=lambda array: array.tolist()).decode()
