"""The one file format of models and densities: a zip of JSON and NumPy arrays, never a pickle."""

import dataclasses
import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from qbiokernel.arrays import Array
from qbiokernel.errors import InputError, LimitError, QbiokernelError
from qbiokernel.outputs import PathLike, whole_file

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2**31
MAX_MANIFEST_BYTES = 2**26
_MANIFEST = "qbiokernel.json"
_EPOCH = (1980, 1, 1, 0, 0, 0)  # a fixed date, so that equal content gives equal bytes
# What zipfile, json and NumPy raise on damaged content, and constructors on wrong fields.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)
_classes: dict[str, type["Stored"]] = {}


class Stored:
    """A dataclass that files can hold: its fields, and learnt attributes ending in ``_``.

    A file names the class and never imports it, so a user's own class must be defined before
    the file is read. The names of classes and attributes are part of the format.
    """

    def __init_subclass__(cls) -> None:
        _classes[_stored_name(cls)] = cls

    def field_values(self) -> dict[str, Any]:
        """Return the arguments that would construct this object again."""
        this: Any = self
        fields = dataclasses.fields(this) if dataclasses.is_dataclass(this) else ()
        return {field.name: getattr(self, field.name) for field in fields}

    def try_out(self) -> None:
        """Use the object once it is read, so that damage shows then and not in mid-analysis."""


def write(path: PathLike, kind: str, content: Mapping[str, Any]) -> None:
    """Write JSON values, arrays and `Stored` objects, nested at will, as a file of one `kind`."""
    arrays: list[Array] = []
    manifest = {"format": FORMAT_VERSION, "kind": kind, "content": _encode(content, arrays)}
    with whole_file(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(_entry(_MANIFEST), json.dumps(manifest, indent=1))
        for number, array in enumerate(arrays):
            with archive.open(_entry(f"{number}.npy"), "w") as stream:
                np.lib.format.write_array(stream, array, version=(1, 0), allow_pickle=False)


def read(path: PathLike, kind: str) -> dict[str, Any]:
    """Return the content of a file that `write` made, which must be of the given `kind`."""
    with reading(path, kind) as content:
        return content


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[dict[str, Any]]:
    """Yield what `read` returns. If the block trips over it, the file is reported as damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(archive, path)
            if manifest["kind"] != kind:
                raise InputError(f"{path} is a {manifest['kind']} file, not a {kind} file")
            yield dict(_decode(manifest["content"], archive, set()))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except QbiokernelError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged, or is not a qbiokernel {kind} file") from error


def _read_manifest(archive: zipfile.ZipFile, path: PathLike) -> Any:
    entries = archive.infolist()
    if any(entry.compress_type > zipfile.ZIP_DEFLATED for entry in entries):
        raise zipfile.BadZipFile("only deflate is unpacked within a bound")
    if (
        sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES
        or archive.getinfo(_MANIFEST).file_size > MAX_MANIFEST_BYTES
    ):
        raise LimitError(f"{path} unpacks to more than a model file may hold")
    manifest = json.loads(_member(archive, _MANIFEST))
    if manifest["format"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {manifest['format']} and this qbiokernel reads up to "
            f"{FORMAT_VERSION}: upgrade qbiokernel"
        )
    return manifest


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as stream:
        return stream.read(archive.getinfo(name).file_size + 1)


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name, _EPOCH)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _stored_name(cls: type) -> str:
    return cls.__name__ if cls.__module__.startswith("qbiokernel.") else f"user.{cls.__name__}"


def _is_learnt(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _encode(value: Any, arrays: list[Array]) -> Any:
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray():
            arrays.append(np.array(value.tolist()) if value.dtype.kind in "OT" else value)
            return {"array": len(arrays) - 1}
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case Mapping() if all(isinstance(key, str) for key in value):
            return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
        case Stored():
            fields = value.field_values()
            learnt = {k: v for k, v in vars(value).items() if _is_learnt(k) and k not in fields}
            return {
                "class": _stored_name(type(value)),
                "fields": _encode(fields, arrays),
                "learnt": _encode(learnt, arrays),
            }
    raise InputError(f"a model file holds arrays and JSON, and cannot hold {value!r}")


def _decode(value: Any, archive: zipfile.ZipFile, seen: set[int]) -> Any:
    match value:
        case list():
            return [_decode(item, archive, seen) for item in value]
        case {"array": int(number)} if number not in seen:
            seen.add(number)
            return _read_array(_member(archive, f"{number}.npy"))
        case {"tuple": list(items)}:
            return tuple(_decode(items, archive, seen))
        case {"dict": dict(items)}:
            return {key: _decode(item, archive, seen) for key, item in items.items()}
        case {"class": str(name), "fields": fields, "learnt": learnt}:
            stored = _class_named(name)(**_decode(fields, archive, seen))
            attributes = _decode(learnt, archive, seen)
            vars(stored).update({k: v for k, v in attributes.items() if _is_learnt(k)})
            stored.try_out()
            return stored
        case dict():
            raise ValueError(f"unknown entry {list(value)}")
    return value


def _read_array(raw: bytes) -> Array:
    stream = io.BytesIO(raw)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if math.prod(shape) * max(1, dtype.itemsize) > len(raw):  # NumPy would allocate it first
        raise ValueError("an array is shorter than its header says")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def _class_named(name: str) -> type[Stored]:
    for module in ("svm.models", "kernels", "circuits"):  # those that `save` can be given
        if name not in _classes:
            import_module(f"qbiokernel.{module}")
    if name not in _classes:
        raise InputError(
            f"this file needs the class {name.removeprefix('user.')}: "
            "define or import it before loading"
        )
    return _classes[name]
