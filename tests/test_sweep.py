"""Use every lesson as a student would: run it all, move every control, then run each cell again.

nbval sees each cell once, and an explorer only at its starting values. What each result should be is in the
lesson's own tests. One run of a lesson serves all the tests here. Its data has other last bits.
"""

import dis
import io
import os
import re
import warnings
from collections import defaultdict
from contextlib import chdir
from dataclasses import is_dataclass
from itertools import pairwise
from types import CodeType

import ipywidgets
import numpy as np
import pytest
from PIL import Image

from rbflab.explore._mechanism.painter import HEADLINE_HEIGHT
from rbflab_teach.publish import frames

from .running import LESSONS, Run, nudged_data, short, sources

NUDGE = int(os.environ.get("RBFLAB_NUDGE", 1))


def cells_that_differ_when_run_again(run):
    """From the last to the first, so that no earlier cell has put things back. Pictures count too."""
    pairs = zip(run.cells[::-1], run.outputs[::-1], strict=True)
    return [cell for cell, before in pairs if run.output(cell) != before]


def globals_in(code, verb):
    """The global names that the code does STORE or LOAD, inside its functions too."""
    kinds = f"{verb}_NAME", f"{verb}_GLOBAL"
    own = {step.argval for step in dis.get_instructions(code) if step.opname in kinds}
    return own.union(*(globals_in(inner, verb) for inner in code.co_consts if isinstance(inner, CodeType)))


def names_that_depend_on_order(cells):
    """The names that a cell takes from elsewhere, and that more than one cell sets."""
    setters, taken = defaultdict(int), set()
    for cell in cells:
        code = compile(cell, "<cell>", "exec")
        taken |= globals_in(code, "LOAD") - globals_in(code, "STORE")
        for name in globals_in(code, "STORE"):
            setters[name] += 1
    return {name for name in taken if setters[name] > 1}


@pytest.fixture(scope="module", params=LESSONS, ids=short)
def path(request):
    return request.param


@pytest.fixture(scope="module")
def run(path, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("lesson")), nudged_data(NUDGE):  # a lesson may write files
        run = Run(sources(path))
        yield run
        run.close()


def stops(control):
    """The values to try. A menu has no ends, so all of its values."""
    if isinstance(control, ipywidgets.Checkbox):
        return [False, True]
    if isinstance(control, ipywidgets.Dropdown):
        return list(control.options.values())
    return [control.options[i][1] for i in (0, len(control.options) // 2, -1)]


def numbers(result):
    """Yield every float and array of floats in a result, however deep."""
    if isinstance(result, dict):
        yield from numbers(list(result.values()))
    elif isinstance(result, list | tuple):
        for part in result:
            yield from numbers(part)
    elif is_dataclass(result):
        yield from numbers(vars(result))
    elif np.asarray(result).dtype.kind == "f":
        yield np.asarray(result)


def sweep(explorer):
    results, compute = [], explorer._compute  # listen in, since asking for .result would refit
    explorer._frames._compute = lambda **values: results.append(compute(**values)) or results[-1]
    explorer._frames._kept.clear()
    explorer._frames._latest.cache_clear()
    for control in explorer.controls.values():
        if hasattr(control, "_esm"):  # a pad, which the browser tests draw on
            continue
        start, pictures = control.value, []
        for value in stops(control):
            control.value = value
            png, caption = explorer.frame()
            where = f"{control.description} = {value}: {caption}"
            assert explorer._image.value == png, where
            assert caption.strip() and not re.search(r"\bnan\b", caption, flags=re.I), where
            assert all(np.isfinite(array).all() for array in numbers(results)), where
            results.clear()
            pictures.append(png)
        assert pictures[0] != pictures[-1], f"{control.description} changes nothing between its ends"
        control.value = start
    explorer._frames._compute = compute


@pytest.mark.slow
def test_it_shows_what_is_stored(run, path):
    run.assert_shows_what_is_stored(path)


@pytest.mark.slow
def test_every_control_works_at_both_ends_and_in_the_middle(run):
    assert run.explorers
    for explorer in run.explorers.values():
        assert explorer._headline, explorer.description
        with warnings.catch_warnings(action="error"):
            sweep(explorer)


@pytest.mark.slow
def test_every_step_of_k_changes_the_picture_below_the_headline(run):
    for explorer in run.explorers.values():
        for name, control in explorer.controls.items():
            if isinstance(control, ipywidgets.SelectionSlider) and re.search(r"\bK\b", control.description):
                pictures = {
                    k: np.asarray(Image.open(io.BytesIO(explorer.frame(**{name: k})[0])))[HEADLINE_HEIGHT:]
                    for _, k in control.options
                }
                for one, other in pairwise(pictures):
                    changed = np.any(pictures[one] != pictures[other], axis=2).sum()
                    assert changed > 200, f"K = {one} and {other} look alike in: {explorer.description}"


@pytest.mark.slow
def test_every_control_moves_on_the_site(run):
    for explorer in run.explorers.values():
        assert all(len(options) > 1 for options in frames.site_grid(explorer).values()), explorer.description


@pytest.mark.slow
def test_any_cell_can_be_run_again_and_shows_the_same(run):
    assert cells_that_differ_when_run_again(run) == []


def test_the_order_of_running_cells_again_does_not_matter(path):
    assert names_that_depend_on_order(sources(path)) == set()


def test_those_two_checks_catch_what_they_are_for():
    grows, reads = "scores.append(1)\nprint(len(scores))", "print(k)"
    run = Run(["scores, k = [], 1", grows, reads, "k = 2"])
    assert cells_that_differ_when_run_again(run) == [reads, grows]
    loops = ["for i in 'ab': print(i)"] * 2
    assert names_that_depend_on_order(["k = 1", "k = 2", "def f(): return k", *loops]) == {"k"}
