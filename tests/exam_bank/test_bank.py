"""The exam bank: every number in an answer is computed again, in another way than tools/exam_workings.py has.

A question gives its numbers as `$name = numbers$`, and an answer shows its numbers as `\\mathbf{numbers}`.
The function registered under the question's title takes the first, in order, and returns the second.
"""

import re
from ast import literal_eval
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import exam_bank
import numpy as np
import pytest
from scipy import optimize, special, stats
from scipy.spatial.distance import cdist, mahalanobis
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.metrics.pairwise import rbf_kernel

BANK = Path(__file__).parents[2] / "instructor" / "exam"
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
GIVEN = re.compile(r" = ([-\d.,() ]+|\\begin\{pmatrix\}[^$]+)\$")
RESULT = re.compile(r"\\mathbf\{([-\d.,() ]+)\}")
MARK = re.compile(r"\[(\d+)\]")
TAGS = re.compile(r"\*Lesson (\d+), (easy|medium|hard), (\d+) marks\*")


def sections(name):
    _, *parts = re.split(r"^## \d+\. (.+)\n", (BANK / name).read_text(encoding="utf-8"), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


QUESTIONS, ANSWERS = sections("questions.md"), sections("answers.md")
RECOMPUTE = {}


def recomputes(title):
    return lambda function: RECOMPUTE.setdefault(title, function)


def givens(question):
    """Return the question's numbers, as arrays. An equation such as `f(0, 0) = ...` gives none."""
    for text in GIVEN.findall(question):
        if "pmatrix" in text:
            yield np.array([NUMBER.findall(row) for row in text.split(r"\\")], dtype=float)
        else:
            yield np.array(literal_eval(text), dtype=float)


def check(title, question, answer):
    """Fail unless every bold number is exact, or is rightly rounded to three or more significant figures."""
    rest = MARK.sub("", TAGS.sub("", GIVEN.sub("$", question))) + MARK.sub("", RESULT.sub("", answer))
    unchecked = set(re.findall(r"\d+(?:\.\d+)?", re.sub(r"\\frac12|\^\d", "", rest))) - {"0", "1", "2"}
    assert not unchecked, f"Write {unchecked} as a given or as a bold result, so that it is checked."
    shown = NUMBER.findall(" ".join(RESULT.findall(answer)))
    if shown or GIVEN.search(question) or title in RECOMPUTE:
        assert title in RECOMPUTE, "This question has numbers, and nothing recomputes them."
        computed = np.concatenate([np.ravel(value) for value in RECOMPUTE[title](*givens(question))])
        assert len(shown) == len(computed)
        for text, value in zip(shown, computed, strict=True):
            decimals = len(text.partition(".")[2])
            rounded = len(text.replace(".", "").lstrip("-0")) >= 3
            assert abs(float(text) - value) <= (0.5001 * 10.0**-decimals if rounded else 1e-8), (text, value)


def gaussian(X, centers, sigma):
    """Return scikit-learn's design matrix. A flat list is a list of points on a line."""
    X, centers = (np.reshape(points, (len(points), -1)) for points in (X, centers))
    return rbf_kernel(X, centers, gamma=float(0.5 / sigma**2))


@recomputes("A forward pass")
def _(c1, c2, sigma, W, w0, x):
    h = gaussian([x], [c1, c2], sigma)[0]
    return cdist([x], [c1, c2], "sqeuclidean"), h, h @ W + w0, w0


@recomputes("The parts of the network")
def _(D, K, C):
    readout, covariance = K * C + C, len(np.triu_indices(int(D))[0])
    return K * D, K, readout, K * D + K + readout, covariance, K * (D + covariance) + readout


@recomputes("Equally far, but not equally near")
def _(c, Sigma, a, b):
    inverse = np.linalg.inv(Sigma)
    M = np.array([mahalanobis(x, c, inverse) ** 2 for x in (a, b)])
    return inverse[0], M, np.exp(-M / 2), [u @ Sigma @ u / (u @ u) for u in (a - c, b - c)]


@recomputes("XOR with other centres")
def _(c1, c2, sigma):
    H, y = gaussian([(0, 0), (0, 1), (1, 0), (1, 1)], [c1, c2], sigma), [0, 1, 1, 0]
    weights = np.linalg.lstsq(np.c_[H, np.ones(4)], y)[0]
    assert np.allclose(H @ weights[:2] + weights[2], y)
    return H[:3], H[:2].sum(axis=1), weights[1:]


@recomputes("Cover's theorem")
def _(N, *dimensions):
    results = [2**N]
    for K in dimensions:
        separable = separable_labellings(int(N), int(K))
        results += [separable, separable / 2**N]
    return results


@cache
def separable_labellings(N, K):
    """Try every labelling of random points, without the formula. Opposite labellings share a plane."""
    X = np.random.default_rng(0).normal(size=(N, K))
    planes = (
        optimize.linprog(np.zeros(K), -X * np.c_[[1, *y]], -np.ones(N), bounds=(None, None))
        for y in product([-1, 1], repeat=N - 1)
    )
    return 2 * sum(plane.success for plane in planes)


@recomputes("k-means by hand")
def _(X, c):
    first, last = (KMeans(2, init=np.c_[c], max_iter=steps).fit(np.c_[X]) for steps in (1, 50))
    return c.mean(), first.cluster_centers_, last.cluster_centers_, last.inertia_


@recomputes("Clusters are not classes")
def _(n):
    return n.max(axis=1).sum(), n.sum(), n.max(axis=1).sum() / n.sum()


@recomputes("A covariance with no inverse")
def _(X, reg, x):
    c, Sigma = X.mean(axis=0), np.cov(X.T, bias=True)
    M = mahalanobis(x, c, np.linalg.inv(Sigma + reg * np.eye(2))) ** 2
    return c, Sigma[0, 1], np.linalg.eigvalsh(Sigma)[::-1], M


@recomputes("Least squares by hand")
def _(H, y):
    W = np.linalg.lstsq(H, y)[0]
    return H.T @ H, H.T @ y, W, H @ W - y, np.sum((H @ W - y) ** 2) / 2


@recomputes("How far is a cluster from its own centre?")
def _(v, reg):
    X = np.array(list(product([-1, 1], repeat=len(v)))) * np.sqrt(v)  # its covariance is diag(v)
    terms = np.mean(X**2 / (v + reg), axis=0)
    return terms, terms.sum()


@recomputes("The spread of M")
def _(s, few, many, wide):
    a, b, c = (2 * stats.chi2(D).std() / (2 * width**2) for D, width in [(few, s), (many, s), (many, wide)])
    return a, np.exp(a), b, np.exp(b) / 1e6, c, np.exp(c)


@recomputes("A classical rule for the width")
def _(r_max, r, *counts):
    return [(sigma, r**2 / (2 * sigma**2)) for sigma in r_max / np.sqrt(2 * np.array(counts))]


@recomputes("When no kernel fires")
def _(n):
    y = np.repeat(range(3), n.astype(int))
    w0 = np.linalg.lstsq(np.ones((len(y), 1)), np.eye(3)[y])[0]
    return w0, np.mean(y == w0.argmax())


@recomputes("A Gaussian classifier on a line")
def _(A, B, x, prior):
    fits = [stats.norm.fit(points) for points in (A, B)]
    logs = np.array([stats.norm(*fit).logpdf(x) for fit in fits])
    chances = [special.softmax(logs + np.log([p, 1 - p]))[0] for p in (0.5, prior)]
    return [(mean, deviation**2) for mean, deviation in fits], logs, chances


@recomputes("Probabilities from logarithms")
def _(a):
    return a - a.max(), special.softmax(a), -special.log_softmax(a)[1]


@recomputes("Is the gain real?")
def _(wins, losses):
    n = int(wins + losses)
    as_extreme = sum(sum(tosses) >= wins for tosses in product([0, 1], repeat=n))
    return n, 2**n, as_extreme, stats.binomtest(int(wins), n).pvalue


@recomputes("Training, validation and test")
def _(p, N):
    return [stats.binom(N, p).std() / N]


@recomputes("Which change helped?")
def _(A):
    return A[1] - A[0]


@recomputes("Absorbing the input scaling")
def _(w, b, mu, sigma):
    """Read the raw unit off the scaled one, at X = 0 and one step along each input."""
    B, *ends = (w @ [(X1 - mu) / sigma, 2 * X2 - 1] + b for X1, X2 in [(0, 0), (1, 0), (0, 1)])
    return np.mean([0, 1]), ends - B, B


@recomputes("Absorbing the output scaling")
def _(w, b, mu, sigma):
    B, *ends = sigma * (np.array([(0, 0), (1, 0), (0, 1)]) @ w + b) + mu
    return ends - B, B


@recomputes("Equal in algebra, not in floats")
def _(mu, sigma, w, epsilon):
    return w / sigma * mu, epsilon * w / sigma * mu


@recomputes("Exact interpolation")
def _(x, y, sigma, new):
    H, h = gaussian(x, x, sigma), gaussian([new], x, sigma)
    W = np.linalg.solve(H, y)
    return H[0, 1], W, h, h @ W


@recomputes("Invertible, but only just")
def _(r, *sigmas):
    return [(H[0, 1], np.linalg.cond(H)) for H in (gaussian([0, r], [0, r], sigma) for sigma in sigmas)]


@recomputes("Ridge regression")
def _(h, y, ridge):
    weights = [Ridge(float(alpha), fit_intercept=False).fit(np.c_[h], y).coef_ for alpha in (0, ridge)]
    return h @ h, h @ y, weights


@recomputes("Statistical bias and variance")
def _(truth, tau, *models):
    parts = [(f.mean(), (f.mean() - truth) ** 2, f.var()) for f in models]
    return parts, [np.mean((f - truth) ** 2) + tau**2 for f in models]


@recomputes("Normalised kernels")
def _(x, y, sigma, new):
    h = gaussian([new], x, sigma)[0]
    return h, h.sum(), np.average(y, weights=h), np.average(y, weights=gaussian([new], x, 1e6)[0])


@recomputes("Other radial functions")
def _(r, sigma):
    return np.hypot(r, sigma), 1 / np.hypot(r, sigma), special.xlogy(r**2, r)


@recomputes("The delta rule")
def _(W, h, y, eta):
    rule = SGDRegressor(
        penalty=None, fit_intercept=False, learning_rate="constant", eta0=float(eta), max_iter=1, tol=None
    )
    new = rule.fit([h], [y], coef_init=W.copy()).coef_
    return h @ W, new, h @ new, 2 / (h @ h)


@recomputes("Competitive learning")
def _(c, inputs, eta):
    for x in inputs:
        c = c + eta * (x - c) * (np.arange(len(c)) == abs(x - c).argmin())
        yield c


@recomputes("One step for a kernel")
def _(c, sigma, W, x, y, eta):
    def h(c, sigma):
        return gaussian([x], [c], sigma).item()

    gradient = optimize.approx_fprime([W, c, sigma], lambda p: (p[0] * h(*p[1:]) - y) ** 2 / 2)
    return h(c, sigma), W * h(c, sigma), gradient, [W, c, sigma] - eta * gradient


@recomputes("A prediction with an error bar")
def _(sigma, lam, a, y, r):
    h = gaussian([r], [0], sigma)[0, 0]
    precision = np.linalg.inv(a * np.array([[1 + lam, h], [h, 1 + lam]]))  # of the two heights together
    u, v = -precision[1, 0] / precision[1, 1], 1 / precision[1, 1]
    return h, u, u * y, v, 2 * np.sqrt(v), a + a * lam


@recomputes("Attention and kernels")
def _(c1, c2, y, q, sigma):
    dots, h = np.inner([c1, c2], q), gaussian([q], [c1, c2], sigma)[0]
    u = special.softmax(dots / sigma**2)
    return dots, u, u @ y, cdist([q], [c1, c2], "sqeuclidean"), h / h.sum(), np.average(y, weights=h)


@recomputes("More kernels than examples")
def _(h, y):
    alone, both = (np.linalg.lstsq([row], [y])[0] for row in (h * [1, 0], h))
    return alone, np.linalg.norm(alone), both, np.linalg.norm(both)


ITEMS = {item.title: item for item in exam_bank.items().values()}
ORDINALS = ["first", "second", "third", "fourth", "fifth"]

# Words that an answer must hold, from its question's numbers.
CONCLUSIONS = {
    "Equally far, but not equally near": lambda c, Sigma, a, b: (
        f"the {ORDINALS[np.argmax(stats.multivariate_normal(c, Sigma).pdf([a, b]))]} point"
    ),
    "k-means by hand": lambda X, c: ORDINALS[
        np.argmax(KMeans(2, init=np.c_[c]).fit_predict(np.c_[X]) != (c.mean() < X))
    ],
    "A Gaussian classifier on a line": lambda A, B, *_: "AB"[
        np.argmax([stats.norm(*stats.norm.fit(points)).logpdf(-1e4) for points in (A, B)])
    ],
    "Is the gain real?": lambda a, b: (
        "A is better" if stats.binomtest(int(a), int(a + b)).pvalue < 0.05 else "could be luck"
    ),
    "Statistical bias and variance": lambda g, tau, A, B: "AB"[int(np.ptp(B) > np.ptp(A))],
    "One step for a kernel": lambda c, sigma, W, x, y, eta: (
        "towards" if W * gaussian([x], [c], sigma).item() < y else "away"
    ),
}


@pytest.mark.parametrize("title", QUESTIONS)
def test_the_answer_follows_from_the_question(title):
    check(title, QUESTIONS[title], ANSWERS[title])


@pytest.mark.slow
@pytest.mark.parametrize("title", RECOMPUTE)
def test_a_hundred_seeds_give_new_numbers_and_the_right_answers(title):
    papers = {exam_bank.worked(ITEMS[title], seed) for seed in range(100)}
    assert len(papers) >= 4 and exam_bank.worked(ITEMS[title], 7) in papers
    conclusions = set()
    for paper in papers:
        assert paper.question != QUESTIONS[title]
        numbers = list(givens(paper.question))
        assert all(float(f"{n:.4g}") == n for part in numbers for n in part.ravel()), "not easy by hand"
        check(title, paper.question, paper.answer)
        if bold := " ".join(re.findall(r"\*\*(.+?)\*\*", paper.answer)):
            assert CONCLUSIONS[title](*numbers) in bold
            conclusions.add(bold)
    assert len(conclusions) > 1 or title not in CONCLUSIONS


def edits(text, pattern):
    """Yield the text with each number inside the pattern changed in turn, by one in its last place."""
    for place in pattern.finditer(text):
        for number in NUMBER.finditer(text, *place.span(1)):
            decimals = len(number[0].partition(".")[2])
            edited = f"{float(number[0]) + 10.0**-decimals:.{decimals}f}"
            yield text[: number.start()] + edited + text[number.end() :]


@pytest.mark.parametrize("title", RECOMPUTE)
def test_an_edited_question_gets_its_new_answer_or_is_refused(title):
    for question in edits(QUESTIONS[title], GIVEN):
        try:
            item = exam_bank.worked(replace(ITEMS[title], question=question))
        except ValueError as error:
            assert "assumes that" in str(error)
        else:
            check(title, question, item.answer)


@pytest.mark.parametrize("title", RECOMPUTE)
def test_an_edited_answer_is_noticed(title):
    for answer in edits(ANSWERS[title], RESULT):
        with pytest.raises(AssertionError):
            check(title, QUESTIONS[title], answer)


@pytest.mark.parametrize(
    ("question", "answer", "complaint"),
    [
        ("Double $x = 3$. [1]", r"$\mathbf{6}$ [1]", "nothing recomputes"),
        ("Double $x = 1$. [1]", "It is 2 [1]", "nothing recomputes"),
        ("Double three. [1]", "It is 6 [1]", "bold result"),
        ("Double 3. [1]", "It is six [1]", "as a given"),
    ],
)
def test_a_new_numerical_question_needs_a_recomputation(question, answer, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check("A new question", question, answer)


@pytest.mark.parametrize("title", QUESTIONS)
def test_the_marks_add_up(title):
    def marks(text):
        return [sum(map(int, MARK.findall(part))) for part in re.split(r"^\([a-z]\) ", text, flags=re.M)[1:]]

    assert marks(QUESTIONS[title]) == marks(ANSWERS[title])
    assert sum(marks(QUESTIONS[title])) == int(TAGS.search(QUESTIONS[title])[3])


def test_questions_and_answers_are_numbered_alike():
    for name in "questions.md", "answers.md":
        headings = re.findall(r"^## (.+)", (BANK / name).read_text(encoding="utf-8"), flags=re.M)
        assert headings == [f"{number}. {title}" for number, title in enumerate(QUESTIONS, 1)]
