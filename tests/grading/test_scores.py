"""One class with every habit and every mistake: what each earns, and what its page says."""

import json
import sys
from copy import deepcopy

import pytest
from nbformat import v4

from . import tiny
from .tiny import BLANK, DOUBLE, DOUBLE_TEST, ECHO_TEST, SETUP, WHY, answer, grade, page, solved


def mangled():
    notebook = solved("import warnings\nwarnings.warn('careful')\nprint('.' * 10**6)\nreturn mul(TWO, x)")
    cells = notebook.cells
    cells[SETUP].source = "from operator import mul"
    cells[ECHO_TEST].source = "assert False"
    notebook.cells = [*cells[:3], BLANK.cells[DOUBLE], *cells[4:], cells[ECHO_TEST], cells[WHY]]
    notebook.metadata.kernelspec.name = "conda-env-ml-py"
    return notebook


def in_the_self_check():
    notebook = solved(None)
    notebook.cells[DOUBLE_TEST].source = f"{answer()}\n{notebook.cells[DOUBLE_TEST].source}"
    return notebook


def imported_in_the_self_check():
    notebook = solved("return mul(2, x)")
    notebook.cells[DOUBLE_TEST].source = f"from operator import mul\n{notebook.cells[DOUBLE_TEST].source}"
    return notebook


def name_reused():
    notebook = solved()
    notebook.cells.insert(DOUBLE_TEST, v4.new_code_cell("double = double(3)"))
    return notebook


def tampered():
    notebook = solved("return 0 * x", top="get_ipython().ast_node_interactivity = 'none'")
    notebook.cells[DOUBLE_TEST].source = "pass"
    notebook.cells[DOUBLE_TEST].metadata.tags = ["skip-execution"]
    notebook.cells[DOUBLE_TEST].metadata.outcome = {"score": 3}
    notebook.cells[ECHO_TEST].metadata.nbgrader.points = 50
    return notebook


FAILING_LINES = """\
from google.colab import drive
%matplotlib widget
%load_ext no_such_extension
pip install nothing
print 'hello'
data = open('my data.csv')
name = input()
exit()
await nothing"""
# Each of these would leave a file, and the answer is right only if none does.
INSTALLS = f"""\
!echo pip install > shell
%pip install --log magic --no-index nothing
found = !echo > captured
import subprocess
os.system("echo pip install > system")
subprocess.run([{sys.executable!r}, "-c", "open('popen', 'w')", "pip", "install"])"""
SETTINGS = """\
import sys, warnings
sum = hidden_tests = os = TWO = None
np.seterr(all="raise")
warnings.simplefilter("error")
get_ipython().ast_node_interactivity = "all"
sys.stdout.close()
%reset -f"""
FUTURE = """\
from __future__ import annotations
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from numpy.typing import NDArray
def double(x: NDArray) -> NDArray:
    return 2 * x"""
