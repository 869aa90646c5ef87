"""Putting the app together."""

import mimetypes
from importlib.metadata import version

from apiflask import APIFlask, HTTPError
from werkzeug.exceptions import HTTPException

from qbiokernel.web import pages, security, state
from qbiokernel.web.api import ecg, kernel, maps, shapes, torsion
from qbiokernel.web.failures import answer_failure
from qbiokernel.web.settings import Settings
from qbiokernel.web.uploads import UploadRequest

API_ROOT = "/api/v1"
_OTHER_FIELDS = 10  # that a form may have beside its files


def create_app(settings: Settings | None = None) -> APIFlask:
    """Return the WSGI application. Kept results live in its process, so run only one."""
    settings = settings or Settings()
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain
    # APIFlask's own page of documentation would call a CDN.
    app = APIFlask(__name__, title="qbiokernel", version=version("qbiokernel"), docs_path=None)
    app.request_class = UploadRequest
    app.config.update(
        DEBUG=False,  # whatever FLASK_DEBUG says
        MAX_CONTENT_LENGTH=settings.upload_bytes,
        MAX_FORM_PARTS=settings.upload_files + _OTHER_FIELDS,
        OPENAPI_VERSION="3.1.0",
        DESCRIPTION="Ramachandran verdicts, ECG beat labels and the kernels behind them.",
        HTTP_ERROR_SCHEMA=shapes.ERROR,
        VALIDATION_ERROR_SCHEMA=shapes.ERROR,
        AUTO_OPERATION_ID=True,
        SERVERS=[{"url": "."}],  # beside the document, wherever a proxy puts that
    )
    state.attach(app, settings)
    app.before_request(security.check_request)
    app.after_request(security.protect)
    for kind in (HTTPError, HTTPException, Exception):
        app.register_error_handler(kind, answer_failure)
    app.register_blueprint(pages.routes)
    for part in (torsion, maps, ecg, kernel):
        app.register_blueprint(part.routes, url_prefix=API_ROOT)
    return app
