import numpy as np
import pytest
from scipy.stats import multivariate_normal

from rbflab import estimate_kernels, load_mnist

SHAPES = {
    "full": lambda S: S,
    "diagonal": lambda S: np.diag(np.diag(S)),
    "spherical": lambda S: np.eye(len(S)) * np.trace(S) / len(S),
}
LAYOUTS = {  # the size of each cluster, and the number of columns
    "many points": ([40, 60], 5),
    "few points": ([3, 5], 12),
    "either side of n = D": ([1, 2, 5, 6, 7], 6),
    "many small kernels": ([1, 2, 3, 4, 9] * 8, 3),
    "one column": ([1, 8], 1),
}
each_shape = pytest.mark.parametrize("shape", SHAPES)
each_layout = pytest.mark.parametrize("layout", LAYOUTS)


def clusters(layout):
    """Return correlated rows, their labels, and other rows to score."""
    sizes, D = LAYOUTS[layout]
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(size=(len(labels), D)) @ rng.normal(size=(D, D)) + rng.normal(size=(len(sizes), D))[labels]
    return X, labels, 2 * rng.normal(size=(20, D))


def covariance(points, shape, reg):
    return SHAPES[shape](np.atleast_2d(np.cov(points.T, bias=True))) + reg * np.eye(points.shape[1])


def scipy_log_density(X, labels, new, shape, reg, width=1.0):
    groups = [X[labels == label] for label in np.unique(labels)]
    return np.column_stack(
        [multivariate_normal(A.mean(0), width**2 * covariance(A, shape, reg)).logpdf(new) for A in groups]
    )


@pytest.mark.parametrize(
    ("shape", "M", "det"), [("full", 8, 4), ("diagonal", 8, 4), ("spherical", 20 / 2.5, 2.5**2)]
)
def test_a_rectangle_worked_by_hand(shape, M, det):
    kernels = estimate_kernels([[0, 0], [2, 0], [0, 4], [2, 4]], [0] * 4, shape)  # variances 1 and 4
    np.testing.assert_allclose(kernels.centers, [[1, 2]])
    np.testing.assert_allclose(kernels.mahalanobis([[1, 2], [3, 6]]), [[0], [M]], atol=1e-12)
    assert np.exp(kernels.log_density([[1, 2]])).item() == pytest.approx(1 / (2 * np.pi * det**0.5))


@each_shape
@each_layout
@pytest.mark.parametrize(("offset", "width"), [(0, 1.0), (0, 2.5), (1e7, 1.0)])
def test_log_density_agrees_with_scipy(shape, layout, offset, width):
    X, labels, new = clusters(layout)
    ours = estimate_kernels(X + offset, labels, shape, 0.1).log_density(new + offset, width)
    np.testing.assert_allclose(ours, scipy_log_density(X, labels, new, shape, 0.1, width), 1e-5, 1e-5)


@each_shape
@each_layout
def test_constant_columns_agree_with_scipy(shape, layout):
    X, labels, new = clusters(layout)
    X[:, 0] = 0.1
    X[labels == 1, -1] = 7  # constant in one cluster only
    ours = estimate_kernels(X, labels, shape, 0.1).log_density(new)
    np.testing.assert_allclose(ours, scipy_log_density(X, labels, new, shape, 0.1), 1e-5, 1e-5)


@each_shape
def test_plenty_of_points_need_no_reg(shape):
    X, labels, new = clusters("many points")
    ours = estimate_kernels(X, labels, shape).log_density(new)
    np.testing.assert_allclose(ours, scipy_log_density(X, labels, new, shape, 0), 1e-5)


def test_digits_agree_with_scipy_where_the_density_overflows():
    digits = load_mnist(1000, n_test=0)
    X, labels = digits.X_train, digits.y_train == 3  # one cluster of 900 rows, and one of 100
    ours = estimate_kernels(X, labels, reg=0.001).log_density(X[:20])
    np.testing.assert_allclose(ours, scipy_log_density(X, labels, X[:20], "full", 0.001), atol=0.05)
    assert ours.max() > np.log(np.finfo(float).max)


@each_shape
@each_layout
def test_covariance_is_the_sample_covariance_plus_reg(shape, layout):
    X, labels, _ = clusters(layout)
    kernels = estimate_kernels(X, labels, shape, 0.1)
    for k in range(len(kernels.centers)):
        np.testing.assert_allclose(kernels.covariance(k), covariance(X[labels == k], shape, 0.1), 1e-5, 1e-6)


@each_shape
@each_layout
def test_a_centre_is_at_distance_zero_and_never_below(shape, layout):
    X, labels, _ = clusters(layout)
    kernels = estimate_kernels(X, labels, shape, 0.1)
    M = kernels.mahalanobis(kernels.centers)
    assert M.min() >= 0
    assert M.diagonal().max() < 1e-4


