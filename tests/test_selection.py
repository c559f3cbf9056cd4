"""RBFRegressor with its settings left out, on ordinary tables. Inputs are standardised, and rows are new."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from rbflab import KernelWarning, RBFRegressor, selection

pytestmark = pytest.mark.filterwarnings("error")


def score(model, X, y, n):
    """R^2 on the rows after the first n."""
    return make_pipeline(StandardScaler(), model).fit(X[:n], y[:n]).score(X[n:], y[n:])


def sine(periods):
    X = np.random.default_rng(periods).random((600, 1))
    return X, np.sin(2 * np.pi * periods * X[:, 0])


@pytest.mark.parametrize("periods", [1, 4, 8])
def test_a_sine(periods):
    assert score(RBFRegressor(), *sine(periods), 200) > 0.98


@pytest.mark.parametrize(
    "settings",
    [{"ridge": 0.1}, {"ridge": 0}, {"k": 40}, {"centers": "data"}, {"bias": False}, {"output": "density"}],
    ids=str,
)
def test_a_sine_with_one_setting_given(settings):
    assert score(RBFRegressor(**settings), *sine(8), 200) > 0.98


def test_the_peaks_surface():
    X = np.random.default_rng(0).uniform(-3, 3, (1000, 2))
    a, b = X.T
    y = 3 * (1 - a) ** 2 * np.exp(-(a**2) - (b + 1) ** 2) - np.exp(-((a + 1) ** 2) - b**2) / 3
    y -= 10 * (a / 5 - a**3 - b**5) * np.exp(-(a**2) - b**2)
    assert score(RBFRegressor(), X, y, 400) > 0.98


@pytest.mark.parametrize("split", [1, *(pytest.param(s, marks=pytest.mark.slow) for s in [0, *range(2, 8)])])
def test_a_skewed_column_of_the_breast_cancer_table(split):
    table = load_breast_cancer(as_frame=True).data
    train, new = train_test_split(np.arange(len(table)), random_state=split)
    table = table.iloc[[*train, *new]]
    X, y = table[["concavity error"]].to_numpy(), table["mean concavity"].to_numpy()
    assert score(RBFRegressor(), X, y, len(train)) > score(SVR(), X, y, len(train)) - 0.1


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 16), marks=pytest.mark.slow)])
def test_log_normal_columns(seeds):
    tables = [np.random.default_rng(seed).lognormal(size=(800, 2)) for seed in seeds]
    rbf, svr = (
        [score(model, X, np.log(X).sum(axis=1), 300) for X in tables] for model in [RBFRegressor(), SVR()]
    )
    assert min(rbf) > 0
    assert np.median(rbf) > np.median(svr) - 0.05


def test_a_linear_target_of_100_columns_is_projected_only_on_request():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 100))
    y = X @ rng.normal(size=100)
    assert score(RBFRegressor(), X, y, 1000) > 0.9
    assert RBFRegressor(20, n_components=50).fit(X, y).layer_.projection_.shape == (100, 50)


def test_a_straight_line_goes_on_beyond_the_training_rows():
    X = np.random.default_rng(0).normal(size=(600, 1))
    assert score(RBFRegressor(), X, 3 * X[:, 0] + 1, 100) > 0.999


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "y", [[0.2, 1.1, 1.7, 0.8, 1.0], [1, 0, 1, 0, 1], [3, 1, 4, 1, 5, 9, 2], [0, 1], [0, 1, 4]]
)
def test_a_few_points_are_met_or_the_warning_gives_a_recipe_that_meets_them(y, recwarn):
    x = StandardScaler().fit_transform(np.arange(len(y))[:, None])
    f = RBFRegressor().fit(x, y).predict(x)
    if recwarn:
        assert 'RBFRegressor(centers="data", ridge=0)' in str(recwarn.pop(KernelWarning).message)
        f = RBFRegressor(centers="data", ridge=0).fit(x, y).predict(x)
    np.testing.assert_allclose(f, y, atol=0.1 * np.ptp(y))


def test_a_flat_curve_through_a_small_table_is_not_silent():
    x, y = np.arange(80.0)[:, None], np.random.default_rng(2).normal(size=80)
    with pytest.warns(KernelWarning, match="centers="):
        RBFRegressor().fit(x, y)


def test_what_was_given_is_kept():
    X, y = (part[:150] for part in sine(4))
    assert RBFRegressor(20, width=0.3).fit(X, y).layer_.width_ == 0.3
    assert RBFRegressor(20, ridge=0.3).fit(X, y).ridge_ == 0.3
    np.testing.assert_allclose(RBFRegressor(20, sigma=0.05).fit(X, y).layer_.sigma_, 0.05)
    spaced = RBFRegressor(centers=np.linspace(0, 1, 21)[:, None], ridge=0.1).fit(X, y)
    np.testing.assert_allclose(spaced.layer_.sigma_, 0.1)


def test_no_targets_units_decide_the_choice():
    X, wave = (part[:150] for part in sine(4))
    Y, units = np.column_stack([X[:, 0], wave, np.full(150, 0.1)]), np.array([1e6, 1e-3, 1])
    f = RBFRegressor(40).fit(X, Y).predict(X)
    np.testing.assert_allclose(f, Y, atol=0.05)
    np.testing.assert_allclose(RBFRegressor(40).fit(X, Y * units).predict(X) / units, f, atol=1e-5)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("ridges", [[0], [10, 0.1, 1e-4]])
def test_the_validation_error_is_scikit_learns(bias, ridges):
    rng = np.random.default_rng(0)
    H, Y, folds = rng.random((43, 6)), rng.normal(size=(43, 2)), PredefinedSplit(np.arange(43) % 5)
    answers = [cross_val_predict(Ridge(ridge, fit_intercept=bias), H, Y, cv=folds) for ridge in ridges]
    expected = [np.mean((f - Y) ** 2) for f in answers]
    np.testing.assert_allclose(selection._validation_error(H, Y, bias, np.array(ridges)), expected)
