import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import load_iris
from sklearn.metrics import r2_score
from sklearn.preprocessing import scale

from rbflab import RBFNetwork, RBFRegressor, load_mnist, load_penguins
from rbflab.training import gradients

X, y = load_iris(return_X_y=True)


def test_one_point_and_one_kernel_worked_by_hand():
    """x = 2, c = 0 and sigma = 2 give h = exp(-1/2). With W = 3 and y = w0, f - y is 3 h."""
    found = gradients(*map(np.array, [[[2.0]], [[1.0]], [[0.0]], [2.0], [[3.0]], [1.0]]))
    h = np.exp(-0.5)
    expected = [4.5 * h**2, 9 * h**2 * 2 / 4, 9 * h**2 * 4 / 8, 3 * h**2, 3 * h]
    assert [part.item() for part in found] == pytest.approx(expected)


@pytest.mark.parametrize("readout", ["least_squares", "logistic"])
@pytest.mark.parametrize("which", range(4))
def test_each_gradient_matches_finite_differences(readout, which):
    rng = np.random.default_rng(which)
    rows, Y = rng.normal(size=(12, 2)), np.eye(3)[rng.integers(3, size=12)]
    parts = [rng.normal(size=(4, 2)), rng.uniform(0.5, 2, 4), rng.normal(size=(4, 3)), rng.normal(size=3)]

    def E(flat):
        changed = [flat.reshape(part.shape) if i == which else part for i, part in enumerate(parts)]
        return gradients(rows, Y, *changed, readout)[0]

    ours = gradients(rows, Y, *parts, readout)[1 + which]
    np.testing.assert_allclose(ours.ravel(), approx_fprime(parts[which].ravel(), E, 1e-7), 1e-4, 1e-4)


@pytest.mark.parametrize(("unit", "height"), [(1, 1), (1e4, 1e-5), (1e-3, 1e6)])
def test_refining_recovers_a_planted_kernel_in_any_units(unit, height):
    x = np.linspace(-4, 4, 60)[:, None]
    bump = 2 * np.exp(-((x[:, 0] - 1) ** 2) / (2 * 0.7**2))
    net = RBFRegressor(centers=[[0.3 * unit]], sigma=unit, ridge=0, bias=False, refine=100)
    net.fit(unit * x, height * bump)
    found = [
        net.layer_.kernels_.centers.item() / unit,
        net.layer_.sigma_.item() / unit,
        net.W_.item() / height,
    ]
    assert found == pytest.approx([1, 0.7, 2], rel=1e-4)
    assert net.w0_ == 0


@pytest.mark.filterwarnings("error")  # reaching the cap of steps is normal
def test_more_steps_never_raise_the_penalised_loss():
    nets = [RBFRegressor(4, ridge=0.5, refine=n).fit(X[:, 1:], X[:, 0]) for n in [0, 1, 5, 50]]
    losses = [np.sum((net.predict(X[:, 1:]) - X[:, 0]) ** 2) + 0.5 * np.sum(net.W_**2) for net in nets]
    assert np.all(np.diff(losses) < 0)


def test_refining_helps_two_targets_whatever_their_units():
    birds = load_penguins("body_mass_g")
    depth = list(birds.feature_names).index("bill_depth_mm")
    rows, Y = scale(np.delete(birds.X, depth, axis=1)), np.column_stack([birds.y, birds.X[:, depth]])

    def r2(Y, steps):
        return r2_score(
            Y, RBFRegressor(10, refine=steps).fit(rows, Y).predict(rows), multioutput="raw_values"
        )

    refined = r2(Y, 50)
    gains = refined - r2(Y, 0)
    assert gains.sum() > 0 and gains.min() > -0.01 and refined.min() > 0.8
    np.testing.assert_allclose(r2(Y * [1e-3, 1e3] + [0, 1e6], 50), refined, atol=0.005)


@pytest.mark.slow
def test_thirty_kernels_that_learn_pass_95_per_cent():
    digits = load_mnist(12_000, 4000, 0)
    nets = [RBFNetwork(30, refine=n).fit(digits.X_train, digits.y_train) for n in [0, 200]]
    placed, trained = (net.score(digits.X_val, digits.y_val) for net in nets)
    assert placed < 0.92 and trained >= 0.95
