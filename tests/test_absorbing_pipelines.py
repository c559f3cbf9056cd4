"""Pipelines as people build them, judged by scikit-learn's own predictions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.compose import (
    ColumnTransformer,
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.decomposition import PCA, KernelPCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)

from rbflab import GaussianClassifier, GaussianLayer, RBFNetwork, RBFRegressor, absorb, check_equivalence

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::sklearn.exceptions.ConvergenceWarning")

SCALERS = [StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler]


def flats(rng, n=60, spread=1):
    """Four measurements, of which one has gaps, and two categories."""
    return pd.DataFrame(
        {
            "area": rng.normal(80, 20 * spread, n),
            "town": rng.permutation(np.resize(list("abcdefghijkl"), n)),
            "year": rng.integers(1990 - 9 * spread, 1990 + 9 * spread, n),
            "noise": np.where(np.arange(n) % 7 == 3, np.nan, rng.normal(-0.02, 0.01 * spread, n)),
            "floor": rng.permutation(np.arange(n) % 3),
            "tax": rng.normal(4000, 800 * spread, n),
        },
        index=rng.permutation(n) + 100,
    )


TABLE, NEW = flats(np.random.default_rng(0)), flats(np.random.default_rng(1), spread=3)
PRICE = (3 * TABLE.area + 0.01 * TABLE.tax + 20 * TABLE.floor).to_numpy()


def assert_absorbs(model, rows):
    before = pickle.dumps(model)
    absorbed = absorb(model)
    assert pickle.dumps(model) == before
    stored = pickle.dumps(absorbed)
    assert not [kind for kind in SCALERS if kind.__name__.encode() in stored]  # fitted or not, however deep
    for method in ("predict", "decision_function", "predict_proba"):
        if hasattr(model, method):
            expected, found = getattr(model, method)(rows), getattr(pickle.loads(stored), method)(rows)
            np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7)
    assert check_equivalence(model, absorbed, rows).verdict == "equal"
    return absorbed


def pick(rng, *options):
    return options[rng.integers(len(options))]


def random_scaler(rng):
    one, other = pick(rng, *SCALERS)(), pick(rng, StandardScaler(with_mean=False), MinMaxScaler((-3, 2)))
    return pick(rng, one, one, other, make_pipeline(one, "passthrough", other))


def random_selection(rng, names, by_name):
    """One of the ways to tell a ColumnTransformer these columns."""
    indices = [TABLE.columns.get_loc(name) for name in names]
    ways = [indices, np.array(indices, int) - TABLE.shape[1], TABLE.columns.isin(names)]
    if len(names) == 1:
        ways += [slice(indices[0], indices[0] + 1)] + [slice(names[0], names[0])] * by_name
    if by_name:
        ways += [list(names), make_column_selector(f"^(?:{'|'.join(names)})$")]
    return pick(rng, *ways)


def random_branch(rng, count):
    nested = make_column_transformer((random_scaler(rng), [count - 1]), remainder="passthrough")
    curved = make_pipeline(PolynomialFeatures(include_bias=False), StandardScaler())
    projected = make_pipeline(random_scaler(rng), PCA(1))
    return pick(rng, random_scaler(rng), projected, nested, curved, "passthrough", "drop")


def random_columns(rng, by_name, dense):
    measured = rng.permutation(["area", "year", "tax"]).tolist()
    cut = rng.integers(1, 3)
    one_hot = OneHotEncoder(sparse_output=not dense)
    branches = [
        (random_branch(rng, cut), measured[:cut]),
        (random_scaler(rng), pick(rng, [], measured[:1], measured[cut:])),  # none, a repeat, or the rest
        (make_pipeline(SimpleImputer(add_indicator=pick(rng, True, False)), random_scaler(rng)), ["noise"]),
        (pick(rng, one_hot, make_pipeline(one_hot, MaxAbsScaler()), OrdinalEncoder()), ["town", "floor"]),
    ]
    named = [
        (f"b{i}", branches[i][0], random_selection(rng, branches[i][1], by_name)) for i in rng.permutation(4)
    ]
    return ColumnTransformer(
        named,
        remainder=pick(rng, "drop", "passthrough", random_scaler(rng)),
        sparse_threshold=pick(rng, 0, 0.3, 1),
        transformer_weights=pick(rng, None, {"b1": -2, "b2": 0.5, "b3": 3, "remainder": 0.1}, {"b2": 0}),
    )


def random_model(rng, by_name):
    small = {"hidden_layer_sizes": (4, 3), "max_iter": 2, "random_state": 0}
    theirs = [
        [Ridge()],
        [LogisticRegression(max_iter=5)],
        [MLPRegressor(**small)],
        [MLPClassifier(**small)],
    ]
    ours = [
        [RBFNetwork(4, ridge=0.1, warn=False, n_components=pick(rng, None, 2))],
        [RBFRegressor(4, width=1, ridge=0.1, warn=False)],
        [GaussianClassifier(reg=0.1)],
        [GaussianLayer(4), StandardScaler(), Ridge()],
    ]
    dense = pick(rng, True, False)
    last = pick(rng, *theirs, *ours)
    selected = [MaxAbsScaler(), SelectKBest(f_regression, k=3)]
    front = [random_columns(rng, by_name, dense), *pick(rng, [], [], [MaxAbsScaler()], selected)]
    model = pick(
        rng, make_pipeline(*front, *last), make_pipeline(make_pipeline(*front), make_pipeline(*last))
    )
    if dense and by_name and pick(rng, True, False):
        model.set_output(transform="pandas")
    if is_classifier(model):
        return model, np.digitize(PRICE, pick(rng, [300], [280, 330]))
    return pick(rng, model, TransformedTargetRegressor(model, transformer=StandardScaler())), PRICE


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 70))]
)
def test_a_random_pipeline_is_absorbed_exactly(seed):
    rng = np.random.default_rng(seed)
    form = pick(rng, "frame", "frame", "objects", "floats")
    tables = [TABLE, NEW]
    if form == "floats":
        tables = [table.assign(town=table.town.map(ord)).to_numpy(float) for table in tables]
    if form == "objects":
        tables = [table.to_numpy() for table in tables]
    model, target = random_model(rng, by_name=form == "frame")
    assert_absorbs(model.fit(tables[0], target), tables[1])


def usual(last, **one_hot):
    measured = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer(
        (OneHotEncoder(**one_hot), ["town"]), (measured, ["tax", "noise", "area"]), remainder="passthrough"
    )
    return make_pipeline(columns, last)


def test_a_case_worked_by_hand():
    """The second column has mu = 10 and sigma = 4, and the target is 2 x + 1 + 5 (first column)."""
    X = np.array([[0, 6], [1, 6], [0, 14], [1, 14]])
    columns = make_column_transformer((StandardScaler(), [1]), remainder="passthrough")
    raw = absorb(make_pipeline(columns, Ridge(1e-12)).fit(X, [-1, 4, 3, 8]))
    assert raw[0].transform(X).tolist() == X[:, ::-1].tolist()
    assert [*raw[-1].coef_, raw[-1].intercept_] == pytest.approx([0.5, 5, -4])


def test_columns_are_found_by_name_and_the_result_can_be_fitted_again():
    raw = assert_absorbs(usual(Ridge()).fit(TABLE, PRICE), NEW[NEW.columns[::-1]])
    assert clone(raw).fit(TABLE, PRICE).score(TABLE, PRICE) > 0.9
    with pytest.raises(ValueError, match="missing.*tax"):
        raw.predict(NEW.drop(columns="tax"))


def test_the_result_shares_nothing_with_the_original():
    model = usual(Ridge()).fit(TABLE, PRICE)
    before = model.predict(NEW)
    absorb(model)[0].named_transformers_["pipeline"][0].statistics_ += 1
    np.testing.assert_array_equal(model.predict(NEW), before)


@pytest.mark.parametrize("last", [Ridge(), RBFRegressor(6, width=1, ridge=0.1)], ids=["linear", "kernels"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_fault_in_the_front_or_in_the_weights_is_different(last, dtype):
    table = TABLE.drop(columns="year").astype(dict.fromkeys(["area", "noise", "tax"], dtype))
    model = usual(last, sparse_output=False).fit(table, PRICE)
    right, wrong_fill, wrong_weight = (absorb(model) for _ in range(3))
    wrong_fill[0].named_transformers_["pipeline"][0].statistics_ *= 1.001
    weights = wrong_weight[-1].coef_ if isinstance(last, Ridge) else wrong_weight[-1].W_
    weights[0] *= 1.001
    found = [check_equivalence(model, other, table).verdict for other in (right, wrong_fill, wrong_weight)]
    assert found == ["equal", "different", "different"]


@pytest.mark.parametrize("last", [Ridge(), RBFRegressor(6, width=1, ridge=0.1)], ids=["linear", "kernels"])
def test_a_scaler_that_is_handed_float32_is_not_different(last):
    coded = make_pipeline(OneHotEncoder(dtype=np.float32, sparse_output=False), StandardScaler())
    columns = make_column_transformer((coded, ["town"]), (MinMaxScaler(), ["area"]))
    model = make_pipeline(columns, last).fit(TABLE, PRICE)
    assert check_equivalence(model, absorb(model), NEW).verdict == "equal"


@pytest.mark.parametrize("how", ["set_output", "config"])
def test_a_second_column_transformer_picks_from_the_first(how):
    first = make_column_transformer(
        (StandardScaler(), ["tax", "area"]), remainder="passthrough", verbose_feature_names_out=False
    )
    second = make_column_transformer(
        (OneHotEncoder(sparse_output=False), ["town"]), (MinMaxScaler(), ["area"]), ("passthrough", ["tax"])
    )
    model = make_pipeline(first, second, Ridge())
    with config_context(transform_output="pandas" if how == "config" else "default"):
        model = model if how == "config" else model.set_output(transform="pandas")
        assert_absorbs(model.fit(TABLE, PRICE), NEW)


def test_steps_before_a_plain_scaler_stay_and_the_order_of_columns_is_still_checked():
    names = ["area", "tax", "year"]
    for steps in [SimpleImputer(), StandardScaler()], [StandardScaler(), SelectKBest(f_regression, k=2)]:
        raw = assert_absorbs(make_pipeline(*steps, Ridge()).fit(TABLE[names], PRICE), NEW[names])
        with pytest.raises(ValueError, match="same order"):
            raw.predict(NEW[names[::-1]])


def test_steps_from_two_pipelines_may_share_a_name():
    inner = make_pipeline(FunctionTransformer(np.sqrt), MinMaxScaler(), Ridge())
    model = make_pipeline(FunctionTransformer(np.abs), inner).fit(TABLE[["tax"]], PRICE)
    assert len(assert_absorbs(model, NEW[["tax"]]).named_steps) == 3


def test_inputs_that_are_not_a_table_of_numbers():
    texts, as_text = (
        [f"{town * 2} f{floor}" for town, floor in TABLE[["town", "floor"]].values],
        ["area", "town"],
    )
    assert_absorbs(make_pipeline(CountVectorizer(), MaxAbsScaler(), Ridge()).fit(texts, PRICE), texts)
    thin = sparse.coo_matrix(TABLE[["floor", "tax"]].to_numpy())
    assert_absorbs(make_pipeline(MaxAbsScaler(), Ridge()).fit(thin, PRICE), thin)
    model = make_pipeline(make_column_transformer((RobustScaler(), [0]), (OrdinalEncoder(), [1])), Ridge())
    assert_absorbs(model.fit(TABLE[as_text].to_numpy(str), PRICE), NEW[as_text].to_numpy(str))
    assert_absorbs(model.fit(TABLE[as_text].values.tolist(), PRICE), NEW[as_text].values.tolist())


@pytest.mark.parametrize(
    ("branch", "message"),
    [
        (MinMaxScaler(clip=True), "'mine'.*clip=False"),
        (
            make_pipeline(StandardScaler(), PolynomialFeatures()),
            "'polynomialfeatures'.*Scale after this step",
        ),
        (make_pipeline(StandardScaler(), SimpleImputer()), "'simpleimputer'.*between a scaler and the model"),
        (
            make_pipeline(make_column_transformer((StandardScaler(), [0])), KernelPCA()),
            "'kernelpca'.*between a scaler",
        ),
        (make_union(StandardScaler(), PCA()), "'mine'.*FeatureUnion.*holds a scaler"),
        (type("Squasher", (StandardScaler,), {})(), "'mine'.*Squasher.*not a StandardScaler"),
    ],
)
def test_a_scaler_that_cannot_come_out_is_refused_with_the_cause(branch, message):
    model = make_pipeline(ColumnTransformer([("mine", branch, ["area", "tax"])]), Ridge()).fit(TABLE, PRICE)
    with pytest.raises(ValueError, match=message):
        absorb(model)
