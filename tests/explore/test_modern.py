"""The numbers behind lesson 11's explorers, and the claims that its prose makes about them."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier

from rbflab.data import load_mnist
from rbflab.explore import modern
from rbflab.explore.modern import _survey

PLACES, HEIGHTS = modern.terrain()
SIGMA, LAM = 2.0, 0.3
SEEDS = [0, pytest.param(1, marks=pytest.mark.slow)]


def surveyed(seed, n=300):
    chosen = np.random.default_rng(seed).permutation(len(PLACES))[:n]
    return PLACES[chosen], HEIGHTS[chosen]


def test_the_terrain_is_matplotlibs_thinned_with_north_up_and_in_kilometres():
    path = Path(matplotlib.get_data_path(), "sample_data", "jacksboro_fault_dem.npz")
    if not path.exists():
        pytest.skip("this matplotlib was packaged without its sample data")
    with np.load(path) as original:
        assert np.array_equal(HEIGHTS.reshape(69, 81)[::-1], original["elevation"][::5, ::5])
        step = 5 * 111.2 * original["dx"]
    assert PLACES.max(axis=0) == pytest.approx([80 * step * np.cos(np.radians(36.6)), 68 * step], rel=0.002)


def test_the_explorers_map_and_bars_are_scikit_learns():
    X, y = surveyed(0, 50)
    f, bars = _survey._gaussian_process(X, y, PLACES[::7], SIGMA, LAM)
    # Only the factor a is free, so scikit-learn finds its most likely value.
    kernel = 1e4 * (RBF(SIGMA, "fixed") + WhiteKernel(LAM, "fixed"))
    mean, deviation = GaussianProcessRegressor(kernel).fit(X, y - y.mean()).predict(PLACES[::7], True)
    assert np.allclose(f, mean + y.mean()) and np.allclose(bars, 2 * deviation, rtol=1e-3)


@pytest.mark.parametrize("n", [2, 10, 120])
def test_each_place_is_where_the_bar_was_widest_whatever_the_heights(n):
    *earlier, last = _survey._follow_the_bars(PLACES, 1234, n + 1, SIGMA, LAM)
    for heights in (HEIGHTS[earlier], np.random.default_rng(0).normal(size=n)):
        _, bars = _survey._gaussian_process(PLACES[earlier], heights, PLACES, SIGMA, LAM)
        assert bars[last] == pytest.approx(bars.max(), rel=1e-8)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_bars_spread_the_measurements_evenly_and_beat_random_places_but_not_a_grid(seed, at):
    r = at(modern.survey_explorer(SIGMA, LAM, seed), **modern.SURVEY_QUESTION.setting)
    east, north = r["X"].T
    in_mountains, on_plain = np.sum((east < 7) & (north < 20)), np.sum((east > 22.8) & (north < 20))
    assert in_mountains == pytest.approx(on_plain, rel=0.2)
    errors = {plan: errors[-1] for plan, errors in r["errors"].items()}
    assert errors["grid"] - 1 < errors["widest bar"] < errors["random"]


@pytest.fixture(scope="module", params=SEEDS)
def digits(request):
    d = load_mnist(3300, 1000, 0, random_state=request.param)
    X = d.X_train.astype(float)
    return X[:300], d.y_train[:300], d.X_val.astype(float), d.y_val, X[300:]


def test_attention_favours_long_keys_and_is_the_rbf_network_when_lengths_are_equal(digits, at):
    X, y, X_val, y_val, _ = digits
    explorer, lengths = modern.attention_explorer(X, y, X_val, y_val), np.linalg.norm(X, axis=1)
    for digit in range(10):
        weights = explorer._compute(digit, False, 2)["weights"]
        assert weights["attention"] @ lengths > weights["RBF network"] @ lengths

    accuracy = explorer.result["accuracy"]
    neighbours = KNeighborsClassifier(300, weights=lambda r: np.exp(-(r**2) / 8)).fit(X, y)
    assert accuracy["RBF network"] == neighbours.score(X_val, y_val) > accuracy["attention"] + 0.1

    r = at(explorer, equal=True)
    assert np.allclose(*r["weights"].values()) and min(r["accuracy"].values()) > 0.75


def test_the_error_peaks_with_the_weights_at_k_equal_n_and_a_ridge_removes_the_peak(digits, at):
    X, y, X_val, y_val, others = digits
    H, H_val = rbf_kernel(X, others, gamma=1 / 72), rbf_kernel(X_val, others, gamma=1 / 72)
    explorer = modern.descent_explorer(H, y, H_val, y_val)

    r = at(explorer, **modern.DESCENT_QUESTION.setting)
    peak, val = r["k"].index(300), np.array(r["val"])
    assert val.argmax() == np.argmax(r["size"]) == peak and val[peak] > 0.7
    assert val[:peak].min() < min(val[0] - 0.1, 0.3) and val[-1] < 0.25
    assert max(r["train"][peak:]) == 0 and np.all(np.diff(r["size"][peak:]) < 0)

    ridged = at(explorer, ridge=0.1)["val"]
    assert np.all(np.diff(ridged) < 0.02) and ridged[-1] < val.min() + 0.01
    scikit = Ridge(0.1, fit_intercept=False).fit(H[:, :300], np.eye(10)[y])
    assert ridged[peak] == np.mean(scikit.predict(H_val[:, :300]).argmax(axis=1) != y_val)


def test_with_centres_on_the_training_digits_the_error_does_not_rise_towards_k_equal_n(digits):
    X, y, X_val, y_val, _ = digits
    H, H_val = rbf_kernel(X, X, gamma=1 / 72), rbf_kernel(X_val, X, gamma=1 / 72)
    errors = []
    for k in (100, 200, 270, 300):
        W = np.linalg.lstsq(H[:, :k], np.eye(10)[y])[0]
        errors.append(np.mean((H_val[:, :k] @ W).argmax(axis=1) != y_val))
    assert errors[-1] < min(errors) + 0.01
