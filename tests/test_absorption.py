import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn import linear_model as lm
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA, IncrementalPCA, KernelPCA, TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, PowerTransformer, RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC

from rbflab import absorption
from rbflab.absorption import absorb, absorb_binary_input, absorb_binary_output, absorb_input, absorb_output
from rbflab.absorption.equivalence import check_equivalence
from rbflab.layer import GaussianLayer
from rbflab.mlp import MLP, Layer, Scaling
from rbflab.network import GaussianClassifier, RBFNetwork, RBFRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(90, 3))
X = np.column_stack([NOISE * [0.01, 5, 800] + [1, -40, 4000], NOISE[:, 0] > 0, np.full(90, 0.1)])
FAR = X + RNG.normal(size=X.shape) * [0.05, 25, 4000, 1, 1]  # well outside the training range
Y = np.column_stack([500 + 30 * NOISE[:, 0] * NOISE[:, 1], 0.01 * NOISE[:, 2] + 2])
LABELS = np.array(["gato", "cão", "pato"])[NOISE.argmax(axis=1)]

SCALERS = [
    *([StandardScaler(with_mean=a, with_std=b)] for a in (True, False) for b in (True, False)),
    *([RobustScaler(with_centering=a, with_scaling=b)] for a in (True, False) for b in (True, False)),
    [RobustScaler(unit_variance=True, quantile_range=(10, 90))],
    [MinMaxScaler(feature_range=(-3, 2))],
    [MaxAbsScaler()],
    [StandardScaler(copy=False)],
    [MinMaxScaler(), "passthrough", make_pipeline(RobustScaler(), MaxAbsScaler())],
]


def assert_absorbs(model, rows=FAR):
    """Judge by the models' own methods, so that a fault in check_equivalence cannot hide one in absorb."""
    before = pickle.dumps(model)
    absorbed = absorb(model)
    assert pickle.dumps(model) == before
    assert not isinstance(absorbed, TransformedTargetRegressor)
    if isinstance(absorbed, Pipeline):
        assert len(absorbed) == 2 and isinstance(absorbed[0], GaussianLayer)
    for method in ("predict", "decision_function", "predict_proba"):
        if hasattr(model, method):
            expected, found = getattr(model, method)(rows.copy()), getattr(absorbed, method)(rows)
            assert found.shape == expected.shape
            if expected.dtype.kind == "f":
                np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-8)
            else:
                np.testing.assert_array_equal(found, expected)
    assert check_equivalence(model, absorbed, rows).verdict == "equal"
    return absorbed


def test_the_four_rules_on_a_case_worked_by_hand():
    w, b, mu, sigma = np.array([[2.0]]), np.array([1.0]), np.array([10.0]), np.array([4.0])
    assert [a.item() for a in absorb_input(w, b, mu, sigma)] == [0.5, -4]
    assert [a.item() for a in absorb_binary_input(w, b)] == [4, -1]
    assert [a.item() for a in absorb_output(w, b, mu, sigma)] == [8, 14]
    u, Y = absorb_binary_output(w, b).forward(np.array([[-1], [-0.5], [3]]))
    assert (u.ravel().tolist(), Y.ravel().tolist()) == ([-1, 0, 7], [0, 1, 1])


def test_none_means_no_bias_in_all_four_rules():
    w = np.float32([[2, 0], [1, -3], [4, 4]])
    for rule, scaling in [(absorb_input, (10, 4)), (absorb_binary_input, ()), (absorb_output, (10, 4))]:
        np.testing.assert_equal(rule(w, None, *scaling), rule(w, np.zeros(3), *scaling))
    assert absorb_input(w, None, 10, 4)[1].tolist() == [-5, 5, -20]
    assert absorb_binary_output(w, None).forward(np.array([[1, 1]]))[1].tolist() == [[1, 0, 1]]


def test_one_mean_and_one_spread_serve_every_column():
    w, b = [[2, 4, 6], [0, 2, 0]], [1, 0]
    assert [a.tolist() for a in absorb_input(w, b, 10, 2)] == [[[1, 2, 3], [0, 1, 0]], [-59, -10]]
    assert [a.tolist() for a in absorb_output(w, b, 10, 2)] == [[[4, 8, 12], [0, 4, 0]], [12, 10]]


def test_one_unit_may_be_a_vector_and_a_number():
    W, B = absorb_input(np.array([2.0, 3.0]), 1.0, np.array([10.0, 1.0]), np.array([4.0, 3.0]))
    assert (W.tolist(), B) == ([0.5, 1], -5)


