import pytest
from sklearn.metrics.cluster import contingency_matrix

from rbflab import kmeans, load_mnist
from rbflab.explore import clusters


@pytest.mark.parametrize(("k", "every_digit_has_a_cluster"), [(2, False), (10, False), (40, True)])
def test_purity_and_names_follow_the_contingency_table(k, every_digit_has_a_cluster, at):
    digits = load_mnist(3000, n_test=0)
    X, y = digits.X_train, digits.y_train
    r = at(clusters.centers_explorer(X, y), k=k)
    counts = contingency_matrix(y, kmeans(X, k).labels)
    assert r["purity"] == pytest.approx(counts.max(axis=0).sum() / len(y))
    assert r["by_digit"] @ counts.sum(axis=1) == pytest.approx(r["purity"] * len(y))
    assert r["names"].tolist() == counts.argmax(axis=0).tolist()
    assert (len(set(r["names"])) == 10) == every_digit_has_a_cluster
