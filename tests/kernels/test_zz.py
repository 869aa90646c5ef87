import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from qiskit.circuit.library import zz_feature_map
from qiskit.quantum_info import DensityMatrix, Statevector, partial_trace

from qbiokernel.errors import InputError, LimitError
from qbiokernel.kernels import (
    AmplitudeEncoding,
    AngleDistanceKernel,
    FidelityKernel,
    ProjectedKernel,
    QubitEncoding,
    ZZEncoding,
)


def rows(count, columns):
    return np.random.default_rng(columns).normal(scale=2, size=(count, columns))


def qiskit_states(X, **options):
    circuit = zz_feature_map(X.shape[1], **options)
    return np.array([Statevector(circuit.assign_parameters(x)).data for x in X])


@pytest.mark.parametrize("qubits", [2, 3, 11])
def test_the_default_kernel_is_qiskits_default(qubits):
    X = rows(6, qubits)
    states = qiskit_states(X)
    known = np.abs(states.conj() @ states.T) ** 2
    assert_allclose(FidelityKernel(ZZEncoding())(X), known, rtol=0, atol=1e-9)


@pytest.mark.parametrize("entanglement", ["full", "linear", "circular"])
@pytest.mark.parametrize(("qubits", "reps"), [(2, 1), (4, 2), (5, 3)])
def test_states_equal_qiskits_phase_included(qubits, reps, entanglement):
    X, scale = rows(3, qubits), np.linspace(0.2, 1, qubits)
    known = qiskit_states(X * scale, reps=reps, entanglement=entanglement)
    assert_allclose(ZZEncoding(reps, entanglement, scale)(X), known, rtol=0, atol=1e-9)


@pytest.mark.parametrize("count", [1, 100, 300])
def test_thin_thick_and_symmetric_overlaps_equal_the_plain_product(count):
    encoding, X = ZZEncoding(), rows(300, 4)
    states = encoding.embed(X)
    known = encoding(X[:count]).conj() @ encoding(X).T
    assert_allclose(states[:count].overlap(states), known, atol=1e-12)
    assert_allclose(states[:count].real_overlap(states), known.real, atol=1e-12)


@given(arrays(float, st.tuples(st.integers(1, 6), st.integers(1, 4)), elements=st.floats(-9, 9)))
def test_gram_matrices_are_positive_semi_definite_with_a_unit_diagonal(X):
    for kernel in (FidelityKernel, ProjectedKernel, AngleDistanceKernel):
        gram = kernel(ZZEncoding()).fit(X)(X)
        assert_allclose(gram.diagonal(), 1, atol=1e-9)
        assert np.linalg.eigvalsh(gram)[0] > -1e-9


@pytest.mark.parametrize("kernel", [FidelityKernel, ProjectedKernel])
def test_too_many_qubits_are_refused_before_any_memory_is_taken(kernel):
    with pytest.raises(LimitError, match=r"30 qubits .* 4 GB"):
        kernel(ZZEncoding())(rows(5, 30))


@pytest.mark.parametrize("bad", [{"reps": 0}, {"entanglement": "star"}, {"scale": -1}])
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        ZZEncoding(**bad)


@pytest.mark.parametrize("encoding", [ZZEncoding(), QubitEncoding(), AmplitudeEncoding()])
def test_the_projected_kernel_equals_qiskits_partial_traces(encoding):
    X = rows(5, 3)
    kernel = ProjectedKernel(encoding, gamma=0.7).fit(X)
    states = encoding(X)
    qubits = range((states.shape[1] - 1).bit_length())
    padded = np.pad(states, ((0, 0), (0, 2 ** len(qubits) - states.shape[1])))
    reduced = np.array(
        [
            [
                partial_trace(DensityMatrix(state), [j for j in qubits if j != k]).data
                for k in qubits
            ]
            for state in padded
        ]
    )
    squares = (np.abs(reduced[:, None] - reduced) ** 2).sum(axis=(2, 3, 4))
    assert_allclose(kernel(X), np.exp(-0.7 * squares), rtol=0, atol=1e-9)
    paulis = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
    expectations = np.einsum("nkab,pba->nkp", reduced, paulis).real
    assert_allclose(kernel.bloch_vectors(X), expectations, atol=1e-9)


def test_unentangled_qubits_are_projected_without_their_joint_state():
    X = rows(4, 60)
    assert_allclose(ProjectedKernel(QubitEncoding()).fit(X)(X).diagonal(), 1)
