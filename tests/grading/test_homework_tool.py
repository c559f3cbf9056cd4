"""tools/homework.py releases a sound master, and stops at a faulty one with the name of the cell."""

import tarfile
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest

pytest.importorskip("nbgrader", reason="grading needs the 'teach' extra")

import homework

# A master that no edit to the course changes, and the students' copy of it.
with tarfile.open(Path(__file__).with_name("release_1_1_0.tar.xz")) as archive:
    MASTER, COPY = (
        nbformat.read(archive.extractfile(name), as_version=4)
        for name in ("results/source/hw4/hw4.ipynb", "blank/hw4.ipynb")
    )
HOLDERS = {"SOLUTION": "q2_tents-answer", "HIDDEN TESTS": "q2_tents", "MARK SCHEME": "q1_by_hand-prompt"}
TYPOS = [
    lambda marker: marker[:-1],
    lambda marker: marker + "S",
    lambda marker: marker.replace(" ", "_"),
    lambda marker: marker.replace(" ", "  "),
    lambda marker: marker.replace(" ", "\N{NO-BREAK SPACE}"),
    lambda marker: marker[1] + marker[0] + marker[2:],
    lambda marker: marker.replace("BEGIN", "START").replace("END", "STOP"),
    lambda marker: "",
    str.lower,
    str.title,
]


def edited(name, replacements):
    master = deepcopy(MASTER)
    cell = next(cell for cell in master.cells if cell.id == name)
    for old, new in replacements.items():
        assert old in cell.source
        cell.source = cell.source.replace(old, new)
    return master


def course(root, master):
    """Lay out a checkout with one master. Return its path and that of the students' copy."""
    paths = root / "instructor/source/hw4/hw4.ipynb", root / "notebooks/homework/hw4.ipynb"
    for path in paths:
        path.parent.mkdir(parents=True)
    nbformat.write(master, paths[0])
    return paths


@pytest.mark.parametrize(
    "path", sorted(homework.ROOT.glob("instructor/source/*/*.ipynb")), ids=lambda p: p.stem
)
def test_the_stored_masters_are_sound(path):
    master = nbformat.read(path, as_version=4)
    homework.check_markers(master)
    homework.check_outputs(master)
    assert all(cell.execution_count for cell in master.cells if cell.cell_type == "code")


@pytest.mark.parametrize("ends", [["BEGIN"], ["END"], ["BEGIN", "END"]], ids="+".join)
@pytest.mark.parametrize("secret", HOLDERS)
def test_a_mistyped_marker_names_its_cell(secret, ends):
    for typo in TYPOS:
        master = edited(HOLDERS[secret], {f"{end} {secret}": typo(f"{end} {secret}") for end in ends})
        with pytest.raises(homework.MasterError, match=f"cell '{HOLDERS[secret]}'"):
            homework.check_markers(master)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("q2_tents", "@self_check", "# BEGIN HIDDEN TEST\nassert secret\n# END HIDDEN TEST\n@self_check"),
        ("q2_tents", "HIDDEN TESTS", "SOLUTION"),
        ("q2_tents", "# END HIDDEN", "# BEGIN HIDDEN"),
        ("hw4-setup", "import os", "# BEGIN HIDDEN TESTS\nimport os\n# END HIDDEN TESTS"),
        ("hw4-setup", "import os", "# begin solution\nimport os\n# end solution"),
        ("hw4-title", "Every", "\n== BEGIN MARKING SCHEME ==\nEvery"),
    ],
)
def test_a_second_or_misplaced_marker_names_its_cell(name, old, new):
    with pytest.raises(homework.MasterError, match=f"cell '{name}'"):
        homework.check_markers(edited(name, {old: new}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("BEGIN HIDDEN TESTS", "BEGIN HIDDEN TEST", "Write exactly BEGIN HIDDEN TESTS"),
        ("[[0], [0], [0]]", "[[0], [0], [1]]", "fails its own self-check"),
        ("compare(*case)", "compare(*case)\n        return 9", "earns only 9 of 10"),
    ],
)
def test_a_faulty_master_stops_the_run_and_nothing_is_written(old, new, complaint, tmp_path):
    master = edited("q2_tents", {old: new})
    del master.cells[7:]
    path, copy = course(tmp_path, master)
    before = path.read_bytes()
    with pytest.raises(SystemExit, match=f"hw4.ipynb, cell 'q2_tents': .*{complaint}"):
        homework.main([], tmp_path)
    assert path.read_bytes() == before and not copy.exists()


def test_other_points_need_no_other_change():
    master = deepcopy(MASTER)
    test = next(cell for cell in master.cells if cell.id == "q2_tents")
    test.metadata.nbgrader.points = 20
    homework.check_outputs(master)
    test.source = "15"  # a score that is not made of parts cannot be scaled
    with pytest.raises(homework.MasterError, match="15 of its 20"):
        homework.check_outputs(master)


@pytest.mark.parametrize("name", ["q2_tents", "my question", "q2.1", ""])
def test_a_duplicate_or_invalid_id_gets_one_line(name, tmp_path):
    master = deepcopy(MASTER)
    master.cells[-1].metadata.nbgrader.grade_id = name
    course(tmp_path, master)
    with pytest.raises(SystemExit, match="hw4.ipynb, .*its own ID"):
        homework.main([], tmp_path)


@pytest.mark.slow
def test_a_sound_master_gives_the_released_copy(tmp_path):
    _, copy = course(tmp_path, MASTER)
    homework.main(["hw4"], tmp_path)
    assert nbformat.read(copy, as_version=4).cells == COPY.cells
    with pytest.raises(SystemExit, match="no assignment 'hw9'. Choose from: hw4"):
        homework.main(["hw9"], tmp_path)
