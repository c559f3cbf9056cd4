"""Each homework function: what wrong answers earn and are told, and that other right answers pass.

A wrong answer is the one in solutions.py with one piece of text replaced. All of it runs in this process,
which is many times quicker than a kernel.
"""

import re
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest

pytest.importorskip("nbgrader", reason="grading needs the 'teach' extra")

from rbflab_teach.hidden import Failed

from . import challengers

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
MASTERS = sorted(Path(__file__).parents[2].glob("instructor/source/*/*.ipynb"))
CELLS = {(path.stem, cell.id): cell for path in MASTERS for cell in nbformat.read(path, as_version=4).cells}
QUESTIONS = {name.removesuffix("-answer"): hw for hw, name in CELLS if name.endswith("-answer")}
PIECES = Path(__file__).with_name("solutions.py").read_text(encoding="utf-8").split("# %% ")[1:]
SOLUTIONS = dict(piece.split("\n", 1) for piece in PIECES)
BEGIN = "# the body"

# Text in the solution, what a student wrote in its place, the points earned, and words in the feedback.
WRONG = {
    "q1_farthest_first": [
        (".min(axis=1).argmax()", ".sum(axis=1).argmax()", 0, "wrong values"),
        ("cdist(X, centers).min", "cdist(X, centers, 'cityblock').min", 0, "wrong values"),
        ("X[:1]", "X[[X[:, 0].argmin()]]", 0, "wrong values"),
        ("np.array_equal(labels, previous)", "previous is not None", 0, "wrong values"),
        ("    while True:", "    for step in range(11):\n        if step == 10: return centers", 0, "values"),
        ("labels = None", "labels = rbflab.kmeans(X, 1).labels + k", 0, "calls rbflab"),
        ("cdist(X, centers).min(axis=1).argmax()", "~cdist(X[::-1], centers).min(1).argmax()", 9, "equally"),
        ("np.unique(labels)", "range(k)", 12, "has no points"),
        ("return centers", "return centers[np.unique(labels)]", 12, "wrong shape"),
        ("return centers", "return centers * np.isin(range(k), labels)[:, None]", 12, "has no points"),
    ],
    "q3_merge": [
        (" + between", "", 3, "covariance is not"),
        ("p * q * ", "0.25 * ", 3, "covariance is not"),
        ("np.outer(c_a - c_b, c_a - c_b)", "np.diag((c_a - c_b) ** 2)", 3, "covariance is not"),
        ("np.outer(c_a - c_b, c_a - c_b)", "np.outer(c_b, c_b)", 3, "covariance is not"),
        ("p * c_a + q * c_b", "(c_a + c_b) / 2", 5, "centre is not"),
        ("p * Sigma_a", "p * Sigma_a * np.divide(n_a - 1, n_a - 1)", 8, "one point"),
        ("p * c_a + q * c_b, ", "", 0, "return 2 things"),
    ],
    "q4_widths": [
        ("1 : p + 1", ":p", 0, "wrong values"),
        ("np.sqrt(nearest.mean(axis=1))", "np.sqrt(nearest).mean(axis=1)", 0, "wrong values"),
        ("** 2).sum(axis=2)", "** 2).mean(axis=2)", 0, "wrong values"),
        ("squared, axis=1)[:, 1 : p + 1]", "np.where(squared, squared, np.inf))[:, :p]", 7, "same place"),
        ("mean(axis=1)", "mean(axis=1, keepdims=True)", 0, "wrong shape"),
    ],
    "q5_heavy_tail": [
        ("2 * alpha * ", "2 * ", 0, "wrong values"),
        ("widths**2", "widths", 0, "wrong values"),
        ("** -alpha", "** -1", 0, "wrong values"),
        ("    return", "    squared = ((X[:, None] - centers) ** 2).sum(axis=2)\n    return", 10, "x D"),
    ],
    "q7_leave_one_out": [
        (" - leverage * Y", "", 0, "wrong values"),
        ("ridge * ", "1e-9 * ", 0, "wrong values"),
        ("ridge * np.eye(H.shape[1])", "ridge", 0, "wrong values"),
        ("ridge * ", "(ridge or 0.01) * ", 18, "ridge is 0"),
        (".sum(axis=1, keepdims=True)", ".sum(axis=1).mean()", 0, "wrong values"),
    ],
    "q1_linear_rule": [
        ("np.log(priors)", "priors", 7, "priors differ"),
        ("np.log(priors)", "0", 7, "lack log P(j)"),
        ("0.5 * ", "", 0, "wrong values"),
        ("solve(Sigma,", "solve(np.diag(np.diag(Sigma)),", 0, "wrong values"),
        ("return W,", "return W.T,", 0, "swapped"),
    ],
    "q3_missing_pixels": [
        ("Sigma[np.ix_(seen, seen)]", "np.linalg.inv(np.linalg.inv(Sigma)[seen][:, seen])", 0, "values"),
        ("Sigma[np.ix_(seen, seen)]", "np.diag(Sigma[seen, seen])", 0, "wrong values"),
        ("Sigma[np.ix_(seen, seen)]", "Sigma[: seen.sum(), : seen.sum()]", 0, "wrong values"),
        ("Sigma[np.ix_(seen, seen)]", "np.squeeze(Sigma[np.ix_(seen, seen)])", 13, "LinAlgError"),
        ("np.log(np.diag(L)).sum()", "0.5 * np.log(np.linalg.det(L @ L.T))", 11, "underflows"),
        ("len(L)", "len(mean)", 0, "wrong values"),
    ],
    "q4_fill_in": [
        ("@ slopes", "@ (0 * slopes)", 0, "wrong values"),
        (" - mean[seen]", "", 0, "wrong values"),
        ("Sigma[np.ix_(seen, seen)]", "np.diag(Sigma[seen, seen])", 0, "wrong values"),
        ("X.copy()", "X - mean", 12, "as they were given"),
        ("return filled", "return np.where(seen, X, filled.clip(0, 1))", 12, "not be clipped"),
        ("return filled", "return np.where(seen, X, filled.clip(0))", 12, "below 0"),
        ("return filled", "return filled[:, ~seen]", 0, "wrong shape"),
    ],
    "q6_least_cost": [
        ("scores.max(axis=1, keepdims=True)", "scores.max()", 7, "its own maximum"),
        ("scores.max(axis=1, keepdims=True)", "0", 7, "are large"),
        ("odds @", "scores @", 0, "lowest expected cost"),
        ("cost.T", "(cost if len(cost) == len(cost.T) else cost.T)", 0, "lowest expected cost"),
        ("cost.T", "cost[: len(cost.T)].T", 8, "more actions"),
        ("argmin(axis=1)", "min(axis=1)", 0, "index of a row"),
    ],
    "q1_whitening": [
        ("w @ A", "w @ A.T", 0, "weights W"),
        ("b - W", "b + W", 0, "biases B"),
        ("W @ m", "w @ m", 0, "biases B"),
        ("w @ A", "np.linalg.solve(np.linalg.inv(A).T, w.T).T", 7, "LinAlgError"),
    ],
    "q2_new_scaler": [
        ("[:, None]", "", 6, "several outputs"),
        ("sigma * b", "b", 0, "biases"),
        ("(sigma / sigma_new)", "(sigma_new / sigma)", 0, "weights"),
    ],
    "q3_logistic_units": [
        ("if i < len", "elif i < len", 7, "several hidden"),
        ("b - w.sum", "b - 2 * w.sum", 0, "old outputs"),
        ("if i > 0", "if i > 0 or len(layers) == 1", 8, "no hidden layer"),
        ("w.sum(axis=1)", "w.sum()", 0, "old outputs"),
    ],
    "q4_lost_scaler": [
        ("np.linalg.norm(w, axis=0) / np.linalg.norm(W, axis=0)", "(w / W).mean(axis=0)", 7, "are zero"),
        ("np.linalg.norm(w, axis=0) / np.linalg.norm(W, axis=0)", "w.sum(0) / W.sum(0)", 7, "sums to zero"),
        ("np.linalg.norm(w, axis=0) / np.linalg.norm(W, axis=0)", "w.max(0) / W.max(0)", 7, "negative"),
        ("lstsq(W", "lstsq(w", 0, "mu is wrong"),
        ("lstsq(W, b - B)[0]", "solve(W, b - B)", 7, "LinAlgError"),
        ("lstsq(W, b - B)", "lstsq(W[: len(sigma)], (b - B)[: len(sigma)])", 7, "first units"),
    ],
    "q7_repair": [
        ("W @ mu", "W @ (mu / (sigma + (sigma == 0)))", 9, "mu is not 0"),
        ("sigma[:, None]", "sigma", 9, "several outputs"),
    ],
    "q8_inspector": [("except Exception", "except (AssertionError, ValueError)", 14, "must return False")],
    "q2_tents": [
        ("np.maximum(0, 1 - r / sigma)", "1 - r / sigma", 10, "exactly 0"),
        ("np.abs", "", 0, "wrong values"),
        ("1 - r / sigma", "(1 - r) / sigma", 0, "wrong values"),
        ("x[:, None] - centers", "x - centers[:, None]", 0, "swapped"),
    ],
    "q3_with_bias": [
        ("A[N, N] = 0", "pass", 10, "do not sum to zero"),
        ("solution[:N], solution[N]", "np.linalg.solve(H, y), 0", 10, "do not sum to zero"),
        ("solution[:N], solution[N]", "np.linalg.solve(H, y - y.mean()), y.mean()", 10, "do not sum to zero"),
        ("solution[:N], solution[N]", "solution[1:], solution[0]", 0, "does not equal the targets"),
    ],
    "q5_exact_errors": [
        ("tau**2", "tau", 7, "standard deviation"),
        ("S @ g - g", "g - S @ g", 8, "reversed"),
        ("S @ g - g", "(S @ g - g) ** 2", 8, "is squared"),
        ("S**2", "S", 7, "Square each entry"),
        ("np.sum(S**2, axis=1)", "np.diag(S)", 12, "squares of a row"),
        ("ridge * np.eye(H.shape[1])", "ridge", 10, "With a ridge"),
    ],
    "q7_gradient": [
        ("H @ w - y", "y - H @ w", 0, "sign"),
        ("2 * offsets", "-2 * offsets", 0, "sign"),
        ("H @ w - y", "(H @ w - y) / len(x)", 0, "a mean"),
        ("H @ w - y", "(y - H @ w) / len(x)", 0, "x - c. The result is a mean"),
        ("H**2", "H", 0, "wrong values"),
        ("w * (", "(", 0, "wrong values"),
        ("w * (", "w.mean() * (", 13, "several kernels"),
        ("2 * offsets", "2 * offsets**2 / offsets", 17, "on a centre"),
    ],
}
# To find these is the question, so the self-checks must not give them away.
LEFT_TO_FIND = {
    "q7_repair": [
        ("np.inf", "1", 10, "constant"),
        ("absorbed[0] = W, b - W @ mu", "b -= W @ mu\n    absorbed[0] = W, b", 10, "changes its arguments"),
        ("w, b = absorbed[-1]", "w, b = layers[-1]", 10, "no hidden layer"),
    ],
    "q8_inspector": [
        ("return True", "return False", 0, "rejects a correct"),
        ("in [3, 2], ", "in ", 13, "no hidden layer"),
        ("[3, 4, 5, 2]", "[3, 4, 2]", 13, "more than one"),
        ("[6.0, 7.0, 2.0]", "[6.0, 8.0, 2.0]", 13, "constant input"),
        ("expect(numbers(*lent), numbers(*arguments))", "pass", 13, "changes the layers"),
        ("numbers(*lent), numbers(*arguments)", "numbers(lent[0]), numbers(arguments[0])", 13, "the ranges"),
        ("rng.uniform(-9, 9, (50, 3))", "rng.uniform(x_low, x_high + [0, 1, 0], (50, 3))", 14, "only inside"),
    ],
}
# Right answers by another method. Each is put in front of the solution.
RIGHT = {
    "q1_farthest_first": """
        centers = [X[0]]
        for _ in range(k - 1):
            centers.append(max(X, key=lambda x: min(sum((x - c) ** 2) for c in centers)))
        for _ in range(100):
            labels = np.argmin([np.linalg.norm(X - c, axis=1) for c in centers], axis=0)
            centers = [X[labels == i].mean(0) if i in labels else c for i, c in enumerate(centers)]
        return centers[::-1]""",
    "q3_merge": """
        c = (n_a * c_a + n_b * c_b) / (n_a + n_b)
        moments = n_a * (Sigma_a + np.outer(c_a, c_a)) + n_b * (Sigma_b + np.outer(c_b, c_b))
        return [c, moments / (n_a + n_b) - np.outer(c, c)]""",
    "q4_widths": """
        squared = (centers**2).sum(1)[:, None] - 2 * centers @ centers.T + (centers**2).sum(1)
        np.fill_diagonal(squared, np.inf)
        return np.sqrt(np.sort(squared)[:, :p].mean(axis=1))""",
    "q5_heavy_tail": """
        r = [np.linalg.norm(X - c, axis=1) / width for c, width in zip(centers, widths)]
        return np.exp(-alpha * np.log1p(np.square(r) / 2 / alpha)).T""",
    "q7_leave_one_out": """
        U, values, _ = np.linalg.svd(H, full_matrices=False)
        shrink = values**2 / (values**2 + ridge)
        return Y - (Y - U * shrink @ (U.T @ Y)) / (1 - U**2 @ shrink)[:, None]""",
    "q1_linear_rule": """
        W = (means @ np.linalg.inv(Sigma)).T
        return W - W[:, :1], 7 + np.log(priors)[None] - np.diag(means @ W) / 2""",
    "q3_missing_pixels": """
        from scipy.stats import multivariate_normal
        return multivariate_normal(mean[seen], Sigma[seen][:, seen]).logpdf(X[:, seen])""",
    "q4_fill_in": """
        Q = np.linalg.inv(Sigma)[~seen]
        for x in X:
            x[~seen] = mean[~seen] - np.linalg.inv(Q[:, ~seen]) @ Q[:, seen] @ (x - mean)[seen]
        return X""",
    "q6_least_cost": """
        return [np.logaddexp.reduce(row + np.log(cost), axis=1).argmin() for row in scores]""",
    "q1_whitening": """
        return [A.T @ row for row in w], [bias - row @ A @ m for row, bias in zip(w, b)]""",
    "q2_new_scaler": """
        w *= sigma[:, None]
        return (w.T / sigma_new).T, b * sigma / sigma_new + (mu - mu_new) / sigma_new""",
    "q3_logistic_units": """
        for (w, b), (w_next, b_next) in zip(layers, layers[1:]):  # by tanh(u) = 1 - 2 g(-2u)
            w *= -2; b *= -2; b_next += w_next.sum(axis=1); w_next *= -2
        return tuple(layers)""",
    "q4_lost_scaler": """
        sigma = np.nanmedian(w / W, axis=0)
        return np.array([np.linalg.pinv(w) @ (b - B) * sigma, sigma])""",
    "q7_repair": """
        new, varies = deepcopy(layers), x_high > x_low
        slopes = np.divide(2, x_high - x_low, out=np.zeros(len(x_low)), where=varies)
        new[0] = new[0][0] * slopes, new[0][1] - new[0][0] @ (slopes * x_low + varies)
        (w, b), size = new[-1], (y_high - y_low) / 1.6
        return [*new[:-1], (np.diag(size) @ w, y_low + (b + 0.8) * size)]""",
    "q8_inspector": """
        from itertools import product
        rng = np.random.default_rng(5)
        for D, hidden, C, constant in product([1, 2], [[], [2], [2, 2]], [1, 2], [0, 1]):
            x_low, y_low = rng.uniform(1, 2, D), rng.uniform(1, 2, C)
            x_high = x_low + np.r_[3 - 3 * constant, [4] * (D - 1)]
            args = random_network([D, *hidden, C], rng), x_low, x_high, y_low, 3 * y_low
            X, before = rng.uniform(0, 7, (40, D)), repr(args)
            want = predict_scaled(*args, X)
            try:
                if not np.allclose(forward(candidate(*args), X), want, 0, 1e-10) or repr(args) != before:
                    return np.False_
            except Exception:
                return np.False_
        return np.True_""",
    "q2_tents": """
        return [[1 - abs(a - c) / sigma if abs(a - c) < sigma else 0 for c in centers] for a in x]""",
    "q3_with_bias": """
        a, b = np.linalg.solve(H, y), np.linalg.solve(H, np.ones(len(y)))
        return a - a.sum() / b.sum() * b, np.array([a.sum() / b.sum()])""",
    "q5_exact_errors": """
        S = H @ np.linalg.pinv(H.T @ H + ridge * np.eye(len(H.T))) @ H.T
        return np.array([(S - np.eye(len(g))) @ g, np.diag(S @ S.T) * tau * tau])""",
    "q7_gradient": """
        h = [sigma**2 / (sigma**2 + (x - c) ** 2) for c in centers]
        f = sum(weight * column for weight, column in zip(w, h))
        return [2 * w[k] * sum((f - y) * (x - c) * h[k] ** 2) / sigma**2 for k, c in enumerate(centers)]""",
}


