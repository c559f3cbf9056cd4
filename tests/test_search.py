"""What the three models choose from the training rows, on raw tables."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
import real_tables
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.datasets import load_iris, load_wine
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rbflab import GaussianClassifier, RBFNetwork, RBFRegressor, load_mnist, load_penguins, recipe, selection
from rbflab._numerics.solvers import ridge_path

pytestmark = pytest.mark.filterwarnings("error")

WINE, KIND = load_wine(return_X_y=True)
NORMAL = np.random.default_rng(0).normal(size=(2000, 100))
all_three = pytest.mark.parametrize("Model", [RBFNetwork, RBFRegressor, GaussianClassifier])


def outputs(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize("Model", [RBFNetwork, GaussianClassifier])
def test_the_raw_penguins(Model):
    birds = load_penguins("species")
    assert real_tables.five_fold(Model(), birds.X, birds.y) >= 0.98


@pytest.mark.slow
def test_a_projection_that_would_lose_the_class_is_left_out():
    assert real_tables.five_fold(RBFNetwork(), NORMAL, NORMAL[:, 0] + NORMAL[:, 1] > 0) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("Model", "table", "rows", "least"),
    [
        (RBFNetwork, "modeldata/leaf_id_flavia species", None, 0.97),
        (RBFNetwork, "MASS/Pima.tr type", None, 0.72),
        (RBFRegressor, "modeldata/chem_proc_yield yield", None, 0.45),
        (GaussianClassifier, "ISLR/Default default", None, 0.97),
        (GaussianClassifier, "modeldata/mlc_churn churn", 1500, 0.85),
        (GaussianClassifier, "modeldata/pd_speech class", None, 0.75),
    ],
)
def test_real_tables(Model, table, rows, least):
    assert real_tables.five_fold(Model(), *real_tables.load(table, rows)) >= least


@pytest.mark.slow
def test_all_of_mnist_keeps_its_raw_pixels_and_its_projection():
    digits = load_mnist()
    net = RBFNetwork().fit(digits.X_train, digits.y_train)
    assert (net.standardize_, net.n_components_) == (False, 50)
    assert net.score(digits.X_test, digits.y_test) >= 0.9705


@all_three
def test_units_that_mean_something_are_kept_and_units_that_do_not_are_removed(Model):
    X, y = NORMAL[:120, :21], 1 * (np.abs(NORMAL[:120, 0]) > 0.7)
    if Model is not GaussianClassifier:  # a covariance for each class is little hurt by either
        assert not Model().fit(X * [1, *[0.01] * 20], y).standardize_
    assert Model().fit(X[:, :3] * [0.001, 1, 1000], y).standardize_


@pytest.mark.parametrize(
    "model",
    [
        RBFNetwork(9, ridge=0.01),
        RBFNetwork(9, ridge=0.01, n_components=4),
        RBFNetwork(6, ridge=0.01, shape="full", reg=0.1, output="normalized"),
        RBFNetwork(6, ridge=0.01, sigma=2),
        RBFNetwork(6, ridge=0.01, refine=5),
        RBFRegressor(9),
        RBFRegressor(9, refine=5),
    ],
    ids=str,
)
def test_standardize_is_a_standard_scaler_that_has_been_absorbed(model):
    inside = clone(model).set_params(standardize=True).fit(WINE, KIND)
    before = make_pipeline(StandardScaler(), clone(model).set_params(standardize=False)).fit(WINE, KIND)
    np.testing.assert_allclose(outputs(inside, 1.1 * WINE), outputs(before, 1.1 * WINE), atol=1e-6)
    assert b"Scal" not in pickle.dumps(inside)


def test_the_rare_columns_of_a_category_do_not_drown_the_measurements():
    a, b = NORMAL[:600, :2].T
    X = np.column_stack([9 * a, 500 * b, np.eye(40)[np.arange(600) % 40]])
    y = a**2 + b**2 > 1.4
    assert RBFNetwork().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.87


def test_a_standardised_sphere_is_an_ellipse_in_the_units_of_x():
    layer = RBFNetwork(centers=WINE[:5], sigma=2, standardize=True, warn=False).fit(WINE, KIND).layer_
    axes = 2 * WINE.std(axis=0)
    np.testing.assert_allclose(layer.kernels_.centers, WINE[:5])
    np.testing.assert_allclose(layer.kernels_.covariance(3), np.diag(axes**2))
    np.testing.assert_allclose(layer.sigma_, np.prod(axes) ** (1 / 13))


def test_a_standardised_gaussian_classifier_gives_the_density_of_x():
    f = GaussianClassifier(0.1, standardize=True).fit(WINE, KIND).decision_function(WINE)
    rows = WINE[KIND == 1]
    Sigma = np.cov(rows.T, bias=True) + 0.1 * np.diag(WINE.var(axis=0))
    np.testing.assert_allclose(
        f[:, 1], multivariate_normal(rows.mean(axis=0), Sigma).logpdf(WINE) + np.log(71 / 178)
    )


@pytest.mark.parametrize("Model", [RBFNetwork, RBFRegressor])
@pytest.mark.parametrize("given", [{"centers": WINE[::9]}, {"centers": "data"}, {"sigma": 300}, {"reg": 1}])
def test_what_is_given_in_the_units_of_x_turns_the_scaling_off(Model, given):
    assert not Model(**given, warn=False).fit(WINE, KIND).standardize_
    assert not GaussianClassifier(reg=1).fit(WINE, KIND).standardize_


@pytest.mark.filterwarnings("ignore::rbflab.KernelWarning")
@all_three
@pytest.mark.parametrize("columns", [2, 60])
def test_the_choices_given_back_skip_the_search_and_give_the_same_model(Model, columns, monkeypatch):
    X, y = NORMAL[:60, :columns] * np.logspace(-2, 2, columns), 1 * (NORMAL[:60, 0] > 0)
    first = Model().fit(X, y)
    names = {"standardize", "n_components", "ridge", "reg"}
    choices = {name: getattr(first, f"{name}_") for name in names if hasattr(first, f"{name}_")}
    if Model is RBFRegressor:
        choices["width"] = first.layer_.width_
        without_scaling = Model(width=first.layer_.width_, ridge=first.ridge_).fit(X, y)
        np.testing.assert_allclose(without_scaling.predict(X), first.predict(X))
    monkeypatch.delattr(selection, "_folds")
    np.testing.assert_allclose(outputs(Model(**choices).fit(X, y), X), outputs(first, X))


@pytest.mark.parametrize("name", ["naive", "gaussian", "pixels", "strokes"])
def test_no_recipe_searches(name, monkeypatch):
    monkeypatch.delattr(selection, "_folds")
    model = recipe(name)[-1] if name == "strokes" else recipe(name)
    assert not model.set_params(**{"k": 9} if name != "gaussian" else {}).fit(WINE, KIND).standardize_


@pytest.mark.parametrize("Model", [RBFNetwork, GaussianClassifier])
def test_a_few_rows_are_met(Model):
    corners, both = [[0, 0], [0, 100], [1, 0], [1, 100]], [0, 0, 0, 1]
    assert Model().fit(corners, both).predict(corners).tolist() == both


@pytest.mark.parametrize(
    "model", [RBFNetwork(149), RBFNetwork(3, sigma=[1, 2, 3]), RBFNetwork(ridge=0)], ids=str
)
def test_settings_that_suit_the_whole_table_need_not_suit_four_fifths_of_it(model):
    X, y = load_iris(return_X_y=True)
    assert model.fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("rows", [8, 40])
@pytest.mark.parametrize("bias", [True, False])
def test_the_ridge_path_with_class_weights_is_scikit_learns(rows, bias):
    H, y, weights = NORMAL[:rows, :12], np.arange(rows) % 3, np.array([1, 5, 0.2])
    found = ridge_path(H, np.eye(3)[y], NORMAL[-5:, :12], bias, np.array([1, 0.01]), weights)
    for f, ridge in zip(found, [1, 0.01], strict=True):
        theirs = Ridge(ridge, fit_intercept=bias).fit(H, np.eye(3)[y], weights[y])
        np.testing.assert_allclose(f, theirs.predict(NORMAL[-5:, :12]), atol=1e-9)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("release", ["1.0.0", "1.1.0", "1.2.0"])
def test_an_older_pickle_is_fitted_again_as_it_was(release):
    path = Path(__file__).parent / "compatibility" / release / "models.pickle.gz"
    models = pickle.loads(gzip.decompress(path.read_bytes()))[0]
    then = {
        "default": RBFNetwork(standardize=False, n_components=50, ridge=1e-5),
        "gaussian": recipe("gaussian"),
    }
    for name, model in then.items():
        again = clone(models[name][0]).fit(WINE, KIND)
        np.testing.assert_allclose(outputs(again, WINE), outputs(model.fit(WINE, KIND), WINE))
