import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics.cluster import contingency_matrix

from rbflab import kmeans, load_mnist
from rbflab.explore import clusters


@pytest.fixture(scope="module", params=[0, pytest.param(1, marks=pytest.mark.slow)])
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def digits(seed):
    return load_mnist(3000, n_test=0, random_state=seed)


@pytest.fixture(scope="module")
def explorer(digits, seed):
    return clusters.centers_explorer(digits.X_train, digits.y_train, seed)


@pytest.mark.parametrize("k", [2, 10, 40])
def test_purity_and_names_follow_the_contingency_table(k, digits, seed, explorer, at):
    X, y = digits.X_train, digits.y_train
    r = at(explorer, k=k)
    counts = contingency_matrix(y, kmeans(X, k, seed).labels)
    assert r["purity"] == pytest.approx(counts.max(axis=0).sum() / len(y))
    assert r["by_digit"] @ counts.sum(axis=1) == pytest.approx(r["purity"] * len(y))
    assert r["names"].tolist() == counts.argmax(axis=0).tolist()


def test_ten_clusters_leave_some_classes_out(explorer, at):
    named = np.bincount(at(explorer, k=10)["names"], minlength=10)
    assert named.min() == 0 and named.max() >= 2


def test_more_clusters_are_purer_and_a_step_fits_nothing(explorer, at, monkeypatch):
    monkeypatch.delattr(clusters, "kmeans")
    ks = [k for _, k in explorer.controls["k"].options]
    assert np.all(np.diff([at(explorer, k=k)["purity"] for k in [2, 5, 10, 20, 40]]) > 0)
    assert len({explorer.frame(k=k)[0] for k in ks}) == len(ks)


def test_a_mixed_clusters_main_directions_lead_from_its_sevens_to_its_nines(digits, seed):
    X, y = digits.X_train, digits.y_train
    groups = kmeans(X, 30, seed).labels
    inside = groups == contingency_matrix(y, groups)[[7, 9]].min(axis=0).argmax()
    position = PCA(3, whiten=True, svd_solver="full").fit_transform(X[inside])
    gap = position[y[inside] == 7].mean(axis=0) - position[y[inside] == 9].mean(axis=0)
    assert np.abs(gap).max() > 0.8  # standard deviations


def test_a_seven_is_often_nearer_to_a_nine_than_to_another_seven(digits):
    sevens, nines = (digits.X_train[digits.y_train == j][:200] for j in (7, 9))
    to_nine = np.linalg.norm(sevens - nines, axis=1)
    to_seven = np.linalg.norm(sevens - np.roll(sevens, 1, axis=0), axis=1)
    assert 0.2 < np.mean(to_nine < to_seven) < 0.5
