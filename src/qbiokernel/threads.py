"""Sharing array work among threads."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_this_thread = threading.local()
_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit: Any = None


def thread_count() -> int:
    """Return ``OMP_NUM_THREADS``, which joblib's workers also set, or else the usable cores."""
    if (setting := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(setting))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads(function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Yield ``function(item)`` in order. Only the outermost of nested calls uses threads."""
    if len(items) <= 1 or hasattr(_this_thread, "is_worker") or (workers := thread_count()) == 1:
        yield from map(function, items)
    else:
        with serial_blas():
            yield from _pool(workers, os.getpid()).map(function, items)


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """New threads take milliseconds to spread over the cores, so each process keeps its own."""
    return ThreadPoolExecutor(workers, initializer=lambda: setattr(_this_thread, "is_worker", True))


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread: on our small blocks its threads only wait for each other.

    The setting belongs to the whole process, so the last user to leave restores it.
    """
    global _blas_users, _blas_limit
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit = _blas().limit(limits=1)
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.restore_original_limits()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def slices(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into pieces of nearly equal length, at most `size`. Never none."""
    count = max(1, -(-length // max(1, size)))
    return [slice(length * k // count, length * (k + 1) // count) for k in range(count)]
