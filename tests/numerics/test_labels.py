"""pandas' labels are matched or refused, and dates are refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from rbflab import MLP, GaussianClassifier, GaussianLayer, RBFNetwork, RBFRegressor, kmeans, load_penguins

IRIS = load_iris(as_frame=True)
X = IRIS.data.iloc[40:]
y = IRIS.target.iloc[40:]  # 10, 50 and 50 of each
NAMES = y.map({0: "c", 1: "a", 2: "b"})
DATES = pd.Series(pd.date_range("2020-01-01", periods=len(y)), index=y.index)


@pytest.mark.parametrize("labels", [y, NAMES, y > 0, NAMES.astype("category"), y + 1.0])
@pytest.mark.parametrize("form", [pd.Series, dict])
@pytest.mark.parametrize("ascending", [True, False])
def test_priors_are_matched_by_label(labels, form, ascending):
    priors = form(labels.value_counts(normalize=True, ascending=ascending))
    fractions = np.unique(labels, return_counts=True)[1] / len(labels)
    np.testing.assert_allclose(np.exp(GaussianClassifier(priors=priors).fit(X, labels).w0_), fractions)


def test_a_series_with_no_labels_is_read_in_order():
    model = GaussianClassifier(priors=pd.Series([0.2, 0.1, 0.7])).fit(X, NAMES)
    np.testing.assert_allclose(np.exp(model.w0_), [0.2, 0.1, 0.7])


@pytest.mark.parametrize("labels", ["abx", "ab", "abb", "abcd", [2, 1, 0]])
def test_priors_with_other_labels_are_refused(labels):
    with pytest.raises(ValueError, match="labels.*classes"):
        GaussianClassifier(priors=pd.Series(1 / len(labels), index=list(labels))).fit(X, NAMES)


@pytest.mark.parametrize("Model", [RBFNetwork, RBFRegressor, GaussianLayer])
def test_centres_and_their_sigmas_are_matched_by_label(Model):
    centers = X.iloc[::30]
    sigma = pd.Series([1.0, 2, 3, 4], index=centers.index)
    model = Model(centers=centers.iloc[:, [2, 0, 3, 1]], sigma=sigma[::-1]).fit(X, y)
    layer = getattr(model, "layer_", model)
    np.testing.assert_array_equal(layer.kernels_.centers, centers)
    np.testing.assert_allclose(layer.sigma_, sigma)
    with pytest.raises(ValueError, match="labels.*columns of X"):
        Model(centers=centers.rename(columns=str.upper)).fit(X, y)


@pytest.mark.parametrize("Model", [RBFNetwork, GaussianLayer])
def test_a_sigma_for_each_class_is_matched_by_label(Model):
    model = Model(centers="classes", sigma=pd.Series({"c": 3, "a": 1, "b": 2})).fit(X, NAMES)
    np.testing.assert_allclose(getattr(model, "layer_", model).sigma_, [1, 2, 3])


@pytest.mark.parametrize(
    "table",
    [
        DATES.dt.as_unit("us").to_frame(),
        DATES.dt.as_unit("ns").to_numpy()[:, None],
        DATES.dt.tz_localize("UTC").to_frame(),
        (DATES - DATES.min()).to_frame(),
        X.assign(day=DATES),
        [[day] for day in DATES.to_numpy()],
    ],
)
def test_dates_and_durations_are_refused(table):
    fitted = RBFNetwork(3).fit(X.to_numpy()[:, :1], y)
    models = [RBFNetwork(), RBFRegressor(), GaussianClassifier(), GaussianLayer()]
    others = [MLP.train, lambda table, _: kmeans(table, 2), fitted.score]
    for call in [model.fit for model in models] + others:
        with pytest.raises(ValueError, match="dates or durations"):
            call(table, y)


def test_dates_are_no_amounts_but_days_are():
    with pytest.raises(ValueError, match="y holds dates"):
        RBFRegressor().fit(X, DATES)
    days = ((DATES - DATES.min()) / np.timedelta64(1, "D")).to_frame()
    assert RBFRegressor(10).fit(days, days).score(days, days) > 0.99


@pytest.mark.parametrize("Model", [RBFNetwork, GaussianClassifier])
def test_a_classifier_that_is_given_amounts_names_the_regressor(Model):
    with pytest.raises(ValueError, match="RBFRegressor"):
        Model().fit(X, X.iloc[:, 0])
    birds = load_penguins("body_mass_g")  # whole numbers, so they could be classes
    with pytest.warns(UserWarning, match="RBFRegressor"):
        Model().fit(birds.X[:50], birds.y[:50])
