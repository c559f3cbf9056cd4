import numpy as np
import pytest
from scipy import special
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

from rbflab import kmeans, least_squares, load_mnist, recipe
from rbflab.explore import failure, widths
from rbflab.explore._newton import newton_logistic


@pytest.fixture(scope="module", params=[0, pytest.param(1, marks=pytest.mark.slow)])
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def data(seed):
    digits = load_mnist(3000, n_val=1000, n_test=0, random_state=seed)
    return digits.X_train, digits.y_train, digits.X_val, digits.y_val


@pytest.fixture(scope="module")
def naive(data, seed):
    return recipe("naive").set_params(random_state=seed).fit(*data[:2])


def steps_of_k(explorer, at):
    """The result at every K. Each must have a picture of its own."""
    ks = [k for _, k in explorer.controls["k"].options]
    assert len({explorer.frame(k=k)[0] for k in ks}) == len(ks)
    return {k: at(explorer, k=k) for k in ks}


def test_more_kernels_raise_the_training_score_alone(data, naive, seed, at):
    explorer = failure.naive_explorer(*data, {"A rival": 0.5}, seed).ask(failure.KERNELS_QUESTION)
    steps = steps_of_k(explorer, at)
    assert steps[10]["train"] + 0.05 < steps[30]["train"] < steps[60]["train"] - 0.1
    assert max(r["val"] for r in steps.values()) < 0.2
    assert min(np.bincount(r["predicted"]).max() for r in steps.values()) > 900  # the dark column
    assert at(explorer, k=30, bias=False)["val"] > 0.7
    np.testing.assert_array_equal(steps[30]["predicted"], naive.predict(data[2]))


def test_the_five_digits_by_hand(at):
    targets = np.eye(2)[[0, 0, 1, 1, 1]]

    def outputs(small, bias):
        H = np.array([[1, 0], [small, 0], [0, 1], [0, small], [0, small]])
        W, w0 = least_squares(H, targets, bias)
        return H @ W + w0

    explorer = failure.five_explorer(outputs, targets).ask(failure.FIVE_QUESTION)
    assert explorer.result[[1, 3, 4]] == pytest.approx(np.tile([1 / 3, 2 / 3], (3, 1)), abs=0.002)
    assert "0.665" in explorer.frame()[1]  # near half of (8/9 + 2/9 + 2/9)
    assert at(explorer, **failure.FIVE_QUESTION.setting)[1] == pytest.approx([0.001, 0], abs=1e-5)
    for bias in (False, True):
        assert at(explorer, small=0.9, bias=bias).argmax(axis=1).tolist() == [0, 0, 1, 1, 1]


def test_training_digits_recover_at_a_smaller_width_than_new_ones(data, naive, at):
    X, y, X_val, y_val = data
    M, M_val = (naive.layer_.kernels_.mahalanobis(rows) for rows in (X, X_val))
    own, new = np.array([50.0, 70.0]), np.array([250.0])
    explorer = failure.width_explorer(M, y, M_val, y_val, own, new).ask(failure.WIDTH_QUESTION)
    narrow, asked = explorer.result, at(explorer, **failure.WIDTH_QUESTION.setting)
    assert narrow["train"] < 0.5 and narrow["val"] < 0.2 and 0.5 < narrow["faint"][0] < narrow["faint"][1]
    assert asked["train"] > 0.7 and asked["val"] < 0.4 and asked["faint"][0] < 0.01
    assert at(explorer, width=30)["val"] > 0.8
    wide = at(explorer, width=10)
    assert wide["val"] > 0.8 and [*wide["own"], *wide["new"]] == pytest.approx(np.exp([0, -0.1, -1]))


def test_three_rules_gain_from_more_kernels_and_the_shrinking_one_collapses(data, seed, at):
    clusterings = [kmeans(data[0], k, seed) for k in (30, 300)]
    steps = steps_of_k(widths.rules_explorer(*data, clusterings).ask(widths.RULES_QUESTION), at)
    few, many = ({rule: score.val for rule, score in steps[k]["scores"].items()} for k in (30, 300))
    for rule in ["radius", "mean", "max"]:
        assert many[rule] > max(0.9, few[rule] + 0.05)
    assert many["shrinking"] < min(0.25, few["shrinking"] - 0.2)
    assert max(r["scores"]["naive"].val for r in steps.values()) < 0.2
    # In the plane, ten times the centres would be sqrt(10) times as near.
    assert 0.7 < steps[300]["band"].mean() / steps[30]["band"].mean() < 1


def test_away_from_digits_the_loss_can_matter():
    """Why the cause says "on digits": on perfect clusters in 50 dimensions, cross-entropy survives spikes."""
    y = np.arange(2000) % 10
    centers = 20 * np.eye(10, 50)
    points = centers[y] + np.random.default_rng(0).standard_normal((2000, 50))
    H = np.exp(-cdist(points, centers, "sqeuclidean") / 2)
    scores = failure.compare_losses(H[:1000], y[:1000], H[1000:], y[1000:])
    assert scores["squared error"].val < 0.5 and scores["cross-entropy"].val > 0.9


def test_the_rules_by_hand():
    sigmas = widths._sigmas(np.array([[0, 0, 0, 0], [3, 0, 0, 0], [0, 4, 0, 0]]), radius=6)
    assert sigmas == pytest.approx({"radius": 6, "mean": 4, "max": 5, "shrinking": 5 / 6**0.5, "naive": 3})


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("sizes", [[1, 1, 1, 1], [1e-30, 1e-5, 1, 1e-80]])
def test_newton_finds_scikit_learns_optimum_whatever_the_columns_sizes(sizes, bias):
    rng = np.random.default_rng(0)
    H = rng.random((200, 4))
    y = (3 * H[:, :3] + rng.standard_normal((200, 3))).argmax(axis=1)
    W, w0 = newton_logistic(H * sizes, np.eye(3)[y], bias)
    theirs = (
        LogisticRegression(C=1e12, tol=1e-10, max_iter=1000, fit_intercept=bias).fit(H, y).predict_proba(H)
    )
    np.testing.assert_allclose(special.softmax(H * sizes @ W + w0, axis=1), theirs, atol=1e-4)
