import numpy as np
import pytest
from scipy.stats import norm
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbflab import GaussianLayer, kmeans, principal_axes

X, y = load_iris(return_X_y=True)


@parametrize_with_checks([GaussianLayer()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("bump", np.exp([-4 / 8, -16 / 8])),
        ("density", norm.pdf(2, [0, 10], [2, 4])),
        ("log_density", norm.logpdf(2, [0, 10], [2, 4])),
        ("normalized", (root := norm.pdf(2, [0, 10], [1, 2]) ** (1 / 4)) / root.sum()),
    ],
)
def test_each_output_worked_by_hand(output, expected):
    layer = GaussianLayer(centers="classes", reg=0, width=2, output=output)
    layer.fit([[-1], [1], [8], [12]], ["a", "a", "b", "b"])  # means 0 and 10, deviations 1 and 2
    np.testing.assert_allclose(layer.transform([[2]]), [expected], 1e-6)


def test_normalised_rows_sum_to_one_where_every_bump_underflows():
    assert GaussianLayer(5).fit(X).transform(X + 1e4).max() == 0
    np.testing.assert_allclose(
        GaussianLayer(5, output="normalized").fit(X).transform(X + 1e4).sum(1), 1, 1e-6
    )


def test_centres_come_from_kmeans_or_from_the_classes():
    centers = GaussianLayer(7, random_state=3).fit(X, y).kernels_.centers
    np.testing.assert_allclose(centers, kmeans(X, 7, 3).centers, 1e-6)
    for layer in [GaussianLayer(7, centers="classes"), GaussianLayer(3, centers="per_class")]:
        np.testing.assert_allclose(layer.fit(X, y).kernels_.centers, X.reshape(3, 50, 4).mean(axis=1), 1e-6)


def test_the_default_k_follows_the_data():
    assert GaussianLayer().fit_transform(X[:100]).shape == (100, 40)  # 4 sqrt(N)
    assert GaussianLayer().fit_transform(np.tile(X[:3], (30, 1))).shape == (90, 3)  # the distinct rows
    assert GaussianLayer(centers="per_class").fit_transform(X[:100], np.arange(100) // 2).shape == (100, 50)


def test_the_default_width_makes_a_typical_bump_exp_minus_one():
    assert np.log(GaussianLayer().fit_transform(X)).mean() == pytest.approx(-1, abs=1e-4)


def test_the_default_reg_is_shrink_times_the_median_variance_of_the_columns_that_vary():
    table = [[-1, -2, -9, 0.1, 5], [1, 2, 9, 0.1, 5]]  # variances 1, 4, 81, 0, 0
    one_point = GaussianLayer(2, shrink=0.5).fit(table).kernels_.covariance(0)
    np.testing.assert_allclose(one_point, 2 * np.eye(5), 1e-6)


def test_identical_rows_give_one_kernel():
    np.testing.assert_allclose(GaussianLayer().fit_transform(np.full((5, 2), 0.1)), np.ones((5, 1)))


@pytest.mark.parametrize("offset", [0, 1e7])
def test_principal_axes_agree_with_scikit_learn(offset):
    digits = load_digits().data
    mean, P = principal_axes(digits + offset, 10)
    pca = PCA(10, svd_solver="full").fit(digits)
    np.testing.assert_allclose(mean - offset, pca.mean_, atol=1e-5)
    np.testing.assert_allclose(abs(pca.components_ @ P), np.eye(10), atol=1e-4)  # up to sign


def test_projecting_inside_the_layer_equals_pca_before_it():
    digits, labels = load_digits(return_X_y=True)
    inside = GaussianLayer(centers="classes", shape="full", n_components=8)
    before = make_pipeline(PCA(8, svd_solver="full"), GaussianLayer(centers="classes", shape="full"))
    H = inside.fit(digits[:1000], labels[:1000]).transform(digits[1000:])
    np.testing.assert_allclose(
        H, before.fit(digits[:1000], labels[:1000]).transform(digits[1000:]), atol=1e-4
    )


@pytest.mark.parametrize("n_components", [None, 4, 50])
def test_a_narrow_table_is_not_projected(n_components):
    assert GaussianLayer(n_components=n_components).fit(X).projection_ is None


def test_it_feeds_named_columns_to_any_classifier():
    frame = load_iris(as_frame=True).data
    model = make_pipeline(GaussianLayer(20), LogisticRegression(C=100, max_iter=1000))
    assert model.set_output(transform="pandas").fit(frame, y).score(frame, y) > 0.93
    assert list(model[-1].feature_names_in_) == [f"gaussianlayer{k}" for k in range(20)]


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"centers": "random"}, "Use one of.*per_class"),
        ({"output": "normalised"}, "Use one of.*normalized"),
        ({"shape": "round"}, "Use one of.*spherical"),
        ({"width": 0}, "width.*above 0"),
        ({"width": np.nan}, "width.*above 0"),
        ({"shrink": -1}, "shrink.*above 0"),
        ({"n_components": 0}, "n_components"),
        ({"k": 0}, "whole number"),
        ({"centers": "per_class"}, r"Call fit\(X, y\)"),
        ({"centers": "classes"}, r"Call fit\(X, y\)"),
    ],
)
def test_a_bad_setting_names_the_remedy(settings, remedy):
    with pytest.raises(ValueError, match=remedy):
        GaussianLayer(**settings).fit(X)


def test_transforming_before_fitting_names_the_remedy():
    with pytest.raises(NotFittedError, match="Call 'fit'"):
        GaussianLayer().transform(X)


def test_an_oversize_h_is_refused_with_its_size():
    layer = GaussianLayer(500).fit(np.arange(500.0)[:, None])
    with pytest.raises(ValueError, match=r"4\.0 GB.*fewer rows"):
        layer.transform(np.zeros((1_000_000, 1)))


@pytest.mark.parametrize("shape", ["spherical", "full"])
def test_components_that_hold_only_round_off_change_nothing(shape):
    wide = X @ np.random.default_rng(0).normal(size=(4, 80))  # 80 columns, but only 4 directions
    default, four = (GaussianLayer(shape=shape, n_components=n).fit(wide) for n in [50, 4])
    assert default.reg_ == pytest.approx(four.reg_)


@pytest.mark.parametrize("n_components", [0.95, 2.5])
def test_n_components_must_be_a_count(n_components):
    with pytest.raises(ValueError, match="n_components.*whole number"):
        GaussianLayer(n_components=n_components).fit(X)
