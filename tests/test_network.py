import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from jupyter_client.manager import run_kernel
from scipy import sparse
from scipy.stats import norm
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import get_scorer, log_loss
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbflab import GaussianClassifier, GaussianLayer, RBFNetwork, RBFRegressor, load_mnist

X, y = load_iris(return_X_y=True)
both = pytest.mark.parametrize("Model", [RBFNetwork, GaussianClassifier])


@parametrize_with_checks([RBFNetwork(), GaussianClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_xor_worked_by_hand():
    corners, labels = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "mixed", "mixed"]
    net = RBFNetwork(4, reg=0.5, width=1, ridge=0, bias=False).fit(corners, labels)  # h = exp(-distance^2)
    assert net.predict(corners).tolist() == labels
    np.testing.assert_allclose(net.decision_function(corners), [1, 1, -1, -1], 1e-5)
    w = 1 / (1 + np.exp(-2) - 2 * np.exp(-1))  # a corner sees itself, its opposite and two neighbours
    np.testing.assert_allclose(net.W_ @ [-1, 1], [-w, -w, w, w], 1e-5)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("ridge", [0, 0.5])
def test_a_network_is_a_layer_then_a_linear_regression(ridge, bias):
    settings = {"k": 6, "centers": "kmeans", "shape": "full", "reg": 0.1, "width": 2, "random_state": 4}
    readout = Ridge(ridge, fit_intercept=bias) if ridge else LinearRegression(fit_intercept=bias)
    theirs = make_pipeline(GaussianLayer(**settings), readout).fit(X, np.eye(3)[y])
    net = RBFNetwork(**settings, ridge=ridge, bias=bias).fit(X, y)
    np.testing.assert_allclose(net.decision_function(X), theirs.predict(X), atol=1e-5)
    np.testing.assert_allclose(net.layer_.transform(X) @ net.W_ + net.w0_, theirs.predict(X), atol=1e-5)


def test_the_logistic_readout_is_logistic_regression_on_h():
    net = RBFNetwork(9, readout="logistic", ridge=0.5).fit(X, y)
    H = net.layer_.transform(X)
    theirs = LogisticRegression(C=2, tol=1e-10, max_iter=1000).fit(H, y)
    np.testing.assert_allclose(net.decision_function(X), theirs.decision_function(H), atol=0.01)


@pytest.mark.parametrize("shape", ["spherical", "full"])
def test_working_in_blocks_changes_nothing(shape, monkeypatch):
    table, labels = load_wine(return_X_y=True)
    table = StandardScaler().fit_transform(table)
    net = RBFNetwork(12, shape=shape, n_components=5, ridge=0.01)
    whole = clone(net).fit(table, labels)
    f, H = whole.decision_function(table), whole.layer_.transform(table)
    monkeypatch.setattr("rbflab._numerics.limits.BLOCK_FLOATS", 100)
    np.testing.assert_allclose(net.fit(table, labels).decision_function(table), f, atol=1e-4)
    np.testing.assert_allclose(net.layer_.transform(table), H, atol=1e-5)


@pytest.mark.parametrize(("priors", "odds"), [(None, [1, 1]), (GaussianClassifier().priors, [4, 1])])
def test_gaussian_posteriors_worked_by_hand(priors, odds):
    model = GaussianClassifier(reg=3, priors=priors).fit([[-1], [1], [-1], [1], [5]], [0, 0, 0, 0, 1])
    densities = norm.pdf(2, [0, 5], np.sqrt([4, 3])) * odds
    np.testing.assert_allclose(model.predict_proba([[2]]), [densities / densities.sum()], 1e-6)


def test_the_gaussian_classifier_agrees_with_qda():
    # QDA divides by n or by n - 1, depending on its version. With many copies of each row, the two agree.
    many, labels = np.tile(X, (100, 1)), np.tile(y, 100)
    theirs = QuadraticDiscriminantAnalysis().fit(many, labels).predict_proba(X)
    np.testing.assert_allclose(GaussianClassifier(reg=0).fit(X, y).predict_proba(X), theirs, atol=2e-4)


@pytest.mark.slow
def test_the_gaussian_classifier_makes_the_published_489_errors():
    digits = load_mnist()
    model = GaussianClassifier(reg=1000 / 255**2, priors=None).fit(digits.X_train, digits.y_train)
    assert np.sum(model.predict(digits.X_test) != digits.y_test) == pytest.approx(489, abs=2)


def test_the_gaussian_classifier_is_an_rbf_network_with_ten_kernels_and_w_the_identity():
    digits = load_mnist(2000, n_test=500)
    layer = GaussianLayer(
        10, centers="per_class", shape="full", reg=0.05, width=1, output="density", n_components=None
    )
    H = layer.fit(digits.X_train, digits.y_train).transform(digits.X_test)
    model = GaussianClassifier(reg=0.05, priors=None).fit(digits.X_train, digits.y_train)
    np.testing.assert_array_equal(model.predict(digits.X_test), (H @ np.eye(10)).argmax(axis=1))
    np.testing.assert_allclose(model.predict_proba(digits.X_test), H / H.sum(axis=1)[:, None], atol=1e-3)
    np.testing.assert_array_equal(model.W_, np.eye(10))


@both
def test_bytes_teach_the_same_as_pixels_in_0_to_1(Model):
    digits = load_mnist(200, n_test=0)
    pixels, labels = digits.X_train, digits.y_train
    raw = np.round(pixels * 255).astype(np.uint8)
    f = Model().fit(pixels[:150], labels[:150]).decision_function(pixels[150:])
    g = Model().fit(raw[:150], labels[:150]).decision_function(raw[150:])
    np.testing.assert_allclose(g - g[:, :1], f - f[:, :1], rtol=1e-4, atol=1e-3)  # densities change units


@both
def test_a_data_frame_with_text_labels_teaches_the_same_as_arrays(Model):
    iris = load_iris(as_frame=True)
    names = iris.target.map(dict(enumerate(["setosa", "versicolor", "virginica"])))
    model = Model().fit(iris.data, names)
    assert model.predict(iris.data).tolist() == iris.target_names[Model().fit(X, y).predict(X)].tolist()
    with pytest.raises(ValueError, match="same order"):
        model.predict(iris.data.iloc[:, ::-1])


@pytest.mark.parametrize(
    "model", [RBFNetwork(), RBFNetwork(shape="diagonal"), RBFNetwork(shape="full"), GaussianClassifier()]
)
def test_constant_columns_and_a_class_of_one_row_work(model):
    table = np.column_stack([np.vstack([X, [9, 9, 9, 9]]), np.zeros(151), np.full(151, 0.1)])
    labels = np.append(y, 7)
    assert model.fit(table, labels).score(table, labels) > 0.95
    assert model.predict(table[-1:]) == [7]


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (RBFNetwork(ridge=1e-5), {"rbfnetwork__k": [10, 100]}),
        (GaussianClassifier(), {"gaussianclassifier__reg": [1e3, 0.3]}),
    ],
)
def test_a_grid_search_over_a_pipeline_finds_the_better_setting(model, grid):
    search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=2, error_score="raise")
    search.fit(*load_digits(return_X_y=True))
    assert search.best_index_ == 1
    assert search.best_score_ > 0.9


