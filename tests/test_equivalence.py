"""The verdict must be honest both ways: right is never "different", and wrong always is."""

import pickle
import tracemalloc
from copy import deepcopy
from itertools import pairwise

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from rbflab import GaussianLayer, load_mnist
from rbflab.absorption import absorb
from rbflab.absorption.equivalence import check_equivalence
from rbflab.mlp import MLP, Layer, Scaling
from rbflab.network import GaussianClassifier, RBFNetwork, RBFRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

KINDS = ["ours", "ridge", "regressor", "logistic", "classifier", "rbf", "gaussian", "layer", "rbf regressor"]


def random_case(kind, seed, wild, dtype=np.float64):
    """Return a fitted model and raw rows. Wild data has scales of 1e-6 to 1e6 and a constant column."""
    rng = np.random.default_rng(seed)
    d, hidden = rng.integers(1, 6), tuple(rng.integers(2, 5, size=rng.integers(3)))

    def raw(columns):
        sigma = 10 ** rng.uniform(*((-6, 6) if wild else (-2, 3)), columns)
        offset = 10 ** rng.uniform(-1, 6 if wild else 2, columns) * rng.choice([-1, 1], columns)
        return sigma * (offset + rng.normal(size=(60, columns)))

    X, Y, labels = raw(d), raw(2), np.arange(60) % rng.integers(2, 5)
    if wild:
        X = np.column_stack([X, np.full(60, 10 ** rng.uniform(-6, 6))])
    X = X.astype(dtype)
    scaler = [StandardScaler, MinMaxScaler, RobustScaler, MaxAbsScaler][seed % (4 if wild else 3)]
    if kind == "ours":
        sizes = [X.shape[1], *hidden, 2]
        layers = [
            Layer(
                rng.normal(size=(n, m)),
                rng.normal(size=n),
                "tanh" if i < len(hidden) else ["identity", "tanh"],
            )
            for i, (m, n) in enumerate(pairwise(sizes))
        ]
        return MLP(layers, Scaling.of(X), Scaling.of(np.column_stack([Y[:, 0], labels > 0]))).astype(dtype), X
    settings = {"hidden_layer_sizes": hidden, "activation": "tanh", "max_iter": 2, "random_state": 0}
    regressors = {
        "ridge": Ridge(),
        "regressor": MLPRegressor(**settings),
        "rbf regressor": RBFRegressor(5, ridge=0.01, standardize=False),
    }
    if kind in regressors:
        inner = make_pipeline(scaler(), regressors[kind])
        return TransformedTargetRegressor(inner, transformer=scaler()).fit(X, Y), X
    if kind == "layer":
        return make_pipeline(scaler(), GaussianLayer(4), StandardScaler(), Ridge()).fit(X, Y), X
    last = {
        "logistic": LogisticRegression(),
        "classifier": MLPClassifier(**settings),
        "gaussian": GaussianClassifier("rule", priors=None),
        "rbf": RBFNetwork(
            k=5,
            shape=str(rng.choice(["full", "diagonal", "spherical"])),
            output=str(rng.choice(["bump", "normalized", "density", "log_density"])),
            n_components=[None, 1][rng.integers(2)],
            standardize=False,
            ridge=1e-5,
            warn=False,
        ),
    }[kind]
    return make_pipeline(scaler(), last).fit(X, labels), X


def weights_of(model):
    if isinstance(model, MLP):
        return [array for layer in model.layers for array in (layer.w, layer.b)]
    if hasattr(model, "steps"):
        return [model[0].kernels_.centers, *weights_of(model[1])]
    if hasattr(model, "layer_"):
        return [model.layer_.kernels_.centers, *([model.W_, model.w0_] if hasattr(model, "W_") else [])]
    return model.coefs_ + model.intercepts_ if hasattr(model, "coefs_") else [model.coef_, model.intercept_]


@pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("kind", KINDS)
def test_a_right_absorption_is_never_different(kind, dtype):
    for seed in range(8):
        model, X = random_case(kind, seed, wild=True, dtype=dtype)
        raw = absorb(model).astype(dtype) if kind == "ours" else absorb(model)
        for rows in (X, X[:1], 3 * X):
            assert check_equivalence(model, raw, rows).verdict != "different", seed


@pytest.mark.parametrize("kind", KINDS)
def test_on_ordinary_data_right_is_equal(kind):
    for seed in range(8):
        model, X = random_case(kind, seed, wild=False)
        assert check_equivalence(model, absorb(model), X).ok


FAULTS = {
    "the largest weight off by 1%": lambda a: np.where(np.abs(a) == np.abs(a).max(), 1.01 * a, a),
    "the lowest weight's sign": lambda a: np.where(a == a.min(), -a, a),
    "reversed": np.flip,
    "doubled": lambda a: 2 * a,
}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_fault_is_different_in_both_precisions(kind, dtype):
    planted = 0
    for seed in range(4):
        model, X = random_case(kind, seed, wild=False, dtype=dtype)
        raw = absorb(model).astype(dtype) if kind == "ours" else absorb(model)
        for array in weights_of(raw):
            right = array.copy()
            for name, plant in FAULTS.items():
                array[:] = plant(right)
                if not np.array_equal(array, right):
                    assert check_equivalence(model, raw, X).verdict == "different", (seed, name)
                    planted += 1
                array[:] = right
    assert planted >= 20


