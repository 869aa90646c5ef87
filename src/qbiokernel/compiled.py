"""How hot loops are compiled. Importing this module imports Numba, so import it late."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered and fused, which is what lets them vectorise; NaN and infinity still hold.
_FAST_MATH = {"contract", "reassoc", "nsz"}


def compiled(function: F) -> F:
    """Compile a function on first use, keep the result on disk, and run it without the GIL."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": _FAST_MATH}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the installation nor the user's cache folder can be written
        return cast(F, numba.njit(**options)(function))


class _Herald(event.Listener):
    """Says why a first run pauses. Numba sends no event for a function found on disk."""

    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith("qbiokernel."):
            _announce()

    def on_end(self, event: Any) -> None:
        pass


@cache
def _announce() -> None:
    logging.getLogger("qbiokernel").warning("Compiling for this processor; later runs skip this.")


event.register("numba:compile", _Herald())  # type: ignore[no-untyped-call]
