"""A real server on loopback, whose archives are the local `service`."""

import gzip
import socket
import tempfile
import threading
from contextlib import ExitStack, contextmanager

import httpx
import numpy as np
import pytest

from qbiokernel import ecg, torsion
from qbiokernel.web.server import make_server
from qbiokernel.web.settings import Settings


@pytest.fixture(autouse=True)
def archive(service, monkeypatch, tmp_path):
    monkeypatch.setenv("QBIOKERNEL_RCSB_URL", service.url)
    monkeypatch.setenv("QBIOKERNEL_ALPHAFOLD_URL", service.url)
    monkeypatch.setenv("QBIOKERNEL_DATA", str(tmp_path / "downloads"))
    service.routes["/download/1TII.cif.gz"] = torsion.EXAMPLE.read_bytes()
    return service


@contextmanager
def _running(settings, url_prefix):
    listener = socket.create_server(("127.0.0.1", 0))
    server = make_server(settings, listener, url_prefix)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}{url_prefix}"
    finally:
        server.task_dispatcher.shutdown(timeout=60)
        server.trigger.pull_trigger(lambda: _close(server))
        thread.join()


def _close(server):
    for channel in list(server.active_channels.values()):
        channel.handle_close()
    server.close()


@pytest.fixture
def start():
    """Start a server with some settings, and return a client of its API."""
    with ExitStack() as stack:

        def run(url_prefix="", **settings):
            site = stack.enter_context(_running(Settings(**settings), url_prefix))
            client = httpx.Client(base_url=f"{site}/api/v1/", timeout=120, trust_env=False)
            client.site = site
            return stack.enter_context(client)

        yield run


@pytest.fixture
def api(start):
    return start()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The server's folder of temporary files."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture(scope="session")
def chains():
    """Return the PDB text of some chains of the example. D to H are the subunits of a pentamer."""
    lines = gzip.decompress(torsion.EXAMPLE.read_bytes()).decode().splitlines(keepends=True)
    return lambda names: "".join(line for line in lines if line[:4] == "ATOM" and line[21] in names)


@pytest.fixture(scope="session")
def ensemble(chains):
    """Chains G and E as two models of chain A. Residue 33 is an outlier in the first alone."""
    models = (chains(name).replace(f" {name} ", " A ") for name in "GE")
    return "".join(f"MODEL     {k:4}\n{text}ENDMDL\n" for k, text in enumerate(models, 1)).encode()


@pytest.fixture(scope="session")
def signal():
    """A minute of the example recording, at 360 Hz."""
    return ecg.read_recording(ecg.EXAMPLE).leads[0].read(0, 60 * 360)


@pytest.fixture(scope="session")
def bare_csv(signal):
    """Samples with no word of their rate."""
    return "\n".join(f"{value:.3f}" for value in signal).encode()


@pytest.fixture(scope="session")
def wfdb_files(signal):
    """Return a WFDB record as uploads. Its first signal is the ECG, and its second is flat."""

    def files(names=("II", "V1"), dat="night.dat"):
        header = f"night 2 360 {len(signal)} 23:59:30\n"
        header += "".join(f"{dat} 16 200 16 0 0 0 0 {name}\n" for name in names)
        samples = np.rint(200 * np.column_stack([signal, 0 * signal])).astype("<i2")
        return [
            ("file", ("night.dat", samples.tobytes())),
            ("file", ("night.hea", header.encode())),
        ]

    return files