@pytest.mark.parametrize(
    ("rule", "w", "b", "scaling"),
    [
        (absorb_input, (3, 1), 1, 3),
        (absorb_input, (1, 3), 3, 1),
        (absorb_input, (3, 4), 4, 3),
        (absorb_input, (3, 1), 1, ()),
        (absorb_input, (2, 3), 2, (3, 1)),
        (absorb_input, (2, 3), (2, 1), 3),
        (absorb_output, (3, 1), 1, 1),
        (absorb_output, (1, 3), 3, 3),
        (absorb_output, (2, 3), 2, 3),
    ],
)
def test_shapes_that_do_not_fit_are_refused_and_the_transpose_is_named(rule, w, b, scaling):
    with pytest.raises(ValueError, match=r"\(units, inputs\).*transpose.*w\.T"):
        rule(np.ones(w), np.ones(b), np.ones(scaling), np.ones(scaling))


def test_an_input_cannot_have_a_sigma_of_zero():
    with pytest.raises(ValueError, match="sigma = 1"):
        absorb_input(np.ones((1, 2)), np.ones(1), np.ones(2), np.array([1, 0]))


@pytest.mark.parametrize("rule", ["input", "binary_input", "output", "binary_output"])
def test_absorb_uses_what_each_of_the_four_rules_returns(rule, monkeypatch):
    scaling = Scaling([10, 0.5], [4, 0.5])
    net = MLP([Layer([[1, 2], [3, 4]], [0, 1], ["identity", "tanh"])], scaling, scaling)
    right = getattr(absorption, f"absorb_{rule}")
    monkeypatch.setattr(
        absorption.models, f"absorb_{rule}", lambda w, *rest, **named: right(2 * w, *rest, **named)
    )
    assert check_equivalence(net, absorb(net), [[9, 0], [12, 1]]).verdict == "different"


@pytest.mark.parametrize("hidden", [(), (3,), (4, 2)])
def test_one_network_mixes_all_four_cases(hidden):
    net = MLP.train(X, np.column_stack([Y[:, 0], NOISE[:, 1] > 0, Y[:, 1]]), hidden, decay=0.01)
    raw = assert_absorbs(net)
    assert raw.input_scaling is None and raw.output_scaling is None
    assert raw.layers[-1].activation == ["identity", "step", "identity"]
    np.testing.assert_allclose(raw.layers[0].w[:, 3][1], 2 * net.layers[0].w[:, 3][1])
    if hidden:
        np.testing.assert_array_equal(raw.layers[-1].w[1], net.layers[-1].w[1])
        np.testing.assert_allclose(raw.signals(FAR)["u1"], net.signals(FAR)["u1"], atol=1e-10)
    np.testing.assert_array_equal(absorb(raw).predict(FAR), raw.predict(FAR))


