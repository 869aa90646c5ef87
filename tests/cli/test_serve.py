"""``qbiokernel serve``, as a process of its own."""

import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from qbiokernel import ecg, torsion

COMMAND = Path(sys.executable).with_name("qbiokernel")


@pytest.fixture
def server(service, tmp_path):
    options = ["--port", "0", "--allow-host", "Lab.test", "--url-prefix", "/q", "--max-upload", "1"]
    archives = dict.fromkeys(["QBIOKERNEL_RCSB_URL", "QBIOKERNEL_ALPHAFOLD_URL"], service.url)
    with subprocess.Popen(
        [COMMAND, "serve", *options],
        env=os.environ | archives,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        yield process
        process.kill()


def test_it_serves_at_the_address_it_prints_and_logs_nothing_until_ctrl_c(server):
    address = re.search(r"http://127\.0\.0\.1:\d+/q/", server.stdout.readline())[0]
    with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
        # The very first requests come at once, so their threads meet in the late imports.
        first = [
            lambda: client.post("api/v1/torsion", files={"file": torsion.EXAMPLE.read_bytes()}),
            lambda: client.post("api/v1/ecg", files={"file": ecg.EXAMPLE.read_bytes()}),
            lambda: client.get("api/v1/torsion/sample?format=csv"),
            lambda: client.get("api/v1/torsion/backdrop"),
            lambda: client.get("api/v1/kernel"),
        ]
        with ThreadPoolExecutor(len(first)) as pool:
            assert list(pool.map(lambda ask: ask().status_code, first)) == [200] * len(first)

        page = client.get("", headers={"Host": "lab.test"})
        assert 'src="/q/static/structure/main.js"' in page.text
        assert 'data-limit="1048576"' in page.text
        assert client.get("", headers={"Host": "other.test"}).status_code == 400
        assert client.post("api/v1/ecg", files={"file": ("secret.edf", b"")}).status_code == 422
        named = {"file": ("蛋白.pdb.gz", torsion.EXAMPLE.read_bytes())}
        assert client.post("api/v1/torsion", files=named, data={"format": "svg"}).is_success
    server.send_signal(signal.SIGINT)
    printed = server.communicate(timeout=60)[0].splitlines()
    assert [line for line in printed if not line.startswith("Compiling")] == []
    assert server.returncode == 0


def test_a_service_manager_stops_it_in_good_order(server):
    address = re.search(r"http\S+", server.stdout.readline())[0]
    assert httpx.get(address, timeout=120, trust_env=False).status_code == 200
    server.terminate()
    assert server.wait(60) == 0


def test_a_port_in_use_is_one_clear_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", "--port", taken.getsockname()[1])
    assert run.status == 1
    assert "choose another --host or --port" in " ".join(run.err.split())
