"""The errors that a user can cause. Each message says what is wrong, where, and what to do."""

from importlib import import_module
from typing import Any


class QbiokernelError(Exception):
    """A failure that the command line and the web app show as one line, with no traceback."""


class InputError(QbiokernelError, ValueError):
    """A file, an array or a setting cannot be used."""


class LimitError(InputError):
    """An input is past a documented limit of size."""


class NotFittedError(QbiokernelError, ValueError, AttributeError):
    """A kernel that learns from training rows was used before ``fit``."""


class OutputError(QbiokernelError):
    """A result could not be written. Whatever stood at its path is untouched."""


class DownloadError(QbiokernelError):
    """An outside service did not deliver."""


class NotFoundError(DownloadError):
    """An outside service has no such entry."""


class MissingExtraError(QbiokernelError, ImportError):
    """An optional dependency is not installed."""


def require(module: str, extra: str) -> Any:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {module}: run pip install ".[{extra}]" in the qbiokernel checkout'
        ) from error
