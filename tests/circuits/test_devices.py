"""Sampling on Aer and in closed form, and never paying for a circuit twice."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.primitives import BackendSamplerV2, StatevectorSampler
from qiskit.transpiler import PassManager, TransformationPass
from qiskit.transpiler.passes import Decompose
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error
from qiskit_aer.primitives import SamplerV2
from qiskit_ibm_runtime import SamplerV2 as RuntimeSampler
from qiskit_ibm_runtime.fake_provider import FakeManilaV2
from scipy.stats import binom, chi2

from qbiokernel.circuits import ClosedFormDevice, SamplerDevice, fake_device, noisy_aer
from qbiokernel.errors import InputError, LimitError, OutputError
from qbiokernel.kernels import PeriodicEncoding, QubitEncoding, TorsionEncoding, ZZEncoding

TESTS = ["compute-uncompute", "swap", "hadamard"]
TORSION = TorsionEncoding()
X = np.random.default_rng(1).uniform(-np.pi, np.pi, (20, 2))


def chances(measured):
    return measured.values if measured.test == TESTS[0] else (1 + measured.values) / 2


def assert_binomial(shares, expected, shots):
    """Each count is likely on its own, and together they scatter no more and no less than due."""
    counts, expected = np.rint(shares * shots).ravel(), expected.ravel().clip(0, 1)
    tails = np.minimum(binom.cdf(counts, shots, expected), binom.sf(counts - 1, shots, expected))
    assert tails.min() > 1e-3 / len(counts)
    variance = shots * expected * (1 - expected)
    usable = variance > 5
    statistic = np.sum((counts - shots * expected)[usable] ** 2 / variance[usable])
    assert 1e-3 < chi2.cdf(statistic, usable.sum()) < 1 - 1e-3


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("make", [lambda: SamplerDevice(SamplerV2(seed=3)), ClosedFormDevice])
def test_estimates_fall_within_their_binomial_error(make, test):
    states = TORSION(X) / np.linalg.norm(TORSION(X), axis=1, keepdims=True)
    overlap = states[:10] @ states[10:].T
    exact = dict(zip(TESTS, [overlap**2, (1 + overlap**2) / 2, (1 + overlap) / 2], strict=True))
    assert_binomial(chances(make().measure(TORSION, X[:10], X[10:], test)), exact[test], 1024)


def test_every_encoding_survives_compiling_and_binding(encoded):
    encoding, rows = encoded
    device, exact = noisy_aer(shots=500), ClosedFormDevice(shots=None)
    for test in ("compute-uncompute", "hadamard"):
        ours, theirs = (chances(d.measure(encoding, rows, rows, test)) for d in (exact, device))
        assert np.all(np.abs(ours - theirs) <= 4.5 * np.sqrt(np.abs(ours - ours**2) / 500) + 0.003)


class Depolarize(TransformationPass):
    """Put Aer's depolarising channel on the whole register, just before it is measured."""

    def run(self, dag):
        measurements = dag.named_nodes("measure")
        dag.remove_all_ops_named("measure")
        channel = depolarizing_error(0.35, dag.num_qubits()).to_instruction()
        dag.apply_operation_back(channel, dag.qubits)
        for node in measurements:
            dag.apply_operation_back(node.op, node.qargs, node.cargs)
        return dag


@pytest.mark.parametrize(("test", "columns"), [(TESTS[0], 2), (TESTS[1], 1), (TESTS[2], 2)])
def test_the_closed_form_agrees_with_aer_under_the_same_channel(test, columns):
    rows = X[:, :columns]
    encoding = QubitEncoding().fit(rows)
    sampler = SamplerV2(seed=5, options={"backend_options": {"method": "density_matrix"}})
    aer = SamplerDevice(sampler, 4000, pass_manager=PassManager([Decompose("cswap"), Depolarize()]))
    measured, expected = (
        chances(device.measure(encoding, rows[:6], rows[6:12], test))
        for device in (aer, ClosedFormDevice(None, depolarizing=0.35))
    )
    assert_binomial(measured, expected, 4000)


def test_readout_error_flips_each_measured_bit():
    diagonal = noisy_aer(readout_error=0.1).measure(TORSION, X, X[:1]).left_diagonal
    assert_binomial(diagonal, np.full(len(X), 0.9**4), 1024)


def test_successive_jobs_on_our_simulators_have_luck_of_their_own():
    device = noisy_aer(readout_error=0.1)
    diagonal = [device.measure(TORSION, [x], [x]).values for x in X]
    assert_binomial(np.array(diagonal), np.full(len(X), 0.9**4), 1024)


@pytest.mark.parametrize(
    ("make", "is_noisy"),
    [
        (lambda: StatevectorSampler(seed=0), False),
        (lambda: BackendSamplerV2(backend=AerSimulator(), options={"seed_simulator": 0}), False),
        (lambda: SamplerV2.from_backend(FakeManilaV2(), seed=0), True),
        (lambda: RuntimeSampler(FakeManilaV2(), {"simulator": {"seed_simulator": 0}}), True),
    ],
    ids=["statevector", "backend", "aer", "ibm-offline"],
)
def test_any_sampler_serves_and_gets_circuits_for_its_backend(make, is_noisy, tmp_path):
    encoding, sampler, path = PeriodicEncoding(1), make(), tmp_path / "outcomes.db"
    device = SamplerDevice(sampler, 2000, path=path)
    measured = device.measure(encoding, X[:3], X[:2])
    exact = ClosedFormDevice(None).measure(encoding, X[:3], X[:2])
    np.testing.assert_allclose(measured.values, exact.values, atol=0.12)
    assert (measured.left_diagonal.max() < 1) == is_noisy
    for again in (sampler, make()):
        assert SamplerDevice(again, 2000, path=path).cost(encoding, X[:3], X[:2]).circuits == 0