@pytest.mark.parametrize("kind", KINDS)
def test_in_float64_a_thousandth_in_any_weight_is_different(kind):
    model, X = random_case(kind, 1, wild=False)
    raw = absorb(model)
    for array in weights_of(raw):
        for index in zip(*np.nonzero(array), strict=True):
            right = array[index]
            array[index] *= 1.001
            assert check_equivalence(model, raw, X).verdict == "different", index
            array[index] = right


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_float32_digits_do_not_excuse_reversed_classes(dtype):
    digits = load_mnist(300, n_test=0)
    model = make_pipeline(StandardScaler(), RBFNetwork(50, n_components=50, ridge=1e-5)).fit(
        digits.X_train, digits.y_train
    )
    raw, X = absorb(model), digits.X_train.astype(dtype)
    assert check_equivalence(model, raw, X).verdict == "equal"
    raw.W_, raw.w0_ = raw.W_[:, ::-1], raw.w0_[::-1]
    found = {name: signal.verdict for name, signal in check_equivalence(model, raw, X).signals.items()}
    assert found == {"H": "equal", "scores": "different", "labels": "different"}


def test_depth_and_width_in_float32_do_not_excuse_a_wrong_last_bias():
    rng, sizes = np.random.default_rng(0), [784, 100, 100, 100, 100, 1]
    layers = [Layer(rng.normal(0, m**-0.5, (n, m)), np.zeros(n)) for m, n in pairwise(sizes)]
    X = rng.normal(3, 1, (50, 784))
    net = MLP(layers, Scaling.of(X)).astype(np.float32)
    raw = absorb(net).astype(np.float32)
    assert check_equivalence(net, raw, X).ok
    raw.layers[-1].b += 1e-3
    assert check_equivalence(net, raw, X).verdict == "different"


def test_absorbing_by_hand_in_float32_is_not_different():
    rng = np.random.default_rng(0)
    X = rng.normal(1000, 1, (50, 784)).astype(np.float32)
    net = MLP([Layer(rng.uniform(0, 0.1, (9, 784)), np.zeros(9))], Scaling.of(X)).astype(np.float32)
    W = net.layers[0].w / net.input_scaling.sigma
    B = -np.cumsum(W * net.input_scaling.mu, axis=1)[:, -1]  # the least careful way to add
    assert check_equivalence(net, MLP([Layer(W, B)]), X).verdict == "precision lost"


