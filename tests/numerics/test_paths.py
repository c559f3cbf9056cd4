"""The formulas as written, and their fast paths, give the same answers."""

import sys
import tracemalloc

import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from rbflab import MLP, GaussianClassifier, RBFNetwork, RBFRegressor, estimate_kernels, kmeans, principal_axes
from rbflab._numerics import covariances, limits, solvers

WINE, KIND = load_wine(return_X_y=True)
WINE = scale(WINE)


def functions_run_by(call):
    seen = set()
    sys.setprofile(lambda frame, *_: seen.add(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}"))
    try:
        call()
    finally:
        sys.setprofile(None)
    return {name.removeprefix("rbflab.") for name in seen}


@pytest.fixture
def both_ways(monkeypatch):
    def run(call):
        monkeypatch.setattr(limits, "PLAIN_PRODUCTS", np.inf)
        plain = call()
        monkeypatch.setattr(limits, "PLAIN_PRODUCTS", 0)
        monkeypatch.setattr(limits, "BLOCK_FLOATS", 400)
        return plain, call()

    return run


FAST = {"_numerics.covariances.estimate", "_numerics.precisions.mahalanobis", "_numerics.solvers.products"}
TAUGHT = {"clustering.kmeans", "gaussian.estimate_kernels", "gaussian.mahalanobis", "readout.least_squares"}


def test_a_small_default_fit_runs_the_formulas_that_the_lessons_teach(both_ways):
    def fit():
        return functions_run_by(lambda: RBFNetwork().fit(WINE[::6], KIND[::6]))

    assert fit() & (TAUGHT | FAST) == TAUGHT
    assert both_ways(fit)[1] >= FAST


@pytest.mark.parametrize("shape", ["full", "diagonal", "spherical"])
@pytest.mark.parametrize("seed", range(10))
def test_kernels(both_ways, shape, seed):
    rng = np.random.default_rng(seed)
    N, D, K = rng.integers([2, 1, 1], [60, 12, 15])
    X, labels = rng.normal(size=(N, D)) @ rng.normal(size=(D, D)) + 100, rng.integers(K, size=N)
    X[labels == 0, 0] = 0.1
    plain, fast = both_ways(lambda: estimate_kernels(X, labels, shape, 0.05).log_density(X + 1, 2))
    np.testing.assert_allclose(plain, fast, 1e-7, 1e-7)


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (RBFNetwork(12, n_components=5, ridge=0.01), "decision_function"),
        (RBFNetwork(6, shape="full", output="normalized", bias=False, ridge=0.01), "decision_function"),
        (RBFNetwork(12, ridge=0.01, class_weight={0: 5, 1: 1, 2: 0.2}), "decision_function"),
        (RBFNetwork(6, refine=5), "decision_function"),
        (RBFRegressor(12), "predict"),
        (GaussianClassifier(), "decision_function"),
    ],
)
def test_models(both_ways, model, method):
    np.testing.assert_allclose(*both_ways(lambda: getattr(model.fit(WINE, KIND), method)(WINE)), 1e-6, 1e-6)


def test_kmeans_and_the_mlp(both_ways):
    plain, fast = both_ways(lambda: (kmeans(WINE, 9).labels, MLP.train(WINE, KIND, (), 0.1).predict(WINE)))
    np.testing.assert_array_equal(plain[0], fast[0])
    np.testing.assert_allclose(plain[1], fast[1], atol=1e-5)


@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
@pytest.mark.parametrize("gap", [0, 1e4])
def test_kmeans_moves_every_row_that_it_should(both_ways, unit, gap):
    X = np.random.default_rng(0).normal(size=(600, 2))
    X[::2] += gap  # two far groups, inside which single precision cannot tell the centres apart
    plain, fast = both_ways(lambda: kmeans(unit * X, 40))
    np.testing.assert_array_equal(plain.labels, fast.labels)
    assert len(plain.history) == len(fast.history) > 4


