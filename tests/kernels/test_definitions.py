"""Each kernel against its formula, written out plainly."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel

from qbiokernel.errors import InputError, LimitError, NotFittedError
from qbiokernel.kernels import (
    AmplitudeEncoding,
    AngleDistanceKernel,
    FidelityKernel,
    LinearKernel,
    PeriodicEncoding,
    PolynomialKernel,
    QubitEncoding,
    RBFKernel,
    TorsionEncoding,
)
from qbiokernel.kernels.explicit import ExplicitPoints

ANGLES = np.random.default_rng(0).uniform(-np.pi, np.pi, (300, 2))
FEATURES = np.random.default_rng(1).standard_t(3, (150, 11)) * np.arange(1, 12) + 5
ANGLE_NAMES = ["origin", "fidelity", "reference", None]
KERNELS = [
    LinearKernel(),
    PolynomialKernel(3, coef0=1),
    RBFKernel(),
    FidelityKernel(TorsionEncoding(), normalize=False),
    *(
        kernel
        for encoding in (
            TorsionEncoding(),
            PeriodicEncoding(),
            QubitEncoding(),
            AmplitudeEncoding(),
        )
        for kernel in (
            FidelityKernel(encoding),
            *(AngleDistanceKernel(encoding, 2, angle) for angle in ANGLE_NAMES),
        )
    ),
]


def papers_embedding(phi, psi):
    arguments = (phi, psi, phi + psi, phi - psi, phi * psi)
    waves = [wave(argument) for argument in arguments for wave in (np.sin, np.cos)]
    return np.column_stack([*waves, np.sin(2 * phi), np.cos(2 * psi)])


def dense_state(row, scale):
    def qubit(t):
        c, s = np.cos((np.pi / 2 + t) / 2), np.sin((np.pi / 2 + t) / 2)
        return np.diag(np.exp([-0.5j * t, 0.5j * t])) @ np.array([[c, -s], [s, c]]) @ [1, 0]

    turns = scale * (row - FEATURES.mean(axis=0)) / FEATURES.std(axis=0)
    return reduce(np.kron, map(qubit, turns.clip(-np.pi / 2, np.pi / 2)[::-1]))


def test_the_torsion_kernel_is_the_papers():
    e = papers_embedding(*ANGLES.T)
    np.testing.assert_allclose(TorsionEncoding()(ANGLES), e, atol=1e-14)
    paper = FidelityKernel(TorsionEncoding(), normalize=False)
    np.testing.assert_allclose(paper(ANGLES, ANGLES[:7]), (e @ e[:7].T) ** 2, atol=1e-12)
    np.testing.assert_allclose(paper(ANGLES + 2 * np.pi), paper(ANGLES), atol=1e-10)
    unit = e / np.linalg.norm(e, axis=1, keepdims=True)
    np.testing.assert_allclose(FidelityKernel()(ANGLES), (unit @ unit.T) ** 2, atol=1e-14)
    assert (paper.embed(ANGLES).rank, np.linalg.matrix_rank(paper(ANGLES))) == (78, 61)


@pytest.mark.parametrize("harmonics", [1, 4, 7])
def test_the_periodic_kernel_is_a_product_of_fejer_kernels(harmonics):
    encoding, size = PeriodicEncoding(harmonics), harmonics + 1
    X, Y = ANGLES[:40], ANGLES[40:]
    half = (X[:, None] - Y) / 2
    fejer = ((np.sin(size * half) / (size * np.sin(half))) ** 2).prod(axis=2)
    np.testing.assert_allclose(FidelityKernel(encoding)(X, Y), fejer, atol=1e-11)
    np.testing.assert_allclose(abs(encoding(X).conj() @ encoding(Y).T) ** 2, fejer, atol=1e-11)


def test_the_periodic_kernel_has_no_seam():
    kernel = FidelityKernel(PeriodicEncoding())
    for inset in (0, 1e-9):  # just inside the edge, wrapping cannot be what makes them agree
        left, right = (kernel([[s * (np.pi - inset)] * 2], ANGLES) for s in (-1, 1))
        np.testing.assert_allclose(left, right, rtol=0, atol=100 * inset)


@pytest.mark.parametrize("angle", ANGLE_NAMES)
@pytest.mark.parametrize("gamma", [0, 0.7, 400])
def test_the_angle_distance_kernel_equals_2048_dense_amplitudes(angle, gamma):
    labels = np.arange(len(FEATURES)) % 3
    kernel = AngleDistanceKernel(QubitEncoding(0.6), gamma, angle, normal_label=1)
    x = np.array([dense_state(row, 0.6) for row in FEATURES])
    r = dense_state(np.median(FEATURES[labels == 1], axis=0), 0.6)
    rho = np.linalg.norm(x - r, axis=1)
    cosine = {
        "origin": (x.conj() @ x.T).real,
        "fidelity": abs(x.conj() @ x.T) ** 2,
        "reference": ((x - r).conj() @ (x - r).T).real / np.outer(rho, rho),
        None: 1,
    }[angle]
    expected = (1 + cosine) / 2 * np.exp(-gamma * abs(rho[:, None] - rho))
    np.testing.assert_allclose(kernel.fit(FEATURES, labels)(FEATURES), expected, atol=1e-11)
    np.testing.assert_allclose(kernel.encoding(FEATURES), x, atol=1e-14)
    assert x.shape[1] == 2048


def test_a_state_at_the_reference_has_no_direction():
    kernel = AngleDistanceKernel(angle="reference", reference=FEATURES[0]).fit(FEATURES)
    rows = np.array([FEATURES[0], FEATURES[0] + 1e-9, FEATURES[1]])
    np.testing.assert_allclose(kernel.cosine(rows, rows), [[1, 1, 0], [1, 1, 0], [0, 0, 1]])


def test_the_classical_kernels_are_scikit_learns():
    X, Y = FEATURES, FEATURES[:9] + 1
    np.testing.assert_allclose(LinearKernel()(X, Y), linear_kernel(X, Y))
    np.testing.assert_allclose(
        PolynomialKernel(3, 0.1, 2)(X, Y), polynomial_kernel(X, Y, 3, 0.1, 2)
    )
    np.testing.assert_allclose(RBFKernel(1e-3)(X, Y), rbf_kernel(X, Y, 1e-3))
    far = RBFKernel(1e-3).fit(X + 1e9)
    np.testing.assert_allclose(far(X + 1e9, Y + 1e9), rbf_kernel(X, Y, 1e-3), atol=1e-7)


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
@given(seed=st.integers(0, 10**6), rows=st.integers(1, 40), spread=st.floats(0.05, 10))
def test_gram_matrices_are_positive_semi_definite(kernel, seed, rows, spread):
    X = np.random.default_rng(seed).normal(0, spread, (rows, 2))
    X = np.vstack([X, X[:3], np.median(X, axis=0)])
    gram = clone(kernel).fit(X)(X)
    assert gram.dtype == np.float64
    np.testing.assert_allclose(gram, gram.T, atol=1e-8 * gram.max())
    assert np.linalg.eigvalsh(gram).min() >= -1e-8 * gram.max()


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
def test_every_shortcut_to_a_decision_function_equals_the_gram_matrix(kernel):
    kernel, new = clone(kernel).fit(ANGLES), np.vstack([ANGLES[:5], ANGLES * 0.9])
    coefficients = np.random.default_rng(0).normal(size=(len(ANGLES), 2))
    points = kernel.embed(ANGLES)
    values = points.expansion(coefficients)(kernel.embed(new))
    np.testing.assert_allclose(values, kernel(new, ANGLES) @ coefficients, atol=1e-8)
    if isinstance(points, ExplicitPoints):
        features = points.features()
        np.testing.assert_allclose(features @ features.T, kernel(ANGLES), atol=1e-10)
        weights = points.combine(coefficients[:, 0])
        np.testing.assert_allclose(weights, coefficients[:, 0] @ features, atol=1e-10)
        np.testing.assert_allclose(points.project(weights), features @ weights, atol=1e-8)


@pytest.mark.parametrize(
    "kernel",
    [RBFKernel(), FidelityKernel(QubitEncoding()), AngleDistanceKernel(AmplitudeEncoding())],
)
def test_a_kernel_that_learns_raises_until_fitted(kernel):
    with pytest.raises(NotFittedError, match="call fit first"):
        kernel(ANGLES)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: FidelityKernel()(FEATURES), r"shape \(n, 2\), got \(150, 11\)"),
        (lambda: FidelityKernel()([[0, 1], [np.nan, 1]]), "row 1 holds NaN"),
        (lambda: FidelityKernel(TorsionEncoding), "encoding must be an object"),
        (lambda: RBFKernel(-1), "above 0"),
        (lambda: PeriodicEncoding(2.5), "whole number"),
        (lambda: AngleDistanceKernel(angle="acute"), "angle must be one of"),
        (lambda: AngleDistanceKernel().set_params(encoding__scale=0), "scale must be"),
        (lambda: AngleDistanceKernel().set_params(scale=1), "it has .*encoding__scale"),
        (lambda: AngleDistanceKernel(normal_label=5).fit(ANGLES[:2], [0, 1]), "no training row"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_thousands_of_qubits_overlap_as_the_product_of_each():
    X = np.random.default_rng(0).normal(size=(5, 2501))
    encoding = QubitEncoding(0.02).fit(X)
    qubits, states = encoding.qubits(X), encoding.embed(X)
    expected = np.einsum("aqk,bqk->abq", qubits.conj(), qubits).prod(axis=2)
    np.testing.assert_allclose(states.overlap(states), expected, atol=1e-11)
    np.testing.assert_allclose(states.fidelity(states), np.abs(expected) ** 2, atol=1e-11)


def test_many_qubits_have_a_kernel_but_are_not_written_out():
    X = np.random.default_rng(0).normal(size=(5, 60))
    kernel = FidelityKernel(QubitEncoding()).fit(X)
    np.testing.assert_allclose(kernel(X).diagonal(), 1)
    with pytest.raises(LimitError, match="60 qubits"):
        kernel.encoding(X)
