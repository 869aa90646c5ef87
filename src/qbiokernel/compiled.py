"""How hot loops are compiled. Importing this module imports Numba, so import it late."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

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
