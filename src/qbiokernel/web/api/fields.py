"""The fields that several requests share."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from apiflask import Schema
from apiflask.fields import File
from flask import request
from marshmallow import ValidationError, fields, pre_load, validate
from werkzeug.datastructures import FileStorage

EXAMPLE = "example"  # the id, and the lasting token, of each shipped example
_LONGEST_NAME = 200  # bytes; a file system takes 255, and readers try further endings


class Fields(Schema):
    """A request's fields. A misspelt one is refused, since ignoring it would change the result."""

    @pre_load
    def _refuse_what_would_be_ignored(self, data: object, **_: object) -> object:
        given: list[tuple[str, Sequence[object]]]
        given = [*request.args.lists(), *request.form.lists(), *request.files.lists()]
        for name, values in given:
            if name not in self.fields:
                known = ", ".join(self.fields)
                raise ValidationError(f"No such field. There are: {known}.", name[:_LONGEST_NAME])
            if request.method == "POST" and name in request.args:
                raise ValidationError("Send it as a field of the form, not in the address.", name)
            if len(values) > 1 and not isinstance(self.fields[name], fields.List):
                raise ValidationError("Send one at a time.", name)
        return data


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
    name = PureWindowsPath(file.filename or "").name
    return name.encode()[-_LONGEST_NAME:].decode(errors="ignore") or "upload"