def points(question):
    return CELLS[QUESTIONS[question], question].metadata.nbgrader.points


def in_front(code):
    """Return the replacement that puts code, indented by eight spaces, before the solution."""
    return BEGIN, f"if True:{code}\n    {BEGIN}"


@cache
def given(assignment):
    """The code of the assignment's own cells, with their experiments switched off."""
    cells = [cell for (_, name), cell in CELLS.items() if name.startswith(assignment)]
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    return compile(code.replace("@self_check", ""), assignment, "exec")


class Attempt:
    """One answer to one question."""

    def __init__(self, question, old="", new=""):
        assignment, self.names = QUESTIONS[question], {"__name__": "student"}
        answer = SOLUTIONS[question].replace("):\n", f"):\n    {BEGIN}\n", 1)
        assert not old or answer.count(old) == 1
        exec(given(assignment), self.names)
        exec(answer.replace(old, new), self.names)
        self.function = re.search(r"def (\w+)", answer)[1]
        tests = CELLS[assignment, question].source.replace("@self_check", "")
        exec(tests.replace("\nhidden_tests()", ""), self.names)
        self.self_check = self.names[re.search(r"def (check_\w+)", tests)[1]]

    def grade(self, seed=1):
        """Return the points, and what the student is told."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NBGRADER_EXECUTION", "autograde")
            patch.setenv("RBFLAB_SEED", str(seed))
            self.marks = self.names["hidden_tests"]()
        errors = [part.error for part in self.marks.parts if part.error]
        told = [str(error) if isinstance(error, Failed) else type(error).__name__ for error in errors]
        return self.marks.total, " ".join(self.marks.notes + told)

    def convert(self, form):
        """Make the function give each of its arrays in another form."""
        function = self.names[self.function]

        def converted(result):
            return [converted(item) for item in result] if isinstance(result, tuple | list) else form(result)

        self.names[self.function] = lambda *args: converted(function(*args))
        return self


def each(table):
    return [(question, *row) for question, rows in table.items() for row in rows]


def test_every_function_has_wrong_and_right_answers_here():
    assert set(WRONG) == set(RIGHT) == set(QUESTIONS) - {"q7_challenge"}


@pytest.mark.parametrize(("question", "old", "new", "earned", "words"), each(WRONG) + each(LEFT_TO_FIND))
def test_a_wrong_answer_earns_its_part_and_is_told_why(question, old, new, earned, words):
    for seed in 1, 2718:
        total, told = Attempt(question, old, new).grade(seed)
        assert total == earned
        assert words in told


@pytest.mark.parametrize(("question", "old", "new"), [row[:3] for row in each(WRONG)])
def test_the_self_check_warns_of_a_wrong_answer(question, old, new):
    with pytest.raises((AssertionError, ValueError)):  # NumPy's own errors show as a traceback
        Attempt(question, old, new).self_check()


@pytest.mark.parametrize(("question", "old", "new"), [row[:3] for row in each(LEFT_TO_FIND)])
def test_the_self_check_leaves_the_hunt_to_the_student(question, old, new):
    assert Attempt(question, old, new).self_check() is None


@pytest.mark.parametrize("question", RIGHT)
def test_every_part_can_be_lost_and_the_parts_add_up(question):
    lost = set()
    for old, new, *_ in WRONG[question] + LEFT_TO_FIND.get(question, []):
        attempt = Attempt(question, old, new)
        attempt.grade()
        lost |= {part.label for part in attempt.marks.parts if not part.earned}
    assert lost == {part.label for part in attempt.marks.parts}
    assert sum(part.points for part in attempt.marks.parts) == points(question)


@pytest.mark.parametrize("question", RIGHT)
def test_a_right_answer_in_another_form_earns_everything(question):
    for attempt in (
        Attempt(question, *in_front(RIGHT[question])),
        Attempt(question).convert(lambda array: np.asarray(array).tolist()),
        Attempt(question).convert(np.float32),
    ):
        attempt.self_check()
        assert attempt.grade(seed=31) == (points(question), "")


@pytest.mark.parametrize("question", RIGHT)
def test_a_constant_or_a_missing_return_earns_nothing(question):
    assert Attempt(question).convert(np.zeros_like).grade()[0] == 0
    attempt = Attempt(question, *in_front(" return"))
    total, told = attempt.grade()
    assert total == 0 and "`return` missing" in told
    with pytest.raises(AssertionError, match="`return` missing"):
        attempt.self_check()


def test_the_unrepaired_draft_earns_nothing():
    assert (
        Attempt("q7_repair", *in_front(" return draft(layers, x_low, x_high, y_low, y_high)")).grade()[0] == 0
    )


def test_an_inspector_that_allows_no_round_off_is_warned_and_loses_that_part():
    attempt = Attempt("q8_inspector")
    inspect, solution = attempt.names["keeps_contract"], Attempt("q7_repair").names["repaired"]
    arguments = [(np.ones((1, 1)), np.ones(1))], *np.array([[0.0], [2.0], [0.0], [1.6]])

    def too_strict(candidate):
        return inspect(candidate) and candidate(*arguments)[0][0] == solution(*arguments)[0][0]

    attempt.names.update(keeps_contract=too_strict, repaired=solution)
    total, told = attempt.grade()
    assert total == 13 and "or round-off" in told
    with pytest.raises(AssertionError, match="allow for round-off"):
        attempt.names["each_other"]()


def test_running_out_of_time_on_the_large_case_costs_only_that_part():
    attempt = Attempt("q7_leave_one_out", BEGIN, "if len(H) > 1000: raise KeyboardInterrupt")
    assert attempt.grade() == (12, "KeyboardInterrupt")


def test_the_self_check_warns_of_a_slow_leave_one_out(monkeypatch):
    seconds = iter(range(0, 100, 5))
    with monkeypatch.context() as patch, pytest.raises(AssertionError, match="Fit only once"):
        for clock in "perf_counter", "process_time":
            patch.setattr(f"time.{clock}", lambda: next(seconds))
        Attempt("q7_leave_one_out").self_check()


@pytest.mark.parametrize(("errors", "earned"), [(81, 0), (80, 10), (41, 10), (40, 15), (13, 15), (12, 20)])
def test_the_challenge_gives_its_levels_and_the_fraction_reached(errors, earned):
    """The Gaussian classifier reads all but 100 of these digits, and the challenger all but `errors`."""
    X, y = np.tile(np.eye(2), (100, 1)), np.tile([0, 1], 100)
    y_new = np.where(np.arange(200) < 100, 1 - y, y)
    attempt = Attempt("q7_challenge")
    attempt.names["draw_digits"] = lambda *_, **__: (X, y, X, y_new)
    attempt.names["challenger"] = lambda *_: list(np.where(np.arange(200) < errors, 7, y_new))
    total, told = attempt.grade()
    assert total == earned and f"Your errors are {errors}.0%" in told
    assert attempt.self_check().endswith(f"Points on this draw: {earned}.")


def test_a_borrowed_challenger_earns_nothing():
    borrowed = " return rbflab.GaussianClassifier().fit(X_train, y_train).predict(X_new)"
    attempt = Attempt("q7_challenge", *in_front(borrowed))
    attempt.names["draw_digits"] = lambda *_, **__: (np.eye(4), np.arange(4) % 2) * 2
    total, told = attempt.grade()
    assert total == 0 and "calls rbflab" in told
    with pytest.raises(AssertionError, match="Write this yourself"):
        attempt.self_check()


@pytest.mark.slow
def test_the_lessons_best_code_is_far_from_full_points_in_the_challenge():
    names = Attempt("q7_challenge").names
    X, y, X_new, y_new = names["draw_digits"](5, final=True)
    F, F_new = (challengers.described(A, challengers.upright, challengers.strokes) for A in (X, X_new))
    for classify in challengers.gaussians, challengers.network:
        answers = classify(F, y, F_new)
        fraction, earned = names["contest"](lambda *_, answers=answers: answers, X, y, X_new, y_new)
        assert fraction > 0.18 and earned in (10, 15)


def test_no_cause_is_named_that_the_result_does_not_show():
    assert "tau" not in Attempt("q5_exact_errors", "S**2", "S").grade()[1]
    assert (
        Attempt("q5_exact_errors", "S**2", "S**4").grade()[1].startswith("The variance is wrong. Not tested")
    )
