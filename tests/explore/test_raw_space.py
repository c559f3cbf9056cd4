from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from rbflab.explore import raw_space

X, y = raw_space.penguins()
LESSON = Path(__file__).parents[2] / "notebooks" / "07_your_own_model_and_data.ipynb"


def result_at(k, route):
    explorer = raw_space.kernel_explorer(X, y)
    explorer.controls["k"].value, explorer.controls["route"].value = k, route
    return explorer.result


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


def run_last_section(line=None):
    """Run the lesson's set-up cell and its comparison, with the line that a student changes."""
    cells = [cell.source for cell in nbformat.read(LESSON, 4).cells if cell.cell_type == "code"]
    at = next(i for i, source in enumerate(cells) if source.startswith("table = "))
    names = {}
    for source in (cells[0], line or cells[at], cells[at + 1]):
        exec(source, names)
    return names["scores"]


def test_what_the_lesson_says_about_the_penguins_chart():
    textbook, gaussian, good = run_last_section().values()
    assert abs(gaussian[1] - gaussian[0]) < 0.05 < good[1] - good[0]
    assert textbook[1] < 0.8 < min(gaussian[1], good[1])


@pytest.mark.parametrize("kind", ["as it is", "twenty rows", "with a timestamp and a constant"])
def test_changing_one_line_runs_the_comparison_on_another_file(kind, tmp_path, capsys):
    wine = load_wine(as_frame=True).frame
    if kind == "twenty rows":
        wine = wine[::9]
    if kind == "with a timestamp and a constant":
        seconds = np.random.default_rng(0).normal(1.7e9, 5e7, len(wine))
        wine = pd.concat([wine, pd.DataFrame({"tasted": seconds, "bottle": 0.75})], axis=1)
    wine.to_csv(tmp_path / "wine.csv", sep=";", decimal=",", index=False)

    scores = run_last_section(f"table = rbflab.load_csv({str(tmp_path / 'wine.csv')!r}, target='target')")
    assert capsys.readouterr().out.count("absorbed: equal\n") == 3
    assert scores["good RBF network"][1] >= 0.8