@pytest.mark.parametrize("scalers", SCALERS, ids=str)
@pytest.mark.parametrize(
    ("last", "target"),
    [
        (lm.Ridge(), Y),
        (MLPRegressor(hidden_layer_sizes=(4, 3), max_iter=3, random_state=0), Y[:, 0]),
        (MLPClassifier((4,), "tanh", max_iter=3, random_state=0), LABELS),
        (RBFNetwork(k=6), LABELS),
        (GaussianClassifier(), LABELS),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_scaler_and_flag(scalers, last, target):
    assert_absorbs(make_pipeline(*scalers, last).fit(X.copy(), target))


@pytest.mark.parametrize("target", [LABELS, LABELS == "gato"], ids=["three classes", "two classes"])
@pytest.mark.parametrize(
    "last",
    [
        lm.LogisticRegression(),
        lm.LogisticRegression(fit_intercept=False),
        lm.RidgeClassifier(),
        lm.SGDClassifier(random_state=0),
        LinearSVC(),
        SVC(kernel="linear"),
        NuSVC(nu=0.1, kernel="linear", decision_function_shape="ovo"),
        RBFNetwork(6, standardize=True),
        MLPClassifier((4,), "logistic", max_iter=3, random_state=0),
        GaussianClassifier(reg=0.1, priors="data"),
        RBFNetwork(6, refine=5, n_components=2),
        RBFNetwork(6, refine=5, readout="logistic"),
        RBFNetwork(centers=np.eye(5)),
        RBFNetwork(3, sigma=[1, 2, 3]),
        *(
            RBFNetwork(k=6, shape=shape, output=output, n_components=n_components, ridge=1e-5, warn=False)
            for shape in ("full", "diagonal", "spherical")
            for output in ("bump", "normalized", "density", "log_density")
            for n_components in (None, 2)
        ),
    ],
    ids=str,
)
def test_every_classifier(last, target):
    model = make_pipeline(StandardScaler(), last).fit(X, target)
    np.testing.assert_array_equal(assert_absorbs(model).classes_, model.classes_)
    assert_absorbs(model, X)


@pytest.mark.parametrize("target", [Y[:, 0], Y], ids=["one output", "two outputs"])
@pytest.mark.parametrize("transformer", [None, MinMaxScaler(), make_pipeline(RobustScaler(), MinMaxScaler())])
@pytest.mark.parametrize(
    "last",
    [
        lm.LinearRegression(fit_intercept=False),
        lm.Lasso(0.01),
        MLPRegressor(hidden_layer_sizes=(4,), max_iter=3, random_state=0),
        MLPRegressor(hidden_layer_sizes=(), max_iter=3, random_state=0),
        RBFRegressor(6, n_components=2),
        RBFRegressor(6, refine=5, bias=False),
        RBFRegressor(centers="data", sigma=0.3, ridge=0),
    ],
    ids=str,
)
def test_a_scaled_target_inside_or_outside_the_pipeline(last, transformer, target):
    outside = TransformedTargetRegressor(make_pipeline(MinMaxScaler(), last), transformer=transformer)
    inside = make_pipeline(MinMaxScaler(), TransformedTargetRegressor(last, transformer=transformer))
    assert_absorbs(outside.fit(X, target))
    assert_absorbs(inside.fit(X, target))


@pytest.mark.parametrize("n_components", [None, 2])
@pytest.mark.parametrize("between", ["passthrough", StandardScaler()], ids=str)
@pytest.mark.parametrize(
    ("last", "target"),
    [
        (lm.Ridge(), Y),
        (lm.LogisticRegression(), LABELS),
        (TransformedTargetRegressor(lm.Ridge(), transformer=StandardScaler()), Y[:, 0]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_gaussian_layer_before_a_linear_model(last, target, between, n_components):
    layer = GaussianLayer(6, n_components=n_components)
    raw = assert_absorbs(make_pipeline(RobustScaler(), layer, between, last).fit(X, target))
    assert isinstance(raw["gaussianlayer"], GaussianLayer)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.parametrize(
    "steps",
    [[lm.Ridge()], [RBFNetwork(4)], [GaussianClassifier()], [GaussianLayer(4), lm.RidgeClassifier()]],
    ids=str,
)
def test_column_names_carry_over(steps, output):
    table = pd.DataFrame(X, columns=list("abcde"), index=np.linspace(5, 0, len(X)))
    with config_context(transform_output=output):
        model = make_pipeline("passthrough", StandardScaler(), *steps).fit(table, NOISE.argmax(axis=1))
        raw = assert_absorbs(model, table)
        assert raw.feature_names_in_.tolist() == list("abcde")
        with pytest.raises(ValueError, match="same order"):
            raw.predict(table[list("edcba")])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("steps", [[RBFNetwork(4)], [GaussianLayer(4), lm.RidgeClassifier()]], ids=str)
def test_names_that_pandas_output_made_up_do_not_carry_over(steps):
    with config_context(transform_output="pandas"):
        raw = assert_absorbs(make_pipeline(StandardScaler(), *steps).fit(X, LABELS))
    assert not hasattr(raw, "feature_names_in_")


@pytest.mark.parametrize(
    "last",
    [
        lm.PoissonRegressor(),
        lm.TweedieRegressor(power=1.5),
        MLPRegressor(loss="poisson", max_iter=2, random_state=0),
    ],
    ids=str,
)
def test_a_poisson_output_absorbs_its_inputs_but_not_its_target(last):
    assert_absorbs(make_pipeline(StandardScaler(), last).fit(X, Y[:, 1]))
    model = TransformedTargetRegressor(last, transformer=MaxAbsScaler()).fit(NOISE, Y[:, 1])
    with pytest.raises(ValueError, match=r"'regressor'.*Poisson.*not affine"):
        absorb(model)


@pytest.mark.parametrize("after", ["passthrough", MinMaxScaler(), PCA(2)], ids=str)
@pytest.mark.parametrize("last", [lm.Ridge(), RBFRegressor(6, width=1, ridge=0.1)], ids=str)
@pytest.mark.parametrize("step", [PCA(), PCA(3, whiten=True), IncrementalPCA(3), TruncatedSVD(3)], ids=str)
def test_a_scaler_before_a_projection(step, last, after):
    model = make_pipeline(RobustScaler(), MinMaxScaler(), step, after, last).fit(X, Y[:, 0])
    raw = absorb(model)
    np.testing.assert_allclose(raw.predict(1.1 * X), model.predict(1.1 * X), 1e-8)
    assert "Scaler" not in repr(raw.get_params()) and check_equivalence(model, raw, X).ok
    raw[2].components_[0] *= 1.0001
    assert check_equivalence(model, raw, X).verdict == "different"


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("classes", [2, 3, 5, None])
def test_a_linear_svm_keeps_its_answers_and_its_weights_follow_the_rule(classes, form):
    svm = SVC(kernel="linear", C=10) if classes else SVR(kernel="linear")
    model = make_pipeline(StandardScaler(with_mean=form is np.asarray), svm)
    if classes:
        model.fit(form(NOISE * [10, 0.1, 1e3]), np.arange(len(X)) % classes)
    else:
        model = TransformedTargetRegressor(model, transformer=StandardScaler()).fit(form(NOISE), Y[:, 0])
    raw, rows = absorb(model), form(NOISE + 1)
    np.testing.assert_allclose(raw.predict(rows), model.predict(rows))
    assert type(raw) is type(svm) and check_equivalence(model, raw, rows).ok
    if classes and form is np.asarray:
        np.testing.assert_allclose(raw.coef_, svm.coef_ / model[0].scale_, 1e-6)
    raw._intercept_ = raw._intercept_ + 1e-4
    assert check_equivalence(model, raw, rows).verdict == "different"


def test_error_bars_in_scaled_units_do_not_survive():
    raw = assert_absorbs(make_pipeline(StandardScaler(), lm.BayesianRidge()).fit(X, Y[:, 0]))
    with pytest.raises(AttributeError):
        raw.predict(X, return_std=True)


@pytest.mark.filterwarnings("error::UserWarning")
def test_an_mlp_keeps_the_names_of_its_columns():
    table = pd.DataFrame(X, columns=list("abcde"))
    raw = assert_absorbs(MLP.train(table, Y, hidden=()), table)
    with pytest.raises(ValueError, match="order"):
        raw.predict(table[list("edcba")])


def test_a_float32_model_comes_back_in_float64():
    model = make_pipeline(MinMaxScaler(), MLPClassifier((4,), max_iter=3, random_state=0))
    raw = assert_absorbs(model.fit(X.astype(np.float32), LABELS))
    assert model[-1].coefs_[0].dtype == np.float32
    assert {array.dtype.name for array in raw.coefs_ + raw.intercepts_} == {"float64"}


def test_a_sphere_becomes_an_ellipse_about_the_raw_centre():
    model = make_pipeline(StandardScaler(), RBFNetwork(k=3, shape="spherical", n_components=None))
    scaler, scaled = model.fit(X, LABELS)[0], model[1].layer_.kernels_
    raw = absorb(model).layer_.kernels_
    np.testing.assert_allclose(raw.centers, scaler.inverse_transform(scaled.centers))
    np.testing.assert_allclose(raw.covariance(1), scaled.covariance(1)[0, 0] * np.diag(scaler.scale_**2))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Pipeline([("squash", MinMaxScaler(clip=True)), ("fit", lm.Ridge())]), "'squash'.*clip=False"),
        (Pipeline([("squash", MaxAbsScaler(clip=True)), ("fit", lm.Ridge())]), "'squash'.*clip=False"),
        (make_pipeline(StandardScaler(), KernelPCA(2), lm.Ridge()), "'kernelpca'.*not a StandardScaler"),
        (make_pipeline(StandardScaler(), SVR()), "'svr'.*only an MLP"),
        (make_pipeline(StandardScaler(), lm.RANSACRegressor(random_state=0)), "'ransacregressor'"),
        (GridSearchCV(lm.Ridge(), {"alpha": [1, 2]}), "GridSearchCV.*best_estimator_"),
        (make_pipeline(StandardScaler(), RandomizedSearchCV(lm.Ridge(), {}, n_iter=1)), "best_estimator_"),
        (make_pipeline(GaussianLayer(4), GaussianLayer(3), lm.Ridge()), "only one Gaussian layer"),
        (TransformedTargetRegressor(func=np.log, inverse_func=np.exp), "'func'.*affine"),
        (TransformedTargetRegressor(transformer=PowerTransformer()), "'transformer'.*PowerTransformer"),
    ],
)
def test_what_cannot_be_absorbed_is_refused_by_name(model, message):
    with pytest.raises(ValueError, match=message):
        absorb(model.fit(X, Y[:, 1]))


def test_a_curved_output_cannot_absorb_a_scaling():
    with pytest.raises(ValueError, match="identity or tanh"):
        absorb(MLP([Layer([[1]], [0], "relu")], None, Scaling([1], [2])))


@pytest.mark.parametrize(
    "model", [make_pipeline(StandardScaler(), lm.Ridge()), RBFNetwork(), TransformedTargetRegressor()]
)
def test_an_unfitted_model_is_told_to_fit(model):
    with pytest.raises(NotFittedError):
        absorb(model)
