"""The numbers behind lesson 10's explorers, and the claims that its folded explanations make."""

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.linear_model import SGDRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVC

from rbflab import RBFNetwork, RBFRegressor, kmeans, least_squares, load_mnist, principal_axes
from rbflab.explore import learning, plane
from rbflab.training import gradients

X, y = plane.spirals(300)
Y = np.eye(3)[y]


def answer(question):
    return question.options[question.answer]


def bumps(c, sigma):
    return np.exp(-np.sum((X[:, None] - c) ** 2, axis=2) / (2 * sigma**2))


@pytest.fixture(scope="module")
def delta():
    return learning.delta_explorer(X, y, kmeans(X, 20).centers, 0.6)._compute


def test_the_loss_gets_lower_and_then_explodes(delta):
    assert "explodes" in answer(learning.RATE_QUESTION)
    telling = delta(**learning.RATE_QUESTION.setting)
    assert telling["losses"][-1] > 1e6 and min(run[-1] for run in telling["smaller"]) < 1.1 * telling["best"]
    results = [delta(eta) for eta in (0.001, 0.01, 0.1, 1, 2)]
    slow, faster, good, restless, wild = (r["losses"][-1] for r in results)
    assert slow > faster > good < restless < 20 and wild > 1e6
    assert results[0]["best"] < good < 1.1 * results[0]["best"]
    assert results[3]["stride"] < 2 < results[4]["stride"]


def test_the_delta_rule_is_scikit_learns_sgd_and_a_shrinking_rate_settles(delta):
    H = bumps(kmeans(X, 20).centers, 0.6)

    def loss(rates):
        rng, models = np.random.default_rng(0), [SGDRegressor(penalty=None, shuffle=False) for _ in range(3)]
        for eta in rates:
            order = rng.permutation(len(X))
            for model, target in zip(models, Y.T, strict=True):
                model.set_params(fit_intercept=False, learning_rate="constant", eta0=eta)
                model.partial_fit(H[order], target[order])
        return np.sum((np.column_stack([model.predict(H) for model in models]) - Y) ** 2) / 2

    assert loss([0.3] * 10) == pytest.approx(delta(0.3)["losses"][-1])
    assert loss(0.3 * 0.9 ** np.arange(40)) < 1.02 * delta(0.3)["best"] < delta(0.3)["losses"][-1]


def test_three_centres_are_dead_and_either_remedy_revives_them():
    assert "three" in answer(learning.DEAD_QUESTION)
    compute = learning.competition_explorer(learning.clusters())._compute
    far, data = compute(1000, "far"), compute(1000, "data")
    assert far["wins"].tolist() == [1000, 0, 0, 0] and (far["path"][-1, 1:] == far["path"][0, 1:]).all()
    assert min(data["wins"]) > 150 and data["inertia"] < far["inertia"] / 5


def test_the_answer_shows_the_dead_units():
    explorer = learning.competition_explorer(learning.clusters()).ask(learning.DEAD_QUESTION)
    assert list(explorer.controls["method"].options.values()) == ["far", "data"]
    assert explorer._compute(**explorer._telling)["wins"].tolist() == [1000, 0, 0, 0]


def test_gradient_descent_gains_only_if_the_kernels_may_change():
    assert "kernels" in answer(learning.DESCENT_QUESTION)
    c, runs = kmeans(X, 6).centers, {}
    for name, kernels in {"all": 0.001, "weights": 0}.items():
        runs[name] = [[c, np.full(6, 0.8), *least_squares(bumps(c, 0.8), Y)]]
        for _ in range(500):
            steps = zip(
                runs[name][-1],
                [kernels, kernels, 0.001, 0.001],
                gradients(X, Y, *runs[name][-1])[1:],
                strict=True,
            )
            runs[name].append([value - eta * slope for value, eta, slope in steps])
    compute = learning.descent_explorer(X, y, *plane.spirals(600, random_state=1), runs)._compute
    still, moved = compute(500, "weights"), compute(500, "all")
    assert np.ptp(still["losses"]) < 1e-9 and (np.diff(moved["losses"]) < 0).all()
    assert moved["losses"][-1] == pytest.approx(gradients(X, Y, *runs["all"][500])[0])
    assert moved["val"] > still["val"] + 0.15 and moved["sigma"].max() > 2 * moved["sigma"].min()


@pytest.mark.slow
def test_the_headline_says_a_third_only_if_learning_removes_that_many_errors():
    digits = load_mnist(500, 0, 0)
    mean, P = principal_axes(digits.X_train, 30)
    Z, labels = (digits.X_train - mean) @ P, digits.y_train
    placed, trained = (
        RBFNetwork(10, refine=steps, standardize=False, ridge=1e-5).fit(Z, labels) for steps in (0, 100)
    )
    for after, words in [(trained, "over a third"), (placed, "at most a third")]:
        explorer = learning.gain_explorer([placed], [after], Z, labels, mean, P)
        assert words in explorer._headline(explorer.result)
    assert explorer.result["errors"][0] == pytest.approx(100 * np.mean(placed.predict(Z) != labels))


def test_far_away_only_the_mlp_depends_on_the_direction():
    assert "SVM" in answer(learning.FAR_QUESTION)
    points, classes = make_moons(200, noise=0.15, random_state=0)
    points, signs = points - points.mean(axis=0), 2 * classes - 1
    rbf = RBFRegressor(8, sigma=0.5, ridge=0.01).fit(points, signs)
    mlp = MLPRegressor(hidden_layer_sizes=[8], activation="tanh", solver="lbfgs", alpha=0.1, max_iter=5000)
    outputs = {
        "RBF": rbf.predict,
        "SVM": SVC(gamma=2).fit(points, signs).decision_function,
        "MLP": mlp.set_params(random_state=0).fit(points, signs).predict,
        "SVM with global units": SVC(kernel="linear").fit(points, signs).decision_function,
    }
    explorer = learning.far_explorer(points, signs, outputs)
    far = explorer._compute(**learning.FAR_QUESTION.setting)
    assert [name for name in outputs if name in explorer._headline(far)] == ["RBF", "SVM"]
    assert max(far["spreads"][:2]) < 1e-9 and min(far["spreads"][2:]) > 2
    assert far["maps"][0][0] == pytest.approx(rbf.w0_[0])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_stored_numbers_are_those_counted_by_hand():
    by_hand = 6 * (2 + 1) + (6 + 1) * 3
    assert learning.count_stored(RBFNetwork(6, standardize=False).fit(X, y)) == by_hand
    assert learning.count_stored(MLPClassifier([6], max_iter=1).fit(X, y)) == by_hand
    assert learning.count_stored(SVC().fit([[0, 0], [1, 1]], [0, 1])) == 2 * (2 + 1) + 1
