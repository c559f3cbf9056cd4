import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from rbflab import least_squares, logistic, normal_equations

with_and_without_bias = pytest.mark.parametrize("bias", [True, False])
each_readout = pytest.mark.parametrize("solve", [normal_equations, least_squares, logistic])


def problem(seed=0):
    """Return H and one-hot Y for three overlapping classes of unequal size."""
    rng = np.random.default_rng(seed)
    y = rng.choice(3, 90, p=[0.6, 0.25, 0.15])
    return rng.random((90, 5)) + 0.4 * np.eye(3, 5)[y], np.eye(3)[y]


def assert_same_weights(ours, theirs, atol):
    W, w0 = ours
    assert w0.shape == (3,)
    np.testing.assert_allclose(W, theirs.coef_.T, atol=atol)
    np.testing.assert_allclose(w0, theirs.intercept_, atol=atol)


@pytest.mark.parametrize(
    ("solve", "settings", "expected"),
    [
        (normal_equations, {}, [2, 1]),
        (least_squares, {}, [2, 1]),
        (normal_equations, {"bias": False}, [13 / 5, 0]),  # h'y / h'h
        (least_squares, {"bias": False, "ridge": 8}, [13 / (5 + 8), 0]),
        (least_squares, {"ridge": 2}, [4 / (2 + 2), 3 - 1]),  # the line still passes through the means
    ],
)
def test_a_line_worked_by_hand(solve, settings, expected):
    W, w0 = solve([[0], [1], [2]], [[1], [3], [5]], **settings)
    assert [W.item(), w0.item()] == pytest.approx(expected)


@with_and_without_bias
@pytest.mark.parametrize("solve", [normal_equations, least_squares])
def test_plain_least_squares_agrees_with_scikit_learn(solve, bias):
    H, Y = problem()
    assert_same_weights(solve(H, Y, bias), LinearRegression(fit_intercept=bias).fit(H, Y), 1e-9)


@with_and_without_bias
@pytest.mark.parametrize("ridge", [1e-3, 5])
@pytest.mark.parametrize("rows", [4, 90])  # fewer rows than kernels, and more
def test_ridge_agrees_with_scikit_learn(bias, ridge, rows):
    H, Y = (A[:rows] for A in problem())
    assert_same_weights(least_squares(H, Y, bias, ridge), Ridge(ridge, fit_intercept=bias).fit(H, Y), 1e-8)


@with_and_without_bias
@pytest.mark.parametrize("ridge", [0.1, 5])
def test_logistic_agrees_with_scikit_learn(bias, ridge):
    H, Y = problem()
    theirs = LogisticRegression(C=1 / ridge, fit_intercept=bias, tol=1e-10, max_iter=1000)
    assert_same_weights(logistic(H, Y, bias, ridge), theirs.fit(H, Y.argmax(axis=1)), 5e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_scale_of_a_column_changes_no_output(seed):
    H, Y = problem(seed)
    faint = H * 10.0 ** np.random.default_rng(seed).integers(-200, 100, 5)
    W, w0 = least_squares(faint, Y)
    np.testing.assert_allclose(faint @ W + w0, LinearRegression().fit(H, Y).predict(H), atol=1e-9)


def test_least_squares_copes_with_dead_and_repeated_kernels():
    H, Y = problem()
    padded = np.column_stack([H, H[:, 0], np.zeros(90), 1e-320 * H[:, 1] ** 2])
    W, w0 = least_squares(padded, Y)
    np.testing.assert_allclose(padded @ W + w0, LinearRegression().fit(H, Y).predict(H), atol=1e-9)
    with pytest.raises(np.linalg.LinAlgError, match="Use least_squares"):
        normal_equations(padded, Y)


def test_the_normal_equations_lose_digits_that_least_squares_keeps():
    H = np.vander(np.linspace(0, 1, 50), 10)  # its condition number is about 4e6
    Y = H @ np.ones((10, 1))
    assert abs(least_squares(H, Y, bias=False)[0] - 1).max() < 1e-7
    assert abs(normal_equations(H, Y, bias=False)[0] - 1).max() > 1e-6


@each_readout
@with_and_without_bias
def test_the_input_is_untouched(solve, bias):
    H, Y = problem()
    solve(H, Y, bias)
    np.testing.assert_array_equal(np.hstack([H, Y]), np.hstack(problem()))


@each_readout
def test_bad_input_names_the_remedy(solve):
    H, Y = problem()
    with pytest.raises(ValueError, match=r"amounts y, pass y\[:, None\].*np.eye\(C\)\[y\]"):
        solve(H, Y.argmax(axis=1))
    with pytest.raises(ValueError, match="89, 90"):
        solve(H[1:], Y)
    for bad in [np.inf, np.nan]:
        H[0, 0] = bad
        with pytest.raises(ValueError, match="Normalise the kernels"):
            solve(H, Y)


@pytest.mark.parametrize("solve", [least_squares, logistic])
@pytest.mark.parametrize("ridge", [-1, np.nan, np.inf])
def test_ridge_must_be_a_penalty(solve, ridge):
    with pytest.raises(ValueError, match="finite number of 0 or more"):
        solve(*problem(), ridge=ridge)


def test_a_ridge_lost_in_round_off_names_the_remedy():
    with pytest.raises(ValueError, match="larger ridge, or ridge=0"):
        least_squares(np.ones((4, 2)), np.eye(4), ridge=1e-30)


@pytest.mark.parametrize(("solve", "settings"), [(normal_equations, {}), (least_squares, {"ridge": 1})])
def test_an_oversize_h_transpose_h_is_refused(solve, settings, monkeypatch):
    monkeypatch.setattr("rbflab._checks.memory.MAX_BYTES", 1e6)
    with pytest.raises(ValueError, match="would need"):
        solve(np.random.default_rng(0).random((3, 500)), np.eye(3), **settings)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(("sigma", "waves"), [(0.3, 1), (5, 9)], ids=["invertible", "too wide to fit"])
def test_a_large_square_h_gets_the_pseudo_inverses_weights(sigma, waves, bias):
    x = np.random.default_rng(0).normal(size=(510, 3))
    H, Y = np.exp(-np.sum((x[:, None] - x) ** 2, axis=2) / (2 * sigma**2)), np.sin(waves * x[:, :2])
    W, w0 = least_squares(H, Y, bias)
    expected = np.linalg.lstsq(np.column_stack([H, np.ones(510)]) if bias else H, Y)[0]
    np.testing.assert_allclose(np.vstack([W, w0])[: len(expected)], expected, 1e-6, 1e-8)
