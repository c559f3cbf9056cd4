import numpy as np
import pytest

from rbflab import load_mnist, recipe
from rbflab.explore import failure


@pytest.fixture(scope="module")
def data():
    digits = load_mnist(3000, n_val=1000, n_test=0)
    return digits.X_train, digits.y_train, digits.X_val, digits.y_val


def test_no_k_cures_the_collapse_and_dropping_the_bias_does(data, at):
    explorer = failure.textbook_explorer(*data, {"A rival": 0.5})
    few, some, many = (at(explorer, k=k) for k in [5, 20, 60])
    assert max(few["val"], some["val"], many["val"]) < 0.15
    assert few["train"] < some["train"] < many["train"]
    assert 0.8 < at(explorer, bias=False)["val"] < 0.9

    X, y, X_val, _ = data
    np.testing.assert_array_equal(
        some["predicted"], recipe("textbook").set_params(k=20).fit(X, y).predict(X_val)
    )


def test_the_network_recovers_by_a_width_of_ten(data, at):
    X, y, X_val, y_val = data
    kernels = recipe("textbook").fit(X, y).layer_.kernels_
    explorer = failure.width_explorer(kernels.mahalanobis(X), y, kernels.mahalanobis(X_val), y_val)
    scores = {width: at(explorer, width=width)["val"] for width in [1, 2, 5, 10, 30]}
    assert scores[1] < 0.15 and scores[2] < 0.5
    assert scores[2] < scores[5] < scores[10]
    assert min(scores[10], scores[30]) > 0.85