@both
def test_bad_data_names_the_remedy(Model):
    holed = np.where(X > 7.8, np.nan, X)
    with pytest.raises(NotFittedError, match="Call 'fit'"):
        Model().predict(X)
    with pytest.raises(ValueError, match=r"(?s)NaN.*(impute|[Dd]rop)"):
        Model().fit(holed, y)
    with pytest.raises(ValueError, match="149, 150"):
        Model().fit(X[1:], y)
    model = Model().fit(X, y)
    with pytest.raises(ValueError, match=r"(?s)NaN.*(impute|[Dd]rop)"):
        model.predict(holed)
    with pytest.raises(ValueError, match="reshape"):
        model.predict(X[0])
    with pytest.raises(ValueError, match="expecting 4 features"):
        model.predict(X[:, :3])


@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        (RBFNetwork(150), "Use k <= 149"),  # two of the flowers are alike
        (RBFNetwork(10**9), "Use k <= 149"),
        (RBFNetwork(2), "Use k >= 3"),
        (RBFNetwork(7.5), "whole number"),
        (RBFNetwork(readout="svm"), "Use one of.*logistic"),
        (RBFNetwork(standardize="yes"), "True, False"),
        (GaussianClassifier(standardize="auto"), "True, False"),
        (GaussianClassifier(reg="auto"), "finite number"),
        (RBFNetwork(n_components="all"), "whole number"),
        (RBFNetwork(class_weight="even"), "balanced"),
        (RBFNetwork(class_weight={0: -1}), "0 or more"),
        (RBFNetwork(class_weight={"setosa": 2}), "not in class_weight"),
        (RBFNetwork(ridge=-1), "0 or more"),
        (RBFNetwork(shape="full", reg=0), "larger reg"),
        (GaussianClassifier(reg=0), "larger reg"),
    ],
)
def test_a_bad_setting_names_the_remedy(model, remedy):
    with pytest.raises(ValueError, match=remedy):
        model.fit(np.column_stack([X, np.ones(150)]), y)