@each_shape
@each_layout
def test_rescaling_keeps_distances_and_divides_the_density_by_det_s(shape, layout):
    X, labels, x = clusters(layout)
    mu, sigma = np.linspace(5, 90, X.shape[1]), np.geomspace(0.1, 40, X.shape[1])
    sigma[0] *= -1
    kernels = estimate_kernels(X, labels, shape, 0.1)
    raw = kernels.rescaled(mu, sigma)
    np.testing.assert_allclose(raw.mahalanobis(mu + sigma * x), kernels.mahalanobis(x), 1e-5, 1e-5)
    gap = kernels.log_density(x) - raw.log_density(mu + sigma * x)
    np.testing.assert_allclose(gap, np.log(abs(sigma)).sum(), atol=1e-3)


def test_kernels_follow_sorted_labels_and_bytes_do_not_wrap_round():
    X = np.array([[250], [254], [0], [2]], dtype=np.uint8)
    kernels = estimate_kernels(X, ["b", "b", "a", "a"])
    np.testing.assert_allclose(kernels.mahalanobis(X[[3]]), [[1, 250**2 / 4]], 1e-6)


def test_the_input_is_untouched():
    X, labels, new = clusters("either side of n = D")
    estimate_kernels(X, labels, reg=0.1).log_density(new)
    for used, fresh in zip([X, labels, new], clusters("either side of n = D"), strict=True):
        np.testing.assert_array_equal(used, fresh)


@pytest.mark.parametrize(
    ("shape", "X"),
    [
        ("full", [[0, 1, 2], [3, 5, 4], [9, 1, 1]]),  # too few points
        ("full", [[0, 0.1], [1, 0.1], [2, 0.1]]),
        ("diagonal", [[0, 0.1], [1, 0.1], [2, 0.1]]),
        ("spherical", [[0.1, 0.1]] * 3),
    ],
)
def test_a_singular_covariance_asks_for_reg(shape, X):
    with pytest.raises(ValueError, match="singular.*larger reg"):
        estimate_kernels(X, [0, 0, 0], shape, reg=0)


@pytest.mark.parametrize("seed", range(20))
def test_round_off_does_not_hide_a_dependent_column(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(50, 3))
    with pytest.raises(ValueError, match="singular.*larger reg"):
        estimate_kernels(np.column_stack([X, X @ rng.uniform(0.5, 2, 3)]), np.zeros(50))


@pytest.mark.parametrize("reg", [-1, np.nan, np.inf])
def test_reg_must_be_a_variance(reg):
    with pytest.raises(ValueError, match="finite number of 0 or more"):
        estimate_kernels(np.eye(2), [0, 1], reg=reg)


def test_the_wrong_number_of_columns_names_the_right_one():
    with pytest.raises(ValueError, match=r"Pass an \(N, 2\) array"):
        estimate_kernels(np.eye(2), [0, 1], reg=1).log_density(np.eye(3))


def test_oversize_results_are_refused(monkeypatch):
    many = estimate_kernels(np.arange(500.0)[:, None], np.arange(500), "spherical", 1)
    wide = estimate_kernels(np.eye(2, 500), [0, 0], "full", 1)
    monkeypatch.setattr("rbflab._checks.memory.MAX_BYTES", 1e6)
    with pytest.raises(ValueError, match="would need"):
        many.log_density(np.zeros((3000, 1)))
    with pytest.raises(ValueError, match="would need"):
        wide.covariance(0)


def test_too_many_full_kernels_to_multiply_out_give_the_same_distances(monkeypatch):
    X = np.random.default_rng(0).normal(size=(400, 60))
    kernels = estimate_kernels(X, np.arange(400) // 2, "full", 1)
    dense = kernels.mahalanobis(X[:5])
    monkeypatch.setattr("rbflab._numerics.limits.BLOCK_FLOATS", 1000)
    monkeypatch.delattr("rbflab._numerics.precisions.Precisions._multiplied_out")
    np.testing.assert_allclose(kernels.mahalanobis(X[:5]), dense)


@pytest.mark.parametrize("reg", [0.05, 1e-6])
@pytest.mark.parametrize("rows", [100, 150, 300])
def test_kernels_of_many_columns_are_scipys_with_fewer_or_more_rows(rows, reg):
    X = np.random.default_rng(0).normal(size=(rows, 220))
    theirs = multivariate_normal(X.mean(axis=0), np.cov(X.T, bias=True) + reg * np.eye(220))
    ours = estimate_kernels(X, np.zeros(rows), "full", reg)
    np.testing.assert_allclose(ours.log_density(X + 0.1)[:, 0], theirs.logpdf(X + 0.1), 1e-6)