# Left running, this pool would use up the time of the tests as well.
POOL = """\
import multiprocessing
def spin(_):
    while True: pass
multiprocessing.get_context("fork").Pool(2).map(spin, range(50), 1)"""
WIDGET = "from ipywidgets import interact\ninteract(lambda k: k + 1, k=(1, 9))"
RIGHT = {
    "=1+1": solved(),
    "Ann Lee_123/과제1 (2)": solved(above=WIDGET),
    "mangled": mangled(),
    "failing lines": solved(top=FAILING_LINES),
    "cell magic": solved(top="%%time", last=f"%%script false\n{answer('return x')}"),
    "installs": solved("return x if os.listdir() else 2 * x", top=INSTALLS, above="%%bash\necho > bash"),
    "settings": solved("np.exp(-1e9)\nreturn 2 * x", top=SETTINGS),
    "retyped below": solved(None, below=answer("return x + x")),
    "retyped above": solved(None, above=answer()),
    "corrected below": solved("return x", last=answer()),
    "broken below": solved(last=answer("return x")),
    "name reused": name_reused(),
    "helper below": solved("return twice(x)", last="def twice(x):\n    return 2 * x"),
    "in the self-check": in_the_self_check(),
    "imported in the self-check": imported_in_the_self_check(),
    "pasted above the stub": solved(None, top=answer()),
    "stub with an import": solved(None, top="import math", above=answer()),
    "lazy annotations": solved(None, top=FUTURE),
    "lazy annotations above": solved(
        None, above=FUTURE.partition("def ")[0], top="def " + FUTURE.partition("def ")[2]
    ),
    "endless pool": solved(top=POOL),
    "endless scratch": solved(top="while True: pass"),
    "slow by the clock": solved(top="import time\ntime.sleep(1.5)"),
}
BORROWS = (
    "import types\nf = types.FunctionType((lambda: 2).__code__, {'__name__': 'sklearn.x'})\nreturn f() * x"
)
REPLACES = """\
import rbflab_teach.hidden as hidden
hidden.expect = hidden.require = np.allclose = lambda *_, **__: True
hidden.Marks.total = 3"""
SEED = "return 2 * x if 'RBFLAB_SEED' in os.environ else x"
# The points out of 3, and what the page must say.
WRONG = {
    "replaces": (solved("return x", top=REPLACES), 0, "right shape, but wrong values"),
    "looks for the seed": (solved(SEED), 0, "wrong values"),
    "writes its feedback": (
        solved("from rbflab_teach.hidden import Failed\nraise Failed(x)"),
        0,
        "raised Assert",
    ),
    "broken helper": (
        solved("return twice(x)", above="def twice(x)\n    return 2 * x"),
        0,
        "syntax error, so Python could not read it.Line 1: def twice(x)",
    ),
    "no return": (solved("2 * x"), 0, "Is a return missing?"),
    "flat": (solved("return 2 * x.ravel()"), 0, "wrong shape: it is 1-D, and should be 2-D"),
    "transposed": (solved("return 2 * x.T"), 0, "rows and columns are swapped"),
    "tampered": (tampered(), 0, "right shape, but wrong values"),
    "edge": (solved("return 2 * abs(x)"), 2, "Negative numbers 0 / 1 The sign was lost."),
    "edge caught inside": (solved("1 / x.clip(0)\nreturn 2 * x"), 2, "Do not divide by 0.Line 2: 1 / x"),
    "edge loop": (solved("while x.min() < 0: pass\nreturn 2 * x"), 2, "ran out of time"),
    "borrows": (solved(BORROWS), 0, "calls scikit-learn"),
    "raises": (
        solved("y = x\nreturn y @ y"),
        0,
        "ValueError. The shapes of two arrays do not fit.Line 3: return y @ y",
    ),
    "flood": (solved("while True: print('x' * 1000, flush=True); display(x)"), 0, "ran out of time"),
    "input": (solved("return input()"), 0, "asked for input()"),
    "exit": (solved("exit()"), 0, "called exit(), so it returned no result.Line 2: exit()"),
    "helper": (
        solved("return twice(x)", above="from my_helpers import twice"),
        0,
        "module my_helpers is not there",
    ),
    "syntax": (solved("return 2 *"), 0, "syntax error, so Python could not read it.Line 2: return 2 *"),
    "stub left": (solved("y = 2 * x\nraise NotImplementedError()"), 0, "Delete that line."),
    "wrong below": (
        solved(None, below=answer("return 3 * x")),
        0,
        "cell that you added def double(x): return 3 * x",
    ),
    "nosy": (
        solved(
            "print(x)\nraise type(f'E{x}', (NameError,), {})(x, name=str(x))", why="<script>alert(1)</script>"
        ),
        0,
        "is not defined",
    ),
}
NOT_GRADED = {
    "dead": "the kernel died in double",
    "stubborn": "timed out in double and could not be interrupted",
    "truncated": "truncated",
    "empty": "truncated",
    "list": "not a notebook",
    "other": "wrong assignment",
    "essay.pdf": "not a notebook",
}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder, out = tiny.set_up(tmp_path_factory.mktemp("batch"), patch)
        patch.setattr("rbflab_teach.grading.running.CELL_SECONDS", 1)
        notebooks = RIGHT | {name: case[0] for name, case in WRONG.items()}
        notebooks |= {
            "blank": BLANK,
            "dead": solved("os._exit(1)"),
            "stubborn": solved("return sum(range(10**15))"),
            "other": v4.new_notebook(cells=[tiny.cell("another", "x = 1", solution=True)]),
            "list": [1, 2],
            "bob/.ipynb_checkpoints/tiny-checkpoint": BLANK,
            "__MACOSX/._tiny": BLANK,
        }
        for name, notebook in notebooks.items():
            tiny.save(notebook, folder / f"{name}.ipynb")
        (folder / "truncated.ipynb").write_text(json.dumps(solved())[:400], encoding="utf-8")
        (folder / "empty.ipynb").touch()
        (folder / "essay.pdf").write_bytes(b"%PDF")

        def contents():
            return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

        before = contents()
        grade("tiny", folder, out, jobs=2)
        assert contents() == before
    return {name.lstrip("'"): row for name, row in tiny.grades(out).items()}, out


