"""Fixtures for the whole suite, and the rule that CI skips nothing."""

import os
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from qbiokernel.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("QBIOKERNEL_DATA", ""))


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def data():
    """The folder of real structures, torsions and ECG."""
    if not (DATA / "references").is_dir():
        pytest.skip("needs the reference data: set QBIOKERNEL_DATA to its folder")
    return DATA


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: ``cli("torsion", "sample", "-n", 5)``."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Run(ending.value.code or 0, *capsys.readouterr())

    return run


class Service(ThreadingHTTPServer):
    """A local stand-in for an outside service.

    `routes` maps a path to a body, a status, "silence" or "cut off". Any other path gets 404.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes, self.requests, self.closing = {}, [], threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        match self.server.routes.get(self.path, 404):
            case "silence":
                self.server.closing.wait(10)
            case "cut off":
                self.answer(200, b"half", length=1000)
            case int(status):
                self.answer(status, b"", length=0)
            case body:
                self.answer(200, body, length=len(body))

    def answer(self, status, body, length):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def service():
    with Service() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
