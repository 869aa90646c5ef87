"""Each feature over HTTP against the library call, and sixteen clients for a minute.

The time over HTTP runs from the request to the last byte of the JSON, on loopback, and includes
the client's share. The library call reads the same file but makes no JSON. Memory is read from
Linux's /proc.
"""

import gzip
import itertools
import re
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import harness

# isort: split
import gemmi
import httpx
import numpy as np

from qbiokernel import ecg, torsion
from qbiokernel.kernels import AngleDistanceKernel, QubitEncoding
from qbiokernel.torsion import sampler

DATA = harness.data_folder()
CLIENTS, LOAD_S = 16, 60


@contextmanager
def server():
    """Yield a client of a new server, and a function that reads one of its sizes in MB."""
    command = [harness.COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:

        def memory_mb(name):
            status = Path(f"/proc/{process.pid}/status").read_text()
            return int(re.search(rf"{name}:\s*(\d+)", status)[1]) / 1024

        try:
            site = re.search(r"http\S+", process.stdout.readline())[0]
            with httpx.Client(base_url=f"{site}api/v1/", timeout=120, trust_env=False) as client:
                yield client, memory_mb
        finally:
            process.terminate()


def upload(path, *files, **fields):
    contents = [("file", (file.name, file.read_bytes())) for file in files]
    return lambda client: client.post(path, files=contents, data=fields)


def query(path, **fields):
    return lambda client: client.get(path, params=fields)


def structure_jobs(folder):
    """Yield a name, the library call, the request, and the limit of what HTTP adds, in ms."""
    small, usual, tenfold, huge = (folder / f"{n}.cif" for n in ("3jqh", "1a2c", "ten", "6zu5"))
    for path in (small, usual, huge):
        path.write_bytes(gzip.decompress((DATA / "structures" / f"{path.name}.gz").read_bytes()))
    ten = gemmi.read_structure(str(usual))
    for copy in range(1, 10):
        model = gemmi.read_structure(str(usual))[0]
        model.transform_pos_and_adp(gemmi.Transform(gemmi.Mat33(), gemmi.Vec3(100 * copy, 0, 0)))
        for chain in model:
            chain.name += str(copy)
            ten[0].add_chain(chain)
    ten.make_mmcif_document().write_file(str(tenfold))
    for path in (small, usual, tenfold, huge):
        size = len(torsion.classify(path).residues)
        call, limit_ms = partial(torsion.classify, path), 20 if size == 300 else None
        yield f"torsion, {size:,} residues", call, upload("torsion", path), limit_ms


def write_record(folder, minutes):
    """Write MIT-BIH's record 119, cut short or repeated, and return its two files."""
    header, samples = (folder / f"m{minutes}.{ending}" for ending in ("hea", "dat"))
    frames = 360 * 60 * minutes
    np.resize(np.fromfile(DATA / "mitdb" / "119.dat", np.uint8), 3 * frames).tofile(samples)
    leads = "".join(f"{samples.name} 212 200 11 1024 0 0 0 {lead}\n" for lead in ("MLII", "V1"))
    header.write_text(f"{header.stem} 2 360 {frames}\n{leads}")
    return header, samples


def ecg_jobs(folder):
    for minutes in (1, 30, 300):
        files = write_record(folder, minutes)
        yield f"ECG, {minutes} min", partial(ecg.analyze, files[0]), upload("ecg", *files), None


def sampler_jobs(_):
    for n in (10, 1000, 10_000):
        yield (
            f"sampler, {n:,} pairs",
            partial(sampler.sample, n),
            query("torsion/sample", n=n),
            None,
        )


def kernel_jobs(_):
    def call(side):
        kernel = AngleDistanceKernel(QubitEncoding(0.25), 3, "reference").fit([[-1, -1], [1, 1]])
        return kernel(np.linspace([-3, -3], [3, 3], side**2), [[2, 0]])

    yield "kernel, 1 point", partial(call, 1), query("kernel"), None
    for side in (60, 190):
        request = query("kernel/field", side=side)
        yield f"kernel, {side**2:,} points", partial(call, side), request, None


def compare(jobs):
    with server() as (client, memory_mb):
        for name, call, request, limit_ms in jobs:
            call()
            request(client).raise_for_status()
            repeats = 30 if harness.seconds(call, 1) < 0.02 else 3
            library_ms = 1000 * harness.seconds(call, repeats)
            http_ms = 1000 * harness.seconds(partial(request, client), repeats)
            print(
                f"{name}: HTTP {http_ms:.1f} ms; library {library_ms:.1f} ms; "
                f"adds {http_ms - library_ms:.1f} ms; server's peak {memory_mb('VmHWM'):.0f} MB"
            )
            if limit_ms:
                harness.report_limit(f"{name}, added", http_ms - library_ms, "ms", limit_ms)


def load(folder):
    """Each client sends inputs of its own, and every answer must be the one that it got alone."""
    packed = (DATA / "structures" / "1dd9.pdb.gz").read_bytes()
    for k in range(CLIENTS):
        (folder / f"{k}.pdb.gz").write_bytes(packed)  # the answer repeats the name
    requests = [
        [
            upload("torsion", folder / f"{k}.pdb.gz", keep=True),
            upload("ecg", *write_record(folder, 1 + k), keep=True),
            query("torsion/sample", seed=k),
            query("kernel", x1=k / CLIENTS),
        ]
        for k in range(CLIENTS)
    ]
    with server() as (client, memory_mb), ThreadPoolExecutor(CLIENTS) as pool:
        expected = [[ask(client).raise_for_status().content for ask in own] for own in requests]
        deadline = time.monotonic() + LOAD_S

        def work(own, answers):
            tally = np.zeros(3, int)  # requests, errors, wrong answers
            with httpx.Client(base_url=client.base_url, timeout=120, trust_env=False) as mine:
                for ask, answer in itertools.cycle(zip(own, answers, strict=True)):
                    if time.monotonic() > deadline:
                        break
                    responses = [ask(mine)]
                    if kept := responses[0].headers.get("Location"):
                        address = mine.base_url.join(kept)
                        responses.append(mine.get(address))
                        tally += [1, mine.delete(address).is_error, 0]
                    for response in responses:
                        tally += [1, response.is_error, response.content != answer]
            return tally

        tallies, sizes_mb = pool.map(work, requests, expected), []
        while time.monotonic() < deadline:
            time.sleep(0.5)
            sizes_mb.append(memory_mb("VmRSS"))
        count, errors, wrong = sum(tallies)
    _, early, _, late = map(statistics.median, np.array_split(sizes_mb, 4))
    print(f"{CLIENTS} clients for {LOAD_S} s: {count:,} requests; {early:.0f} MB, then {late:.0f}")
    harness.report_limit("errors", errors, "requests", 1)
    harness.report_limit("mixed-up results", wrong, "requests", 1)
    harness.report_limit("memory, last quarter over second", late / early, "×", 1.1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for jobs in (structure_jobs, sampler_jobs, ecg_jobs, kernel_jobs):
            compare(jobs(Path(scratch)))
        load(Path(scratch))
    harness.finish()
