"""Running the app under waitress."""

import logging
import os
import signal
import socket
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from qbiokernel.errors import QbiokernelError
from qbiokernel.outputs import json_text
from qbiokernel.web.app import create_app
from qbiokernel.web.failures import too_large
from qbiokernel.web.settings import MB, Settings

THREADS = 4  # requests at work at once, which bounds the memory that they take
_ASSETS = Path(__file__).with_name("static") / "vendor" / "manifest.json"


def serve_app(
    settings: Settings, host: str, port: int, url_prefix: str, announce: Callable[[str], None]
) -> None:
    """Answer requests until interrupted. `announce` is told the address once it is listening."""
    if not _ASSETS.is_file():
        raise QbiokernelError("the web app's assets are missing: install qbiokernel with pip")
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # it would log addresses, with tokens
    warnings.simplefilter("ignore")  # Matplotlib would quote each letter of a name that it lacks
    with _listen(host, port) as listener:
        server = make_server(settings, listener, url_prefix)
        name = f"[{host}]" if ":" in host else host
        # Ending as Ctrl-C does lets the folder of a recording in progress be removed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        announce(f"http://{name}:{listener.getsockname()[1]}{server.adj.url_prefix}/")
        server.run()


def make_server(settings: Settings, listener: socket.socket, url_prefix: str = "") -> Any:
    """Return a waitress server of a new app, which has yet to be run."""
    server: Any = create_server(
        create_app(settings),
        sockets=[listener],
        threads=THREADS,
        url_prefix=url_prefix,
        max_request_body_size=settings.upload_bytes,
        # The defaults read 8 kB at a time, and put a usual file and its result on the disk.
        recv_bytes=MB,
        inbuf_overflow=4 * MB,
        outbuf_overflow=16 * MB,
        ident="qbiokernel",
    )
    server.channel_class = _channel(settings)
    return server


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise QbiokernelError(
            f"cannot listen on {host} port {port} ({cause}): choose another --host or --port"
        ) from error


def _channel(settings: Settings) -> type[HTTPChannel]:
    """waitress refuses a long request unread, before the app sees it. Have it do so in JSON."""

    class Refusal(ErrorTask):
        request: Any  # waitress's stubs give these two the wrong types
        response_headers: list[tuple[str, str]]

        def execute(self) -> None:
            if self.request.error.code != 413:
                return super().execute()
            body = json_text(too_large(settings)).encode()
            self.status, self.content_length = "413 Content Too Large", len(body)
            self.response_headers.append(("Content-Type", "application/json"))
            self.set_close_on_finish()
            return self.write(body)

    return type("Channel", (HTTPChannel,), {"error_task_class": Refusal})
