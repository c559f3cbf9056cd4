import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from rbflab import GaussianClassifier, load_mnist
from rbflab.explore import bayes


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_the_shortcut_scores_as_a_refit_does_and_peaks_in_the_middle(seed, at):
    digits = load_mnist(3000, n_val=1000, n_test=0, random_state=seed)
    X, y, X_val, y_val = digits.X_train, digits.y_train, digits.X_val, digits.y_val
    explorer = bayes.reg_explorer(X, y, X_val, y_val)
    results = {reg: at(explorer, reg=reg) for _, reg in explorer.controls["reg"].options}
    for reg in [1e-4, 10]:
        model = GaussianClassifier(reg, priors=None).fit(X, y)
        scores = model.score(X, y), model.score(X_val, y_val)
        assert (results[reg]["train"], results[reg]["val"]) == pytest.approx(scores)
    assert results[10]["samples"].var() == pytest.approx(10, rel=0.1)

    best = max(r["val"] for r in results.values())
    assert all(results[reg]["val"] > best - 0.015 for reg in [0.03, 0.05, 0.1])
    assert max(results[1e-6]["val"], results[10]["val"]) < best - 0.05
    assert max(r["train"] for r in results.values()) <= results[1e-6]["train"] + 0.001


def test_one_shared_covariance_gives_scikit_learns_lda():
    X, y = bayes.two_classes()
    log_ratio = np.diff(bayes._with_one_covariance(X, y).log_density(X)).ravel()
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).decision_function(X)
    np.testing.assert_allclose(log_ratio, theirs, atol=1e-9)


def test_a_larger_prior_moves_the_boundary_towards_the_other_class(at):
    X, y = bayes.two_classes()
    explorer = bayes.prior_explorer(X, y)
    results = {prior: at(explorer, prior=prior) for _, prior in explorer.controls["prior"].options}
    assert np.all(np.diff([np.mean(r["difference"] > 0) for r in results.values()]) > 0)
    assert results[0.9]["missed"][0] > results[0.5]["missed"][0] + 10
    for prior, r in results.items():
        wrong = GaussianClassifier(0, priors=[1 - prior, prior]).fit(X, y).predict(X) != y
        assert r["missed"].tolist() == [np.sum(wrong[y == 0]), np.sum(wrong[y == 1])]
