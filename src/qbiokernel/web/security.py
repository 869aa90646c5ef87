"""Whose requests are answered, and what a browser may do with the answers."""

from flask import Response, request
from werkzeug.exceptions import BadRequest, Forbidden

from qbiokernel.web import state

_POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self'",
    "img-src": "'self' blob: data:",
    "font-src": "'self'",
    "connect-src": "'self'",
    "base-uri": "'none'",
    "form-action": "'self'",
    "frame-ancestors": "'none'",
}
# The style sheets that Saguaro injects, each first empty. They change with its pinned version.
_SAGUARO_STYLES = (
    "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=",
    "8AIwCJZ35QtceB4e17bW5CrJb+gkOYA05yselRe2+6I=",
    "Uq9fttvPv5AbF08dazSUIEJxSr5BrcVYbIG315q7lFY=",
)
# Mol* compiles functions from text and WebAssembly from a data address.
# Both viewers write style attributes.
_VIEWERS_POLICY = _POLICY | {
    "script-src": "'self' 'unsafe-eval'",
    "style-src": " ".join(["'self'", *(f"'sha256-{digest}'" for digest in _SAGUARO_STYLES)]),
    "connect-src": "'self' data:",
    "style-src-attr": "'unsafe-inline'",
}


def check_request() -> None:
    """Refuse a name that is not ours (DNS rebinding), and a change that another site asks for."""
    if (name := _name(request.host)) not in state.settings().hosts:
        raise BadRequest(f"this server is not known as {name!r}: start it with --allow-host NAME")
    if request.method not in ("GET", "HEAD") and _is_from_another_site():
        raise Forbidden("pages of other sites may not use this server")


def _is_from_another_site() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site in ("cross-site", "same-site")
    # Browsers send that header only over HTTPS and to their own machine.
    origin = request.origin
    return origin is not None and _name(origin.partition("://")[2]) not in state.settings().hosts


def _name(host: str) -> str:
    """Return a host's name or address, without its port."""
    return (host[1:].partition("]") if host.startswith("[") else host.partition(":"))[0].lower()


def protect(response: Response) -> Response:
    """Add the headers that confine a page, and that keep results out of caches."""
    policy = _VIEWERS_POLICY if request.endpoint == "pages.structure" else _POLICY
    headers = response.headers
    headers["Content-Security-Policy"] = "; ".join(map(" ".join, policy.items()))
    headers["X-Content-Type-Options"] = "nosniff"
    headers["Referrer-Policy"] = "no-referrer"
    headers["Cross-Origin-Resource-Policy"] = "same-origin"
    headers.setdefault("Cache-Control", "no-store")
    return response
