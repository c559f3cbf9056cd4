import numpy as np
import pytest
from sklearn.svm import SVC

from rbflab import GaussianClassifier, load_mnist, principal_axes
from rbflab.explore import climb


@pytest.fixture(scope="module", params=[0, pytest.param(1, marks=pytest.mark.slow)])
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def digits(seed):
    return load_mnist(6000, n_val=4000, n_test=0, random_state=seed)


@pytest.fixture(scope="module")
def bench(digits, seed):
    return climb.workbench(digits.X_train, digits.y_train, digits.X_val, digits.y_val, random_state=seed)


START = {"k": 30, "per_class": False, "shape": "spherical", "width": 1, "ridge": 0.01}


def test_two_changes_pass_the_gaussian_classifier_and_neither_does_alone(bench, at):
    for per_class in [False, True]:
        for shape in ["spherical", "diagonal", "full"]:
            r = at(bench, **START | {"per_class": per_class, "shape": shape})
            assert (r["val"] > r["baseline"]) == (per_class and shape == "full")


def test_the_rival_has_the_same_components_and_no_other_reg_would_help_it_much(bench, digits):
    mean, P = principal_axes(digits.X_train, 40)
    train, val = (digits.X_train - mean) @ P, (digits.X_val - mean) @ P
    scores = [
        GaussianClassifier(reg, priors=None).fit(train, digits.y_train).score(val, digits.y_val)
        for reg in [0.05, 0.003, 0.01, 0.03, 0.1, 0.3]
    ]
    assert bench.result["baseline"] == pytest.approx(scores[0], abs=0.0005)
    assert max(scores) < scores[0] + 0.004


def test_more_kernels_lower_the_error_and_every_step_shows(bench, at):
    ks = [k for _, k in bench.controls["k"].options]
    assert np.all(np.diff([at(bench, **START | {"k": k})["val"] for k in ks[::2]]) > 0.02)
    assert len({bench.frame(k=k)[0] for k in ks}) == len(ks)


def test_ten_full_covariances_beat_a_hundred_spheres(bench, at):
    spheres = at(bench, **START | {"per_class": True, "k": 100})
    full = at(bench, **START | climb.SHAPE_QUESTION.setting)
    assert full["W"].shape == (10, 10) and full["val"] == pytest.approx(full["baseline"], abs=0.002)
    assert full["val"] > spheres["val"] + 0.03
    assert "full" in climb.SHAPE_QUESTION.options[climb.SHAPE_QUESTION.answer]


def test_the_coarse_grid_is_small_and_holds_the_start(bench):
    sizes = [len(bench.coarse.get(name, control.options)) for name, control in bench.controls.items()]
    assert np.prod(sizes) <= 250
    assert all(START[name] in values for name, values in bench.coarse.items())


def test_width_brings_negative_weights_and_makes_the_ridge_matter(bench, at):
    def cost_of_ridge(width):
        loose, tight = (at(bench, **START | {"width": width, "ridge": ridge}) for ridge in [0.0001, 10])
        return loose["W"].min(), loose["val"] - tight["val"]

    (narrow_weight, narrow_cost), (wide_weight, wide_cost) = cost_of_ridge(0.5), cost_of_ridge(12)
    assert wide_weight < -1 and narrow_weight > -0.1
    assert wide_cost > 0.005 > abs(narrow_cost)


def test_the_svms_answers_are_scikit_learns(digits):
    X, y, new = digits.X_train[:500], digits.y_train[:500] + 3, digits.X_val[:500]
    np.testing.assert_array_equal(climb.svm_answers(X, y, new), SVC(C=10).fit(X, y).predict(new))
