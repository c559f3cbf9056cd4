import pytest

from rbflab import load_mnist
from rbflab.explore import climb


@pytest.fixture(scope="module")
def bench():
    digits = load_mnist(6000, n_val=4000, n_test=0)
    return climb.workbench(digits.X_train, digits.y_train, digits.X_val, digits.y_val)


START = {"k": 30, "per_class": False, "shape": "spherical", "width": 1, "ridge": 0.01}


def test_two_changes_pass_the_gaussian_classifier_and_neither_does_alone(bench, at):
    for per_class in [False, True]:
        for shape in ["spherical", "diagonal", "full"]:
            r = at(bench, **START | {"per_class": per_class, "shape": shape})
            assert (r["val"] > r["baseline"]) == (per_class and shape == "full")


def test_more_kernels_help(bench, at):
    few, some, many = (at(bench, **START | {"k": k})["val"] for k in [10, 40, 100])
    assert few < some < many


def test_width_brings_negative_weights_and_makes_the_ridge_matter(bench, at):
    def cost_of_ridge(width):
        loose, tight = (at(bench, **START | {"width": width, "ridge": ridge}) for ridge in [0.0001, 10])
        return loose["W"].min(), loose["val"] - tight["val"]

    (narrow_weight, narrow_cost), (wide_weight, wide_cost) = cost_of_ridge(0.5), cost_of_ridge(12)
    assert wide_weight < -1 and narrow_weight > -0.1
    assert wide_cost > 0.02 > abs(narrow_cost)
