import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rbflab import MLP, RBFNetwork, absorb
from rbflab.explore import raw_space, scaling

X, y = raw_space.penguins()
EXPLORER = raw_space.kernel_explorer(X, y)
LESSON = Path(__file__).parents[2] / "notebooks" / "07_your_own_model_and_data.ipynb"


def result_at(k, route):
    EXPLORER.controls["k"].value, EXPLORER.controls["route"].value = k, route
    return EXPLORER.result


def elongation(kernels, k):
    """How many times longer a kernel is along the flipper than along the bill."""
    Sigma = kernels.covariance(k)
    assert Sigma[0, 1] == 0  # it does not tilt
    return np.sqrt(Sigma[0, 0] / Sigma[1, 1])


@pytest.mark.parametrize("k", [3, 9, 30])
def test_circles_become_ellipses_and_nothing_else_changes(k):
    r = result_at(k, "absorb")
    scaled, raw = r["kernels"]
    assert r["report"].ok
    np.testing.assert_array_equal(*r["regions"])
    np.testing.assert_allclose(raw.centers, X.mean(axis=0) + X.std(axis=0) * scaled.centers)
    assert [elongation(scaled, i) for i in range(k)] == pytest.approx([1] * k)
    assert [elongation(raw, i) for i in range(k)] == pytest.approx([X[:, 0].std() / X[:, 1].std()] * k)


@pytest.mark.parametrize("k", [3, 30])
@pytest.mark.parametrize("route", ["centers", "refit"])
def test_the_other_routes_leave_circles_and_make_another_model(k, route):
    r = result_at(k, route)
    assert r["report"].verdict == "different"
    assert elongation(r["kernels"][1], 0) == pytest.approx(1)
    assert np.mean(r["regions"][0] != r["regions"][1]) > 0.02


def test_the_marked_shape_is_the_one_that_appears():
    question = raw_space.SHAPE_QUESTION
    assert elongation(result_at(6, "absorb")["kernels"][1], 0) > 2
    assert "longer along the flipper" in question.options[question.answer]


def test_every_step_of_k_draws_that_many_kernels_in_a_new_picture():
    counts = [k for _, k in EXPLORER.controls["k"].options]
    assert len({EXPLORER.frame(k=k, route="absorb")[0] for k in counts}) == len(counts)
    assert [len(result_at(k, "absorb")["kernels"][1].centers) for k in counts] == counts


def cell_with(words):
    (source,) = [cell.source for cell in nbformat.read(LESSON, 4).cells if words in cell.source]
    return source


class Lesson:
    """The set-up cell, and any other that a test asks for."""

    def __init__(self):
        self.names = {}
        exec(cell_with("import numpy as np"), self.names)

    def load(self, passing="", **settings):
        """Run the cell that a student changes."""
        source = cell_with("FILE = None").replace("a comma.\n", f"a comma.\n{passing}\n")
        for name, value in settings.items():
            source, found = re.subn(rf"(?m)^{name} = \S+", lambda _, line=f"{name} = {value!r}": line, source)
            assert found == 1
        exec(source, self.names)
        return self

    def compare(self, split=0):
        """Run the next, and return each model's mean score, raw and scaled."""
        source = cell_with("scores, ready = ").replace("random_state=0", f"random_state={split}")
        exec(source, self.names)
        closing = re.search("Try `(ready.*?)`", cell_with("Try `ready"))[1]
        assert len(eval(closing, self.names)) == 5
        return {name: np.mean(pair, axis=1) for name, pair in self.names["scores"].items()}