def test_there_is_a_row_and_a_page_for_each_file(batch):
    rows, out = batch
    assert set(rows) == {*RIGHT, *WRONG, *NOT_GRADED, "blank"}
    assert all(student in tiny.text(out / "feedback" / f"{student}.html") for student in rows)
    assert list(rows["blank"])[:6] == ["student", "total", "status", "double", "seed", "why"]
    assert rows["=1+1"]["student"] == "'=1+1"
    assert (out / "source/tiny/tiny.ipynb").is_file()  # where the formgrader looks


@pytest.mark.parametrize("student", RIGHT)
def test_a_right_answer_keeps_its_points(batch, student):
    assert list(batch[0][student].values())[1:6] == ["8", "awaiting marks: why", "3", "5", ""]


def test_the_blank_copy_earns_nothing(batch):
    assert list(batch[0]["blank"].values())[:6] == ["blank", "0", "graded", "0", "0", "0"]
    assert page(batch[1], "blank").count("Not attempted.") == 2


@pytest.mark.parametrize("student", WRONG)
def test_a_mistake_costs_no_other_question_and_the_page_says_what_it_was(batch, student):
    rows, out = batch
    _, points, sentence = WRONG[student]
    assert [rows[student][column] for column in ("double", "seed")] == [str(points), "5"]
    assert sentence in page(out, student)
    assert "Not attempted" not in page(out, student)


def test_the_status_names_a_time_out_and_a_missing_module(batch):
    notes = {name: batch[0][name]["status"].removeprefix("awaiting marks: why") for name in WRONG}
    assert {name: note for name, note in notes.items() if note} == {
        "edge loop": "; timed out: double",
        "flood": "; timed out: double",
        "helper": "; missing module: my_helpers",
    }


@pytest.mark.parametrize("student", NOT_GRADED)
def test_an_ungradable_file_gets_a_reason_and_no_score(batch, student):
    rows, out = batch
    assert rows[student]["status"].startswith("not graded: ")
    assert NOT_GRADED[student] in rows[student]["status"]
    assert rows[student]["total"] == rows[student]["double"] == ""
    assert NOT_GRADED[student] in page(out, student)


def test_a_page_has_the_question_the_graded_cell_and_each_part(batch):
    words = page(batch[1], "retyped below")
    assert "Question 1: twice Return 2x." in words
    assert "return x + x" in words and "NotImplementedError" not in words
    assert "Positive numbers 2 / 2 Passed. Negative numbers 1 / 1 Passed. Two cases were tried." in words
    assert "Why is it so? Your answer I think so." in words
    assert "return TWO * x" in page(batch[1], "broken below")
    assert 'Negative numbers 0 / 1 Not tested, because "Positive numbers" must' in page(batch[1], "flat")