@pytest.fixture
def peak_bytes():
    """A function that returns the most memory held at once since the test began."""
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("model", "shape", "remedy"),
    [
        (RBFNetwork(30_000), (60_000, 2), "Lower k"),
        (RBFNetwork(5000, ridge=0), (60_000, 2), "ridge > 0"),
        (RBFNetwork(5000, readout="logistic"), (60_000, 2), "readout='least_squares'"),
        (RBFNetwork(centers="data"), (60_000, 2), "centers='kmeans'"),
        (RBFNetwork(centers="data"), (12_000, 2), "centers='kmeans'"),
    ],
)
def test_an_oversize_fit_is_refused_at_once_with_its_size(model, shape, remedy, peak_bytes):
    table = np.random.default_rng(0).random(shape)
    with pytest.raises(ValueError, match=rf"need \d+\.\d GB.*{remedy}"):
        model.fit(table, np.arange(len(table)) % 2)
    assert peak_bytes() < table.nbytes + 10e6


@pytest.mark.slow
def test_a_large_default_readout_never_holds_all_of_h(monkeypatch, peak_bytes):
    monkeypatch.setattr("rbflab._numerics.limits.BLOCK_FLOATS", 50_000)
    table = np.random.default_rng(0).random((20_000, 2))
    labels = table[:, 0] > table[:, 1]
    assert RBFNetwork(200, ridge=1e-5).fit(table, labels).score(table, labels) > 0.95
    assert peak_bytes() < 8 * 20_000 * 200 / 2


SLOW_FIT = """
import os
os.environ.pop("TQDM_DISABLE", None)  # conftest.py turns the bars off
import itertools, tqdm.std, rbflab
tqdm.std.time = itertools.count().__next__  # a second passes at each look at the clock
model = rbflab.RBFNetwork().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
"""


@pytest.mark.slow
def test_a_slow_fit_shows_progress_in_a_kernel():
    messages = []
    with run_kernel() as kernel:
        reply = kernel.execute_interactive(SLOW_FIT, output_hook=messages.append, timeout=120)
    assert reply["content"]["status"] == "ok"
    assert "k-means per class" in "".join(message["content"].get("text", "") for message in messages)


@pytest.mark.slow
def test_a_script_shows_no_progress_and_imports_nothing_that_draws():
    script = SLOW_FIT + "import sys; print([m for m in ['matplotlib', 'ipywidgets'] if m in sys.modules])"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("[]\n", "")


@pytest.mark.slow
def test_importing_ipykernel_does_not_make_a_script_a_kernel():
    run = subprocess.run(
        [sys.executable, "-c", "import ipykernel" + SLOW_FIT], capture_output=True, text=True
    )
    assert (run.stdout, run.stderr) == ("", "")


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize("model", [RBFNetwork(), RBFNetwork(2, centers="kmeans"), GaussianClassifier()])
def test_a_class_for_every_row_does_not_slip_past_the_memory_limit(model, monkeypatch):
    monkeypatch.setattr("rbflab._checks.memory.MAX_BYTES", 5e5)
    with pytest.raises(ValueError, match="would need"):
        model.fit(np.arange(400.0)[:, None], np.arange(400))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_densities_that_overflow_name_the_remedy():
    with pytest.raises(ValueError, match="Normalise|normalized"):
        RBFNetwork(output="density").fit(X * 1e-60, y)


@both
def test_images_that_are_not_flat_name_the_remedy(Model):
    with pytest.raises(ValueError, match="reshape"):
        Model().fit(np.zeros((4, 28, 28)), [0, 0, 1, 1])


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@both
def test_a_target_of_ids_is_refused_at_once(Model, peak_bytes):
    with pytest.raises(ValueError, match="12,000 classes.*not IDs"):
        Model().fit(np.arange(12_000.0)[:, None], np.arange(12_000))
    assert peak_bytes() < 10e6


@pytest.mark.parametrize("labels", [y, y == 1])
def test_the_logistic_readout_gives_scikit_learns_probabilities(labels):
    net = RBFNetwork(9, readout="logistic", ridge=0.5).fit(X, labels)
    H = net.layer_.transform(X)
    C = 2 if len(net.classes_) > 2 else 4  # two softmax weights, w/2 and -w/2, pay half the penalty of w
    theirs = LogisticRegression(C=C, tol=1e-10, max_iter=1000).fit(H, labels)
    np.testing.assert_allclose(net.predict_proba(X), theirs.predict_proba(H), atol=2e-3)
    assert get_scorer("neg_log_loss")(net, X, labels) > -0.7
    assert get_scorer("roc_auc_ovr")(net, X, labels) > 0.9
    assert not hasattr(RBFNetwork(), "predict_proba")