def saved(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return str(path)


@pytest.mark.parametrize("split", [0, *(pytest.param(i, marks=pytest.mark.slow) for i in (1, 2))])
def test_what_the_lesson_says_about_the_penguins_chart(split):
    linear, gaussian, network = (scaled - raw for raw, scaled in Lesson().load().compare(split).values())
    assert max(linear, abs(gaussian)) < 0.04 < network


def test_an_amount_gets_the_regressor():
    scores = Lesson().load(TARGET="body_mass_g", IS_AMOUNT=True).compare()
    assert scores["RBF network"][1] > 0.8


def test_a_failed_load_does_not_pass_for_the_students_file(tmp_path):
    lesson = Lesson().load()
    with pytest.raises(OSError):
        lesson.load(FILE=str(tmp_path / "missing.csv"))
    with pytest.raises(AssertionError, match="did not load"):
        lesson.compare()


@pytest.mark.parametrize(
    ("target", "is_amount", "remedy"),
    [
        ("sex", True, "IS_AMOUNT = False"),
        ("species", True, "IS_AMOUNT = False"),
        ("body_mass_g", False, "IS_AMOUNT = True"),
        ("flipper_length_mm", False, "IS_AMOUNT = True"),
        ("bill_depth_mm", False, "IS_AMOUNT = True"),
        (["sex", "year"], False, "TARGET"),
    ],
)
def test_a_wrong_setting_is_told_which_line_to_change(target, is_amount, remedy):
    with pytest.raises(ValueError, match=remedy):
        Lesson().load(TARGET=target, IS_AMOUNT=is_amount)


@pytest.mark.parametrize(
    ("target", "rows", "is_amount", "remedy"),
    [
        ([0, 1], 60, True, "IS_AMOUNT = False"),
        ([0.5, 1.5], 60, False, "IS_AMOUNT = True"),
        (range(100, 116), 16, False, "IS_AMOUNT = True"),
        (["yes"], 60, False, "same value.*TARGET"),
        (["yes", "no"], 6, False, "6 rows.*FILE"),
    ],
)
def test_a_target_that_cannot_be_scored_is_refused(target, rows, is_amount, remedy, tmp_path):
    frame = pd.DataFrame({"a": np.sin(range(rows)), "y": np.resize(target, rows)})
    with pytest.raises(ValueError, match=remedy):
        Lesson().load(FILE=saved(frame, tmp_path / "t.csv"), TARGET="y", IS_AMOUNT=is_amount)


@pytest.mark.filterwarnings("ignore:.*dropped")
@pytest.mark.parametrize(
    ("fault", "rows"),
    [("names", 60), ("row numbers", 60), ("gaps", 58), ("many classes", 60), ("cp949", 60)],
)
def test_a_remedy_works_when_it_is_typed_into_the_cell(fault, rows, tmp_path):
    frame = pd.DataFrame({"무게": np.sin(range(60)), "y": np.arange(60) % (26 if "classes" in fault else 2)})
    more = {
        "names": {"name": [f"car {i}" for i in range(60)]},
        "row numbers": {"no": range(60)},
        "gaps": {"b": frame["무게"][:6], "c": frame["무게"][:20], "d": frame["무게"].drop([30, 40])},
    }
    encoding = fault if fault == "cp949" else "utf-8"
    path = saved(frame.assign(**more.get(fault, {})), tmp_path / "t.csv", encoding=encoding)
    with pytest.raises(ValueError) as error:
        Lesson().load(FILE=path, TARGET="y")
    remedies = re.findall(r'\b\w+=(?:\[.*?\]|"cp949")', str(error.value))
    assert len(Lesson().load(f"{remedies[0]},", FILE=path, TARGET="y").names["table"].y) == rows


def test_a_file_with_no_header_loads_as_its_error_advises(tmp_path):
    path = saved(load_wine(as_frame=True).frame, tmp_path / "wine.csv", header=False)
    with pytest.raises(ValueError, match="header=False.* 13 "):
        Lesson().load(FILE=path, TARGET="kind")
    assert Lesson().load("header=False,", FILE=path, TARGET=13).names["table"].X.shape == (178, 13)


def test_a_constant_answer_scores_the_share_of_the_most_common_class(tmp_path):
    frame = pd.DataFrame({"a": np.sin(range(200)), "y": ["yes"] * 6 + ["no"] * 194})
    lesson = Lesson().load(FILE=saved(frame, tmp_path / "t.csv"), TARGET="y")
    lesson.compare()
    constant = raw_space.fold_scores(*map(lesson.names.get, ["constant", "table", "folds"]))
    assert constant.mean() == pytest.approx(0.97)


@pytest.mark.filterwarnings("ignore:.*dropped")
def test_rows_with_no_target_are_not_blamed_on_an_input(tmp_path):
    wine = load_wine(as_frame=True).frame
    wine.loc[wine.index % 3 > 0, ["target", "ash"]] = np.nan
    assert len(Lesson().load(FILE=saved(wine, tmp_path / "w.csv"), TARGET="target").names["table"].y) == 60


@pytest.mark.slow
@pytest.mark.filterwarnings("error:Glyph", "ignore::rbflab.KernelWarning")
@pytest.mark.parametrize("kind", ["twenty rows", "with a timestamp and a constant", "only categories"])
def test_the_comparison_runs_on_another_file(kind, tmp_path):
    wine = load_wine(as_frame=True).frame.rename(columns={"target": "품종"})
    if kind == "twenty rows":
        wine = wine[::9]
    if kind == "with a timestamp and a constant":
        wine = wine.assign(tasted=np.random.default_rng(0).normal(1.7e9, 5e7, len(wine)), bottle=0.75)
    if kind == "only categories":
        wine = (wine > wine.median()).map({True: "high", False: "low"}.get).assign(품종=wine["품종"])
    path = saved(wine, tmp_path / "와인.csv", sep=";", decimal=",")
    assert Lesson().load(FILE=path, TARGET="품종").compare()["RBF network"][1] >= 0.8


@pytest.mark.filterwarnings("ignore::rbflab.KernelWarning")
def test_rare_categories_are_better_left_unscaled(tmp_path):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 600))
    frame = pd.DataFrame({"a": 9 * a, "b": 500 * b, "town": [f"t{i}" for i in rng.integers(40, size=600)]})
    frame["y"] = np.where(a**2 + b**2 > 1.4, "out", "in")
    lesson = Lesson().load(FILE=saved(frame, tmp_path / "towns.csv"), TARGET="y")
    ours, names = lesson.compare()["RBF network"][1], lesson.names
    all_scaled = make_pipeline(StandardScaler(), RBFNetwork(standardize=False))
    assert ours > raw_space.fold_scores(all_scaled, names["table"], names["folds"]).mean() + 0.05


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_c_function_agrees_with_the_trained_network_on_every_penguin(tmp_path):
    names = Lesson().names
    exec(cell_with("def to_c"), names)
    net, inputs = names["net"], names["inputs"]
    (tmp_path / "penguin.c").write_text(names["to_c"](absorb(net)), encoding="utf-8")
    command = "cc -std=c99 -Wall -Werror -shared -fPIC penguin.c -o penguin.so -lm"
    subprocess.run(command.split(), cwd=tmp_path, check=True)

    penguin, found = ctypes.CDLL(str(tmp_path / "penguin.so")).penguin, np.full((333, 2), np.nan)
    for X, Y in zip(inputs, found, strict=True):
        penguin((ctypes.c_double * 3)(*X), np.ctypeslib.as_ctypes(Y))
    np.testing.assert_allclose(found, net.predict(inputs), rtol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("bias", [True, False])
def test_the_pytorch_listing(bias):
    torch, names = pytest.importorskip("torch"), {}
    exec(re.search(r"```python\n(.*?)```", cell_with("import torch"), flags=re.S)[1], names)
    torch.manual_seed(0)
    raw, linear = torch.tensor(scaling.penguins()[0]), torch.nn.Linear(3, 3, bias, dtype=torch.float64)
    mu, sigma = raw.mean(dim=0), raw.std(dim=0)
    expected = linear((raw - mu) / sigma).detach()
    names["absorb_into"](linear, mu, sigma)
    torch.testing.assert_close(linear(raw), expected)
    assert [*linear.state_dict()] == ["weight", "bias"]


@pytest.mark.slow
def test_the_batch_norm_rule_against_pytorch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    linear, norm, z = torch.nn.Linear(5, 3), torch.nn.BatchNorm1d(3, eps=0.1), torch.randn(50, 5)
    with torch.no_grad():
        for values in norm.weight, norm.bias, norm.running_mean, norm.running_var:
            values.uniform_(0.5, 2)
        a = norm.weight / torch.sqrt(norm.running_var + norm.eps)
        W, B = a[:, None] * linear.weight, a * (linear.bias - norm.running_mean) + norm.bias
        torch.testing.assert_close(z @ W.T + B, norm.eval()(linear(z)))


@pytest.mark.parametrize(
    ("hidden", "seed"),
    [(3, 0), (3, 1), (3, 2), (2, 3), (4, 4)],
)
def test_eight_bits_cost_little_as_trained_and_much_once_absorbed(hidden, seed):
    inputs, targets = scaling.penguins()
    explorer = raw_space.bits_explorer(MLP.train(inputs, targets, (hidden,), random_state=seed), inputs)
    assert max(explorer.result["moved"]) < 10
    explorer.controls["bits"].value = raw_space.BITS_QUESTION.setting["bits"]
    trained, absorbed = explorer.result["moved"]
    assert trained < 10 and absorbed > 100