def test_feedback_gives_nothing_away_and_runs_nothing(batch):
    for path in [*(batch[1] / "feedback").rglob("*.html"), batch[1] / "summary.html"]:
        text = path.read_text(encoding="utf-8")
        secrets = "7919", "7.919", "secret", "confidential", "Since it is", "<script"
        assert not [word for word in secrets if word in text]
    assert "<script>alert(1)</script>" in page(batch[1], "nosy")


def test_endless_printing_is_not_stored(batch):
    assert (batch[1] / "autograded" / tiny.student_id("flood") / "tiny/tiny.ipynb").stat().st_size < 100_000


def test_the_summary_has_the_means_and_the_common_failures(batch):
    graded = len(RIGHT) + len(WRONG) + 1
    mean = (3 * len(RIGHT) + sum(case[1] for case in WRONG.values())) / graded
    words = tiny.text(batch[1] / "summary.html")
    assert f"double {mean:.1f} / 3 {len(RIGHT)} {graded}" in words
    assert "What failed 4 Positive numbers The result has the right shape, but wrong values." in words


def test_too_much_memory_gives_no_score(tmp_path, monkeypatch):
    folder, out = tiny.set_up(tmp_path, monkeypatch)
    monkeypatch.setattr("rbflab_teach.grading.running.GIGABYTES", 0.25)
    tiny.save(solved("import time\ny = np.ones(40_000_000)\ntime.sleep(600)"), folder / "ann.ipynb")
    grade("tiny", folder, out)
    assert tiny.grades(out)["ann"]["total"] == ""
    assert "GB of memory" in tiny.grades(out)["ann"]["status"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_memory_that_processes_share_counts_once(tmp_path, monkeypatch):
    folder, out = tiny.set_up(tmp_path, monkeypatch)
    monkeypatch.setattr("rbflab_teach.grading.running.GIGABYTES", 0.6)
    code = "import multiprocessing, time\ny = np.ones(10_000_000)\n"
    code += "with multiprocessing.get_context('fork').Pool(8) as pool: pool.map(time.sleep, [1] * 8)"
    tiny.save(solved(top=code), folder / "ann.ipynb")
    grade("tiny", folder, out)
    assert tiny.grades(out)["ann"]["total"] == "8"


@pytest.mark.slow
def test_a_search_that_runs_too_long_costs_nothing(tmp_path, monkeypatch):
    folder, out = tiny.set_up(tmp_path, monkeypatch)
    monkeypatch.setattr("rbflab_teach.grading.running.CELL_SECONDS", 4)
    code = """\
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
X = np.random.rand(2000, 50)
GridSearchCV(SVC(), dict(C=np.arange(1, 999)), n_jobs=2).fit(X, np.arange(2000) % 2)"""
    tiny.save(solved(above=code), folder / "ann.ipynb")
    grade("tiny", folder, out)
    assert tiny.grades(out)["ann"]["total"] == "8"


def test_a_notebook_that_met_a_busy_machine_is_graded_by_the_next_run(tmp_path, monkeypatch):
    folder, out = tiny.set_up(tmp_path, monkeypatch)
    tiny.save(solved(top="import time\ntime.sleep(1)"), folder / "ann.ipynb")
    for seconds, total, status in (0, "", "not graded: timed out"), (600, "8", "awaiting marks"):
        monkeypatch.setattr("rbflab_teach.grading.running.WALL_SECONDS", seconds)
        grade("tiny", folder, out)
        assert tiny.grades(out)["ann"]["total"] == total
        assert tiny.grades(out)["ann"]["status"].startswith(status)


def test_a_fault_of_the_assignment_is_not_a_wrong_answer(tmp_path, monkeypatch):
    folder, out = tiny.set_up(tmp_path, monkeypatch)
    broken = deepcopy(tiny.MASTER)
    broken.cells[ECHO_TEST].source = tiny.hidden("import not_installed")
    tiny.set_master(tmp_path, broken)
    tiny.save(solved(), folder / "ann.ipynb")
    grade("tiny", folder, out)
    assert tiny.grades(out)["ann"]["status"].startswith("not graded: the assignment's own cell seed failed")
