"""``qbiokernel serve``."""

from typing import Annotated

import typer

from qbiokernel.web.settings import MB, Settings

_SHARED = "Hosting it for others"


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port; 0 takes any free one.")
    ] = 8000,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            rich_help_panel=_SHARED,
            help="A name or address that browsers reach the app by. May be repeated.",
        ),
    ] = None,
    url_prefix: Annotated[
        str,
        typer.Option(
            metavar="PATH", rich_help_panel=_SHARED, help="The path that a proxy serves it under."
        ),
    ] = "",
    max_upload: Annotated[
        int,
        typer.Option(min=1, metavar="MB", rich_help_panel=_SHARED, help="The largest request."),
    ] = Settings.upload_bytes // MB,
) -> None:
    """Start the web app and its API."""
    from qbiokernel.web.server import serve_app

    names = {host, *(allow_host or ())}
    settings = Settings(
        hosts=Settings.hosts | {name.lower().strip("[]") for name in names},
        upload_bytes=max_upload * MB,
    )
    serve_app(settings, host, port, url_prefix, _announce)


def _announce(address: str) -> None:
    print(f"qbiokernel is at {address} (Ctrl-C stops it)", flush=True)
