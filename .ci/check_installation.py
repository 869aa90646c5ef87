"""Use an installed copy as a new user would. Run it with that copy's interpreter."""

import re
import subprocess
import sys
from pathlib import Path

import httpx

import qbiokernel

COMMAND = Path(sys.executable).with_name("qbiokernel")
PAGES = ("/", "/sampler", "/ecg", "/kernel", "/api")
BUNDLES = ("molstar/molstar.js", "rcsb-saguaro/rcsb-saguaro.js", "uplot/uPlot.esm.js")


def run(*arguments):
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True)


def check_commands():
    for arguments, words in [
        (["torsion", "classify", "--example"], "712 residues"),
        (["ecg", "analyze", "--example"], "beats"),
    ]:
        done = run(*arguments)
        assert done.returncode == 0, done.stderr
        assert words in done.stdout, done.stdout
    without_qiskit = run("noise", "torsion", "--backend", "fake_manila")
    assert re.fullmatch(r"error: .*pip install .*\n", without_qiskit.stderr), without_qiskit.stderr


def check_pages():
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            address = re.search(rb"http://[^\s/]+", server.stdout.readline())[0].decode()
            with httpx.Client(base_url=address, trust_env=False) as client:
                for page in PAGES:
                    text = client.get(page).raise_for_status().text
                    for link in re.findall(r'(?:src|href)="(/[^"]*)"', text):
                        client.get(link).raise_for_status()
                for bundle in BUNDLES:
                    client.get(f"/static/vendor/{bundle}").raise_for_status()
        finally:
            server.terminate()


if __name__ == "__main__":
    assert Path(qbiokernel.__file__).is_relative_to(sys.prefix), "this is not the installed copy"
    check_commands()
    check_pages()
    print("The installed copy classifies a structure, analyses an ECG and serves every page.")