@pytest.mark.parametrize("shape", [(60, 9), (9, 60), (60, 2), (60, 1)])
def test_the_ridge_path(both_ways, shape):
    rng = np.random.default_rng(0)
    H, Y, ridges = rng.random(shape), rng.random((shape[0], 3)), np.array([10, 0.1, 1e-5])
    np.testing.assert_allclose(*both_ways(lambda: solvers.ridge_path(H, Y, H + 1, True, ridges, None)), 1e-6)


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_ill_conditioned_interpolation_is_pinvs(bias, noise):
    rng = np.random.default_rng(0)
    X = rng.random((700, 2))
    Y = np.sin(3 * X[:600]) + noise * rng.normal(size=(600, 2))
    H = np.exp(-np.sum((X[:, None] - X[:600]) ** 2, axis=2) / (2 * 0.2**2))
    H = np.column_stack([H, np.ones(700)]) if bias else H
    W, pinvs = solvers.pinv_times(H[:600], Y), np.linalg.lstsq(H[:600], Y)[0]
    assert np.array_equal(W, pinvs) == (noise > 0)  # a fit that misses its points takes no short cut
    np.testing.assert_allclose(H @ W, H @ pinvs, atol=1e-5)


@pytest.mark.parametrize("least", [1, 1e-3, 2e-5, 1e-7, 0])
def test_a_tall_system_is_solved_as_precisely_as_scipy_does(least):
    rng = np.random.default_rng(0)
    U, _, Vt = np.linalg.svd(rng.normal(size=(300, 60)), full_matrices=False)
    H, Y = U * np.linspace(1, least, 60) @ Vt, rng.normal(size=(300, 2))
    theirs = linalg.pinv(H) @ Y
    np.testing.assert_allclose(solvers.pinv_times(H, Y), theirs, rtol=0, atol=1e-8 * abs(theirs).max())


@pytest.mark.parametrize(
    ("change", "reg", "skips"),
    [
        (lambda X: X, 0.05, True),
        (lambda X: -255 * X, 1000, True),
        (np.asfortranarray, 0.05, True),
        (lambda X: X, 1e-7, False),  # these two would lose precision
        (lambda X: X + 1e6 * (np.arange(120) == 5), 0.05, False),
        (lambda X: X + 1, 0.05, False),
    ],
)
def test_skipping_zeros_gives_scipys_distances(change, reg, skips):
    rng = np.random.default_rng(0)
    X = rng.random((2000, 120)) * (rng.random((2000, 120)) < np.linspace(0, 0.3, 120))
    X[7] = 0
    X, labels = change(X), np.arange(2000) % 20
    kernels, found = estimate_kernels(X, labels, "full", reg), []
    ran = functions_run_by(lambda: found.append(kernels.mahalanobis(X)))
    assert ("_numerics.pairs.skipping_zeros" in ran) == skips
    for k in [0, 19]:
        P = linalg.inv(np.cov(X[labels == k].T, bias=True) + reg * np.eye(120))
        theirs = cdist(X[:50], [X[labels == k].mean(axis=0)], "mahalanobis", VI=P)[:, 0] ** 2
        np.testing.assert_allclose(found[0][:50, k], theirs, 1e-9 if skips else 1e-5)


@pytest.mark.parametrize("shape", [(60, 9), (9, 60)])
def test_principal_axes(both_ways, shape):
    X = np.random.default_rng(0).normal(size=shape)
    plain, fast = both_ways(lambda: principal_axes(X, 4)[1])
    np.testing.assert_allclose(abs(plain.T @ fast), np.eye(4), atol=1e-9)  # up to sign


def test_a_wide_table_never_forms_its_covariance():
    X = np.random.default_rng(0).normal(size=(30, 20_000))  # that would be 3.2 GB
    _, P = principal_axes(X, 50)
    np.testing.assert_allclose(P.T @ P, np.eye(50), atol=1e-9)
    theirs = PCA(29, svd_solver="full").fit(X).components_
    np.testing.assert_allclose(abs(theirs @ P[:, :29]), np.eye(29), atol=1e-8)


def test_a_large_mlp_never_holds_every_signal(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_FLOATS", 20_000)
    monkeypatch.setattr("rbflab.mlp.solvers.minimize", lambda loss, start, **_: loss(*start)[1:])  # one step
    X = np.random.default_rng(0).normal(size=(10_000, 2))
    tracemalloc.start()
    MLP.train(X, X[:, 0], hidden=(200,)).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 10_000 * 200 / 4


@pytest.mark.parametrize("shape", [(60, 9), (9, 60), (1, 3)])
def test_the_path_of_regs(shape):
    X, regs = np.random.default_rng(0).normal(size=shape), np.array([1e-3, 1, 10])
    X[:, 0] = 0.1
    one_by_one = [estimate_kernels(X, np.zeros(len(X)), "full", reg).log_density(X + 1)[:, 0] for reg in regs]
    np.testing.assert_allclose(covariances.log_density_path(X, X + 1, regs), one_by_one, 1e-8)
