"""The fields that several requests share."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from apiflask import Schema
from apiflask.fields import File
from marshmallow import RAISE, fields, validate
from werkzeug.datastructures import FileStorage

EXAMPLE = "example"  # the id, and the lasting token, of each shipped example
_NAME_CHARACTERS = 200


class Fields(Schema):
    """A request's fields. A misspelt one is refused, since ignoring it would change the result."""

    class Meta:
        unknown = RAISE


def choice(choices: Sequence[str], description: str) -> fields.String:
    """Return a field that is one of `choices`, by default the first."""
    return fields.String(
        load_default=choices[0], validate=validate.OneOf(choices), metadata=about(description)
    )


def flag(description: str) -> fields.Boolean:
    """Return a field that is false unless it is given."""
    return fields.Boolean(load_default=False, metadata=about(description))


def number(default: float, low: float, high: float, description: str) -> fields.Float:
    """Return a field that is a finite number from `low` to `high`."""
    return fields.Float(
        load_default=default, validate=validate.Range(low, high), metadata=about(description)
    )


def whole(default: int, low: int, high: int, description: str) -> fields.Integer:
    """Return a field that is a whole number from `low` to `high`."""
    return fields.Integer(
        load_default=default, validate=validate.Range(low, high), metadata=about(description)
    )


def upload(description: str) -> File:
    """Return a field that is an uploaded file."""
    return File(metadata=about(description))  # type: ignore[no-untyped-call]


def keep() -> fields.Boolean:
    """Return the field that asks for a result to be held."""
    return flag("Hold the result for further requests, at the address in the Location header.")


def about(description: str) -> dict[str, str]:
    """Return a field's entry in the OpenAPI document."""
    return {"description": description}


def file_name(file: FileStorage) -> str:
    """Return an upload's name without its folders, whichever slash parts them."""
    return PureWindowsPath(file.filename or "").name[-_NAME_CHARACTERS:] or "upload"
