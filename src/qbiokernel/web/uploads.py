"""Where an upload waits while its request is answered."""

import io
from contextlib import ExitStack
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO

from flask import Request

from qbiokernel.web.settings import MB

IN_MEMORY_BYTES = 16 * MB  # a longer request goes to files that have no name


class UploadRequest(Request):
    """A request that closes every file of its form. Werkzeug loses those of a refused one."""

    @cached_property
    def _streams(self) -> ExitStack:
        return ExitStack()

    def _get_file_stream(
        self, total_content_length: int | None, *_: object, **__: object
    ) -> IO[bytes]:
        is_short = total_content_length is not None and total_content_length <= IN_MEMORY_BYTES
        return self._streams.enter_context(io.BytesIO() if is_short else TemporaryFile())

    def close(self) -> None:
        self._streams.close()
