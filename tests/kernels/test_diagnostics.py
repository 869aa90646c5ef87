import numpy as np
import pytest
from scipy.linalg import sqrtm

from qbiokernel.errors import InputError
from qbiokernel.kernels import (
    AlignedKernel,
    FidelityKernel,
    QubitEncoding,
    RBFKernel,
    ZZEncoding,
    concentration,
    geometric_difference,
    target_alignment,
)

X = np.random.default_rng(0).normal(size=(200, 4))
y = np.where(np.abs(X[:, 0]) > 0.5, 1, -1)
RBF = RBFKernel(0.5)(X)


def cosine(A, B):
    return np.sum(A * B) / np.linalg.norm(A) / np.linalg.norm(B)


def test_alignment_is_the_cosine_with_the_ideal_matrix():
    H = np.eye(len(X)) - 1 / len(X)
    ideal = np.outer(y, y)
    assert target_alignment(RBF, y, centered=False) == pytest.approx(cosine(RBF, ideal))
    assert target_alignment(RBF, y) == pytest.approx(cosine(H @ RBF @ H, H @ ideal @ H))


def test_alignment_takes_several_named_classes():
    names = np.array(list("abcabca"))
    assert target_alignment(names[:, None] == names, names) == pytest.approx(1)
    assert target_alignment(np.ones((7, 7)), names) == 0


def test_random_states_concentrate_as_haar_measure_predicts():
    wide = np.random.default_rng(1).normal(scale=9, size=(150, 8))
    spread = concentration(FidelityKernel(ZZEncoding(reps=4))(wide))
    assert spread.mean == pytest.approx(2**-8, rel=0.05)
    assert spread.variance == pytest.approx(2**-16, rel=0.15)
    assert spread.shots == pytest.approx(2**8, rel=0.15)


def test_geometric_difference_follows_the_papers_formula():
    C, Q = RBF[:30, :30], FidelityKernel(ZZEncoding())(X[:30])
    inverse = np.linalg.inv(C + 0.01 * np.eye(30))
    matrix = sqrtm(Q) @ sqrtm(C) @ inverse @ inverse @ sqrtm(C) @ sqrtm(Q)
    known = np.sqrt(np.linalg.norm(matrix, 2))
    assert geometric_difference(5 * C, Q, regularization=0.01) == pytest.approx(known)
    assert geometric_difference(C, C, regularization=1e-9) == pytest.approx(1)


def test_a_matrix_of_the_wrong_shape_is_refused():
    with pytest.raises(InputError, match=r"got \(200, 4\)"):
        concentration(X)


@pytest.mark.parametrize("encoding", [QubitEncoding(), ZZEncoding(reps=1)])
def test_training_the_scales_improves_alignment_on_unseen_rows(encoding):
    plain = FidelityKernel(encoding).fit(X[:120])
    aligned = AlignedKernel(plain).fit(X[:120], y[:120])
    before, after = (target_alignment(k(X[120:]), y[120:]) for k in (plain, aligned))
    assert after > 1.5 * before
    assert aligned.kernel_.encoding.scale.argmax() == 0  # the one feature that sets the label
    assert np.ndim(plain.encoding.scale) == 0


def test_training_needs_a_scale_and_labels():
    with pytest.raises(InputError, match="no encoding with a scale"):
        AlignedKernel(RBFKernel())
    with pytest.raises(InputError, match="needs labels"):
        AlignedKernel().fit(X)