def test_the_logistic_readouts_default_ridge_keeps_it_from_false_certainty():
    table, labels = load_breast_cancer(return_X_y=True)
    model = make_pipeline(StandardScaler(), RBFNetwork(readout="logistic"))
    assert log_loss(labels, cross_val_predict(model, table, labels, method="predict_proba")) < 0.12
    assert RBFNetwork(3, readout="logistic", ridge=1e-5).fit(X, y).ridge_ == 1e-5


@pytest.mark.parametrize("priors", ["data", [0.2, 0.1, 0.7]])
def test_priors_agree_with_qda(priors):
    many, labels = np.tile(X[:115], (100, 1)), np.tile(y[:115], 100)
    theirs = QuadraticDiscriminantAnalysis(priors=None if priors == "data" else priors).fit(many, labels)
    ours = GaussianClassifier(reg=0, priors=priors).fit(X[:115], y[:115])
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("priors", ["equal", [0.5, 0.5], [1, 2, 3], [0, 0.5, 0.5], [np.nan] * 3])
def test_priors_must_be_probabilities(priors):
    with pytest.raises(ValueError, match="sum to 1|Use one of"):
        GaussianClassifier(priors=priors).fit(X, y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model",
    [
        RBFNetwork(9),
        RBFNetwork(9, ridge=0),
        RBFNetwork(9, readout="logistic", refine=2),
        RBFRegressor(9),
        GaussianClassifier(),
        make_pipeline(StandardScaler(), RBFRegressor(9, ridge=0)),
    ],
)
def test_asking_scikit_learn_for_data_frames_changes_nothing(model):
    frame = load_iris(as_frame=True).data
    expected = model.fit(frame, y).predict(frame)
    with config_context(transform_output="pandas"):
        np.testing.assert_allclose(model.fit(frame, y).predict(frame), expected, atol=1e-7)


@pytest.mark.parametrize("class_weight", ["balanced", {"c": 9}, {"a": 0, "b": 2, "c": 0.5}])
@pytest.mark.parametrize("ridge", [0, 0.5])
@pytest.mark.parametrize("block", [100, 4_000_000])
def test_class_weights_are_scikit_learns_sample_weights(class_weight, ridge, block, monkeypatch):
    monkeypatch.setattr("rbflab._numerics.limits.BLOCK_FLOATS", block)
    table, names = X[:115], np.array(list("abc"))[y[:115]]
    net = RBFNetwork(6, width=1, ridge=ridge, standardize=False, class_weight=class_weight, warn=False)
    H = net.fit(table, names).layer_.transform(table)
    theirs = Ridge(ridge, solver="svd").fit(H, np.eye(3)[y[:115]], compute_sample_weight(class_weight, names))
    np.testing.assert_allclose(net.decision_function(table), theirs.predict(H), atol=1e-4)


def test_class_weights_in_the_logistic_readout_are_scikit_learns():
    net = RBFNetwork(9, readout="logistic", ridge=0.5, class_weight={2: 5}).fit(X, y)
    H = net.layer_.transform(X)
    theirs = LogisticRegression(C=2, tol=1e-10, max_iter=1000, class_weight={2: 5}).fit(H, y)
    np.testing.assert_allclose(net.predict_proba(X), theirs.predict_proba(H), atol=2e-3)


@pytest.mark.parametrize(
    "settings", [{}, {"k": 4, "refine": 20}, {"k": 4, "refine": 20, "readout": "logistic"}]
)
def test_balanced_weights_find_a_rare_class(settings):
    rare = np.arange(1600) % 20 == 0
    table = np.random.default_rng(0).normal(size=(1600, 2)) + rare[:, None]
    plain, balanced = (
        RBFNetwork(**settings, class_weight=w).fit(table[:800], rare[:800]) for w in [None, "balanced"]
    )
    assert plain.predict(table[800:])[rare[800:]].mean() < 0.3
    assert balanced.predict(table[800:])[rare[800:]].mean() > 0.55


@pytest.mark.parametrize("Model", [RBFNetwork, RBFRegressor, GaussianClassifier])
def test_a_sparse_table_teaches_the_same_as_a_dense_one_or_is_refused_with_its_size(Model, peak_bytes):
    with pytest.raises(ValueError, match="80.0 GB.*max_categories"):
        Model().fit(sparse.eye(100_000, format="csr"), np.arange(100_000) % 2)
    assert peak_bytes() < 10e6
    tracemalloc.stop()
    towns = np.arange(60)[:, None] % 12
    thin, dense = (
        make_pipeline(OneHotEncoder(sparse_output=s), Model()).fit(towns, towns[:, 0] % 3)
        for s in [True, False]
    )
    assert sparse.issparse(thin[0].transform(towns))
    np.testing.assert_allclose(thin.predict(towns), dense.predict(towns), atol=1e-9)