def test_many_rows_are_checked_in_blocks_down_to_the_last():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 2)) * [1, 0]
    X[-1, 1] = 1  # the only row that uses the second weights
    layers = [
        Layer(rng.normal(size=(150, 2)), np.zeros(150), "relu"),
        Layer(np.ones((1, 150)), [0], "identity"),
    ]
    net = MLP(layers, Scaling([1, 0], [2, 2]))
    raw = absorb(net)
    raw.layers[0].w[0, 1] += 0.25
    tracemalloc.start()
    report = check_equivalence(net, raw, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.signals["u1"] == ("different", pytest.approx(0.25))
    assert peak < 2 * 8 * len(X) * 150  # less than one model's u and z


@pytest.mark.parametrize(
    ("X", "message"), [([1.0, 2.0], "2D"), (np.empty((0, 1)), "0 sample"), ([[1], [np.nan]], "NaN")]
)
def test_rows_that_cannot_be_judged_are_refused(X, message):
    net, _ = one_unit(5)
    with pytest.raises(ValueError, match=message):
        check_equivalence(net, absorb(net), X)


def test_needle_thin_kernels_are_not_different():
    for seed in range(20):
        X = np.random.default_rng(seed).normal(size=(12, 4))
        network = RBFNetwork(k=12, reg=1e-9, width=1, ridge=1e-5)
        model = make_pipeline(MinMaxScaler(), network).fit(X, np.arange(12) % 2)
        assert check_equivalence(model, absorb(model), X).verdict != "different", seed


def one_unit(mu):
    net = MLP([Layer([[0.7]], [0.1]), Layer([[2]], [0.3], "identity")], Scaling([mu], [1.3]))
    return net, mu + np.linspace(-2, 2, 50)[:, None]


@pytest.mark.parametrize(
    ("mu", "dtype", "verdict"),
    [
        (1, np.float32, "equal"),
        (1e6, np.float64, "equal"),
        (1e6, np.float32, "precision lost"),
        (1e14, np.float64, "precision lost"),
    ],
)
def test_precision_goes_with_the_dtype_and_the_mean(mu, dtype, verdict):
    net, X = one_unit(mu)
    report = check_equivalence(net, absorb(net).astype(dtype), X)
    assert (report.verdict, report.ok, bool(report)) == (verdict, verdict == "equal", verdict == "equal")


def test_round_off_is_no_excuse_for_a_wrong_bias():
    net, X = one_unit(1e6)
    raw = absorb(net)
    raw.layers[0].b[:] = 0.1 - 1e6 / 1.3  # the formula that drops w
    assert check_equivalence(net, raw.astype(np.float32), X).verdict == "different"


def test_a_large_output_mean_does_not_hide_lost_precision():
    net, X = one_unit(0)
    net.output_scaling = Scaling([1e6], [1])
    assert check_equivalence(net, absorb(net).astype(np.float32), X).verdict == "precision lost"


@pytest.mark.parametrize("rows", [slice(None), slice(2), slice(1)], ids=["all", "two", "one"])
@pytest.mark.parametrize("error", [0, 80])
@pytest.mark.parametrize("target_scaler", [None, MaxAbsScaler(), StandardScaler(with_std=False)], ids=str)
def test_a_gap_must_be_small_beside_how_much_the_output_varies(target_scaler, error, rows):
    seconds = 1.7e9 + np.arange(600.0)[:, None]
    hertz = 1e7 + 0.1 * np.arange(600)
    model = make_pipeline(StandardScaler(), LinearRegression())
    model = TransformedTargetRegressor(model, transformer=target_scaler).fit(seconds, hertz)
    raw = absorb(model)
    assert check_equivalence(model, raw, seconds[rows]).ok
    raw.coef_, raw.intercept_ = raw.coef_.astype("f4"), np.float32(raw.intercept_ + error)
    assert not check_equivalence(model, raw, seconds[rows]).ok


def test_the_range_is_that_of_all_the_blocks(monkeypatch):
    net, X = one_unit(1)
    X = np.repeat(X, 2, axis=0) + np.tile([[0], [1e-7]], (50, 1))
    monkeypatch.setattr("rbflab._numerics.limits.BLOCK_FLOATS", 20)  # two rows each, which hardly differ
    assert check_equivalence(net, absorb(net).astype(np.float32), X).ok


@pytest.mark.parametrize("last", [LinearRegression(), RBFRegressor(5, warn=False)], ids=str)
def test_an_output_that_never_varies_can_still_be_equal(last):
    X = np.random.default_rng(0).normal(100, 3, (30, 3))
    model = make_pipeline(StandardScaler(), last).fit(X, np.full(30, 0.1))
    assert check_equivalence(model, absorb(model), X).ok


def test_one_row_in_float32_can_still_be_equal():
    net, X = one_unit(1)
    assert check_equivalence(net, absorb(net).astype(np.float32), X[:1]).ok


def test_the_report_says_where_the_gap_starts_and_how_large_it_is():
    net, X = one_unit(5)
    raw = absorb(net)
    raw.layers[1].b += 0.25
    report = check_equivalence(net, raw, X)
    assert report.max_error == pytest.approx(0.25)
    assert repr(report).splitlines() == [
        "different: there is a gap that round-off cannot explain",
        "  u1      equal           largest gap under 1e-09",
        "  z1      equal           largest gap under 1e-09",
        "  Y       different       largest gap 0.25",
    ]


def test_a_decision_that_flips_on_a_tie_is_lost_precision_and_a_missing_step_is_different():
    net = MLP([Layer([[1]], [0])], Scaling([0.5], [1]), Scaling([0.5], [0.5]))
    raw = absorb(net)
    raw.layers[0].b -= 2e-16
    assert check_equivalence(net, raw, [[0.5], [3]]).verdict == "precision lost"
    raw.layers[0].activation = ["tanh"]
    assert check_equivalence(net, raw, [[-3], [3]]).verdict == "different"


def test_scores_count_as_well_as_labels():
    model, X = random_case("logistic", 0, wild=False)
    louder, renamed = absorb(model), absorb(model)
    louder.coef_, louder.intercept_ = 2 * louder.coef_, 2 * louder.intercept_
    renamed.classes_ = renamed.classes_[::-1]
    for wrong, verdicts in [(louder, ["different", "equal"]), (renamed, ["equal", "different"])]:
        assert [signal.verdict for signal in check_equivalence(model, wrong, X).signals.values()] == verdicts


def test_another_shape_a_refit_and_a_nan_are_different():
    net, X = one_unit(5)
    broken = absorb(net)
    broken.layers[0].w[:] = np.nan
    assert check_equivalence(net, broken, X).verdict == "different"
    assert check_equivalence(net, MLP([Layer([[1]], [0])]), X).verdict == "different"
    model, X = random_case("rbf", 0, wild=False)
    assert check_equivalence(model, deepcopy(model[-1]).fit(X, model.predict(X)), X).verdict == "different"


def test_a_report_pickled_under_its_older_path_opens():
    net, X = one_unit(5)
    stored = pickle.dumps(check_equivalence(net, absorb(net), X), protocol=2)
    assert pickle.loads(stored.replace(b"rbflab.absorption.equivalence", b"rbflab.equivalence")).ok
