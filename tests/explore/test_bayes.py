import pytest

from rbflab import GaussianClassifier, load_mnist
from rbflab.explore import bayes


def test_the_shortcut_scores_as_a_refit_does_and_peaks_in_the_middle(at):
    digits = load_mnist(2000, n_val=500, n_test=0)
    X, y, X_val, y_val = digits.X_train, digits.y_train, digits.X_val, digits.y_val
    explorer = bayes.reg_explorer(X, y, X_val, y_val)
    tiny, middling, huge = results = [at(explorer, reg=reg) for reg in [1e-6, 0.03, 10]]
    for r in results:
        model = GaussianClassifier(r["reg"]).fit(X, y)
        assert (r["train"], r["val"]) == pytest.approx((model.score(X, y), model.score(X_val, y_val)))
    assert tiny["train"] >= middling["train"] > huge["train"]
    assert middling["val"] > max(tiny["val"], huge["val"])
    assert huge["samples"].var() == pytest.approx(10, rel=0.1)
