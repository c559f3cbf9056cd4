import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.utils.validation import check_is_fitted

from rbflab import RBFNetwork, load_mnist, recipe


@pytest.fixture(scope="module")
def digits():
    return load_mnist(2500, n_val=1000, n_test=0)


@pytest.fixture(scope="module")
def fitted(digits):
    return {
        name: recipe(name).fit(digits.X_train, digits.y_train) for name in ["gaussian", "pixels", "strokes"]
    }


@pytest.mark.slow
def test_the_gaussian_recipe_reaches_95_5_per_cent():
    full = load_mnist()
    assert recipe("gaussian").fit(full.X_train, full.y_train).score(full.X_test, full.y_test) >= 0.955


@pytest.mark.filterwarnings("error")
def test_the_naive_network_collapses_with_the_bias_and_not_without(digits):
    model = recipe("naive").fit(digits.X_train, digits.y_train)
    assert model.layer_.kernels_.centers.shape == (30, 784)
    answers = model.predict(digits.X_val)
    assert np.mean(answers == digits.y_val) < 0.2
    assert np.bincount(answers).max() > 0.9 * len(answers)
    model.set_params(bias=False).fit(digits.X_train, digits.y_train)
    assert 0.6 < model.score(digits.X_val, digits.y_val) < 0.9


@pytest.mark.slow
def test_pixels_beat_the_gaussian_classifier_on_8000_digits():
    digits = load_mnist(8000, n_val=4000, n_test=0)  # on 4,000 or fewer, the Gaussian classifier wins
    gaussian, pixels = (recipe(name).fit(digits.X_train, digits.y_train) for name in ["gaussian", "pixels"])
    assert pixels.score(digits.X_val, digits.y_val) > gaussian.score(digits.X_val, digits.y_val) > 0.95


def test_strokes_beat_the_gaussian_classifier(fitted, digits):
    gaussian, strokes = (fitted[name].score(digits.X_val, digits.y_val) for name in ["gaussian", "strokes"])
    assert strokes > gaussian + 0.01 > 0.94


def test_pixels_and_strokes_end_in_a_true_rbf_network(fitted, digits):
    X = digits.X_val[:100]
    for net, inputs in [(fitted["pixels"], X), (fitted["strokes"][-1], fitted["strokes"][:-1].transform(X))]:
        assert type(net) is RBFNetwork
        H = net.layer_.transform(inputs)
        assert 0 <= H.min() < H.max() <= 1
        np.testing.assert_allclose(net.decision_function(inputs), H @ net.W_ + net.w0_, atol=1e-3)


@pytest.mark.parametrize("name", ["gaussian", "pixels", "strokes"])
def test_multiplying_by_255_changes_nothing_learnt(name, fitted, digits):
    X = digits.X_val[:500]
    f = fitted[name].decision_function(X)
    g = recipe(name).fit(255 * digits.X_train, digits.y_train).decision_function(255 * X)
    np.testing.assert_allclose(g - g[:, :1], f - f[:, :1], atol=0.01)  # a log-density shifts with the units


@pytest.mark.parametrize("name", ["naive", "gaussian"])
def test_the_general_recipes_serve_a_small_table(name):
    assert cross_val_score(recipe(name), *load_iris(return_X_y=True), cv=3).mean() > 0.85


@pytest.mark.parametrize("name", ["naive", "gaussian", "pixels", "strokes"])
def test_each_call_gives_a_new_unfitted_model(name):
    assert recipe(name) is not recipe(name)
    with pytest.raises(NotFittedError):
        check_is_fitted(recipe(name))


def test_an_unknown_name_lists_the_recipes():
    with pytest.raises(ValueError, match="naive.*gaussian.*pixels.*strokes"):
        recipe("best")
