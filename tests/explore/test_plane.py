from itertools import pairwise

import numpy as np
import pytest
from sklearn.cluster import KMeans

from rbflab import RBFNetwork
from rbflab.explore import plane

X, y = plane.spirals(300)
X_val, y_val = plane.spirals(600, random_state=1)


def values(control):
    return [value for _, value in control.options]


def test_at_every_k_the_inertia_never_rises_and_the_slider_reaches_the_settled_centers(at):
    explorer, settled = plane.kmeans_explorer(X), []
    end = values(explorer.controls["step"])[-1]
    for k in values(explorer.controls["k"]):
        r = at(explorer, k=k, step=end)
        assert np.all(np.diff(r["inertia"]) <= 1e-9) and r["inertia"][-1] > 1
        assert "has stopped" in explorer.frame()[1]
        theirs = KMeans(k, init=r["path"][-1], n_init=1, tol=0).fit(X)
        assert np.allclose(theirs.cluster_centers_, r["path"][-1])  # it finds nothing left to do
        settled.append(r["inertia"][-1])
    assert np.all(np.diff(settled) < -10)  # every step of K shows in the chart


def test_the_answer_about_inertia_shows_a_whole_run(at):
    r = at(plane.kmeans_explorer(X), **plane.INERTIA_QUESTION.setting)
    assert len(r["inertia"]) == r["last"] + 1 > 5


@pytest.mark.filterwarnings("ignore::rbflab.KernelWarning")
def test_the_explorer_shows_the_package_s_network(at):
    explorer = plane.network_explorer(X, y, X_val, y_val)
    for k, width in [(1, 1), (12, 1), (60, 1), (15, 0.1), (15, 0.7), (15, 5)]:
        r = at(explorer, k=k, width=width)
        network = RBFNetwork(k, centers="kmeans", shape="full", reg=0.01, width=width, ridge=0).fit(X, y)
        assert (r["train"], r["val"]) == (network.score(X, y), network.score(X_val, y_val))


def test_every_step_of_k_moves_the_regions_and_twelve_kernels_are_enough_but_three_are_not(at):
    explorer = plane.network_explorer(X, y, X_val, y_val, k=3)
    assert len(explorer.result["kernels"].centers) == 3
    results = {k: at(explorer, k=k) for k in values(explorer.controls["k"])}
    for before, after in pairwise(results.values()):
        assert np.mean(before["f"].argmax(axis=1) != after["f"].argmax(axis=1)) > 0.02
    assert 0.45 < results[3]["val"] < 0.55
    assert all((r["val"] > 0.9) == (k >= 12) for k, r in results.items())
    assert results[plane.THREE_KERNELS_QUESTION.setting["k"]]["val"] > 0.9


def test_between_narrow_kernels_one_class_wins(at):
    r = at(plane.network_explorer(X, y, X_val, y_val, k=15), **plane.NARROW_QUESTION.setting)
    answers = r["f"].argmax(axis=1)
    assert np.bincount(answers).max() > 0.9 * len(answers) and r["val"] < 0.45
