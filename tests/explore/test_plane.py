import numpy as np
import pytest

from rbflab import RBFNetwork, kmeans
from rbflab.explore import plane

X, y = plane.spirals(300)
X_val, y_val = plane.spirals(600, random_state=1)


@pytest.mark.parametrize("k", [2, 9, 20])
def test_the_inertia_never_rises_and_ends_where_kmeans_does(k, at):
    explorer = plane.kmeans_explorer(X)
    assert len(at(explorer, k=k, step=0)["inertia"]) == 1
    inertia = at(explorer, step=15)["inertia"]
    assert np.all(np.diff(inertia) <= 1e-9)
    assert inertia[-1] == pytest.approx(kmeans(X, k).inertia, rel=0.02)


@pytest.mark.parametrize(("k", "width"), [(1, 1), (12, 1), (60, 1), (15, 0.1), (15, 0.7), (15, 5)])
def test_the_explorer_shows_the_package_s_network(k, width, at):
    r = at(plane.network_explorer(X, y, X_val, y_val), k=k, width=width)
    network = RBFNetwork(k, centers="kmeans", shape="full", reg=0.01, width=width, ridge=0).fit(X, y)
    assert (r["train"], r["val"]) == (network.score(X, y), network.score(X_val, y_val))


def test_three_kernels_are_too_few_and_narrow_ones_flood_the_plane(at):
    explorer = plane.network_explorer(X, y, X_val, y_val)
    assert at(explorer, k=3)["val"] < 0.6 < 0.9 < at(explorer, k=15)["val"]
    answers = at(explorer, width=0.1)["f"].argmax(axis=1)
    assert np.bincount(answers).max() > 0.8 * len(answers)
