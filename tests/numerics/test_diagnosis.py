"""A useless fit says so, and a sound one says nothing."""

from functools import partial

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits

from rbflab import MLP, KernelWarning, RBFNetwork, RBFRegressor, load_mnist, logistic
from rbflab._numerics.solvers import minimize

DIGITS = [part[:600] for part in load_digits(return_X_y=True)]
plain = partial(RBFNetwork, 50, standardize=False, n_components=None, ridge=1e-5)
x = np.linspace(0, 1, 30)[:, None]
WAVE = x, np.sin(20 * x[:, 0])
NOISE = np.random.default_rng(0).normal(size=(300, 4)), np.random.default_rng(1).random(300) < 0.1

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (plain(width=0.01), DIGITS, "do not fire.*Raise width"),
        (plain(width=0.01, readout="logistic"), DIGITS, "do not fire.*Raise width"),
        (plain(width=1e4), DIGITS, "do not vary.*Lower width"),
        (plain(width=1e4, output="normalized"), DIGITS, "do not vary.*Lower width"),
        (plain(output="density"), DIGITS, "do not fire.*output='bump'"),
        (RBFRegressor(50, sigma=1), DIGITS, "do not fire.*Raise sigma"),
        (RBFRegressor(5, sigma=1e5), WAVE, "do not vary.*Lower sigma"),
        (RBFRegressor(30, width=10, ridge=0), WAVE, "Round-off.*Lower width"),
        (RBFRegressor(centers="data", width=10, ridge=0), WAVE, "Round-off.*Lower width"),
        (RBFRegressor(centers=x, sigma=0.5, ridge=0, bias=False), WAVE, "Round-off.*Lower sigma"),
    ],
)
def test_a_fault_of_the_kernels_is_named_with_its_remedy(model, data, message):
    with pytest.warns(KernelWarning, match=message) as caught:
        model.fit(*data)
    assert [warning.filename for warning in caught] == [__file__]
    assert clone(model).set_params(warn=False).fit(*data).score(*data) == model.score(*data) < 0.9999


@pytest.mark.parametrize(
    ("model", "data", "least"),
    [
        (RBFNetwork(50), DIGITS, 0.9),
        (plain(width=1e4, ridge=0), DIGITS, 0.9),  # with no ridge, tiny differences are enough
        (plain(width=1, bias=False), DIGITS, 0.8),
        (plain(ridge=1e9), DIGITS, 0),  # poor, but the kernels are not to blame
        (RBFNetwork(10), NOISE, 0),
        (RBFRegressor(), NOISE, -0.1),
        (RBFRegressor(centers="data", ridge=0), WAVE, 0.9999),
        (RBFRegressor(), (x, np.ones(30)), -np.inf),
    ],
)
def test_sound_kernels_get_no_warning(model, data, least):
    assert model.fit(*data).score(*data) > least


def test_the_naive_recipe_built_by_hand_gets_the_warning():
    digits = load_mnist(600, 0, 0)
    model = RBFNetwork(30, centers="kmeans", shape="full", reg=0.05, width=1, n_components=None, ridge=0)
    with pytest.warns(KernelWarning, match="do not fire"):
        model.fit(digits.X_train, digits.y_train)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "optimise",
    [
        lambda: logistic([[1e300], [-1e300]], np.eye(2)),
        lambda: RBFRegressor(3, ridge=0.1, refine=5).fit(x, 1e200 * WAVE[1]),
        lambda: MLP.train(x, WAVE[1], decay=1e308),
        lambda: minimize(lambda w: (np.nan, w), [np.ones(2)], 10),
    ],
)
def test_an_optimiser_that_ends_in_nan_or_infinity_says_so(optimise):
    with pytest.raises(ValueError, match="NaN or infinity.*Scale"):
        optimise()