row_numbers = st.lists(st.integers(0, 7), min_size=1, max_size=8)


@given(st.lists(st.tuples(row_numbers, row_numbers), min_size=1, max_size=3))
def test_exactly_the_new_pairs_are_counted_and_run(requests):
    device, seen = ClosedFormDevice(None), set()
    for left, right in requests:
        needed = {frozenset((i, j)) for i in left for j in right}
        needed |= {frozenset((i,)) for i in left + right}
        cost = device.cost(TORSION, X[left], X[right])
        assert (cost.circuits, cost.saved) == (len(needed - seen), len(needed & seen))
        values = device.measure(TORSION, X[left], X[right]).values
        seen |= needed
        assert device.circuits_run == len(seen)
        exact = TORSION.embed(X[left]).fidelity(TORSION.embed(X[right]))
        np.testing.assert_allclose(values, exact, atol=1e-12)


def test_an_interrupted_matrix_resumes_in_bounded_batches_and_pays_once(counting, tmp_path):
    first, second, path = counting(fail_after=3), counting(), tmp_path / "outcomes.db"
    with pytest.raises(KeyboardInterrupt):
        SamplerDevice(first, 100, path=path, batch_size=30).measure(TORSION, X, X)
    device = SamplerDevice(second, 100, path=path, batch_size=30)
    assert device.cost(TORSION, X, X).saved == sum(first.jobs) == 90
    values = device.measure(TORSION, X[::-1], X[::-1]).values[::-1, ::-1]
    assert sum(first.jobs + second.jobs) == 20 * 21 // 2
    assert max(first.jobs + second.jobs) <= 30
    np.testing.assert_allclose(values, TORSION.embed(X).fidelity(TORSION.embed(X)), atol=0.2)


def test_a_saved_outcome_never_serves_other_data_another_encoding_or_another_test(tmp_path):
    rows, path = X[:5], tmp_path / "outcomes.db"
    SamplerDevice(SamplerV2(), 10, path=path).measure(QubitEncoding().fit(X), rows, rows)
    device, changed = SamplerDevice(SamplerV2(), 10, path=path), rows.copy()
    changed[0, 0] += 1e-6

    def to_run(encoding, rows, test=TESTS[0]):
        return device.cost(encoding, rows, rows, test).circuits

    assert to_run(QubitEncoding().fit(X), rows) == 0
    assert to_run(QubitEncoding().fit(X), changed) == 5
    assert to_run(QubitEncoding().fit(X), rows, "swap") == 15
    assert to_run(QubitEncoding(0.4).fit(X), rows) == 15
    assert to_run(QubitEncoding().fit(rows), rows) == 15
    assert to_run(ZZEncoding(), rows) == 15


def test_another_process_finds_the_outcomes_of_a_wrapped_circuit(tmp_path):
    script = f"""
from qiskit.circuit.library import zz_feature_map
from qbiokernel.circuits import CircuitEncoding, SamplerDevice
from qiskit.primitives import StatevectorSampler
device = SamplerDevice(StatevectorSampler(), 10, path={str(tmp_path / "outcomes.db")!r})
device.measure(CircuitEncoding(zz_feature_map(3)), [[1, 2, 3]], [[0.1, 0.2, 0.3]], "hadamard")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    exec(script, found := {})
    assert found["device"].circuits_run == 0


def noisy_sampler(rate):
    model = NoiseModel()
    model.add_all_qubit_quantum_error(depolarizing_error(rate, 2), "cx")
    return SamplerV2(options={"backend_options": {"noise_model": model}})


def test_a_file_from_another_device_is_refused(tmp_path):
    path = tmp_path / "outcomes.db"
    SamplerDevice(noisy_sampler(0.01), 10, path=path)
    SamplerDevice(noisy_sampler(0.01), 10, path=path)
    others = [noisy_sampler(0.02), SamplerV2(), StatevectorSampler()]
    for sampler, shots in [(noisy_sampler(0.01), 11), *((other, 10) for other in others)]:
        with pytest.raises(InputError, match="same device and shots"):
            SamplerDevice(sampler, shots, path=path)


def test_other_files_are_refused_and_left_alone(tmp_path):
    (tmp_path / "data.csv").write_text("phi,psi\n" * 100)
    with closing(sqlite3.connect(tmp_path / "other.db")) as file:
        file.execute("CREATE TABLE patients (name)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(InputError, match="not a file of circuit outcomes"):
            SamplerDevice(SamplerV2(), path=path)
        assert path.read_bytes() == before
    with pytest.raises(OutputError, match="cannot write"):
        SamplerDevice(SamplerV2(), path=tmp_path / "nowhere" / "outcomes.db")


def test_a_matrix_past_the_budget_is_not_begun(counting):
    sampler = counting()
    with pytest.raises(LimitError, match="210 more circuits"):
        SamplerDevice(sampler, max_circuits=209).measure(TORSION, X, X)
    assert sampler.jobs == []


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: SamplerDevice(AerSimulator()), "SamplerV2"),
        (lambda: SamplerDevice(SamplerV2(), 0), "shots"),
        (lambda: ClosedFormDevice(depolarizing=1.5), "at most 1"),
        (lambda: noisy_aer(readout_error=-1), "readout_error"),
        (lambda: fake_device("ibm_torino"), "fake_torino"),
        (lambda: fake_device("fake_manila").cost(TORSION, X, X, "swap"), "needs 9 qubits"),
        (lambda: ClosedFormDevice().measure(TORSION, X, X[:0]), "no rows"),
        (lambda: ClosedFormDevice().measure(TORSION, *np.ones((2, 9000, 2))), "fewer landmarks"),
    ],
)
def test_bad_settings_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call()
