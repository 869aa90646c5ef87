"""The results that a page or a client is still looking at. They are held in memory only."""

import secrets
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass
from typing import TypeVar

from qbiokernel.errors import LimitError, QbiokernelError

T = TypeVar("T")


class GoneError(QbiokernelError):
    """A token names no result."""


@dataclass
class _Entry:
    value: object
    size: int
    used_at: float


class Store:
    """Values under tokens that cannot be guessed, bounded in number, in bytes and in idle time."""

    def __init__(self, max_count: int, max_bytes: int, idle_s: float) -> None:
        self._max_count, self._max_bytes, self._idle_s = max_count, max_bytes, idle_s
        self._entries: OrderedDict[str, _Entry] = OrderedDict()  # the longest idle first
        self._lock = threading.Lock()
        self._is_sweeping = False

    def __len__(self) -> int:
        return len(self._entries)

    def put(self, value: object, size: int) -> str:
        """Keep a value of `size` bytes, at the cost of the idlest ones, and return its token."""
        if size > self._max_bytes:
            raise LimitError("the result is too large to keep: use the command line")
        token = secrets.token_hex(16)
        with self._lock:
            entries = self._entries
            entries[token] = _Entry(value, size, time.monotonic())
            while len(entries) > self._max_count or self._size() > self._max_bytes:
                entries.popitem(last=False)
            if not self._is_sweeping:
                self._is_sweeping = True
                threading.Thread(target=self._sweep, daemon=True).start()
        return token

    def get(self, token: str, kind: type[T]) -> T:
        """Return a value, and start its idle time afresh."""
        with self._lock:
            entry = self._entries.get(token)
            if entry is None or not isinstance(entry.value, kind):
                raise GoneError("this result is no longer held: send its file again")
            entry.used_at = time.monotonic()
            self._entries.move_to_end(token)
            return entry.value

    def drop(self, token: str) -> None:
        """Forget a value, if it is there."""
        with self._lock:
            self._entries.pop(token, None)

    def _size(self) -> int:
        return sum(entry.size for entry in self._entries.values())

    def _sweep(self) -> None:
        """Drop each value when its time is up, even if no request ever comes again."""
        while (wait_s := self._drop_idle()) is not None:
            time.sleep(wait_s)

    def _drop_idle(self) -> float | None:
        """Return the time until the next value is due, or None once there are none."""
        with self._lock:
            for token, entry in list(self._entries.items()):
                if (left_s := entry.used_at + self._idle_s - time.monotonic()) > 0:
                    return left_s
                del self._entries[token]
            self._is_sweeping = False
            return None
