"""Finding the answers in a notebook that has been through editors, and setting them on a page."""

import json
import re
from copy import deepcopy

import nbformat
import pytest
from nbformat import v4

from .tiny import BLANK, DOUBLE, DOUBLE_TEST, ECHO, ECHO_TEST, MASTER, PROMPT, WHY, cell, solved, student_copy

# isort: split
from rbflab_teach.grading.submissions import NOT_FOUND, read_cells, rebuild
from rbflab_teach.grading.typeset import typeset

STUB = BLANK.cells[WHY].source


def rebuilt(notebook, blank=BLANK):
    result = rebuild(read_cells(json.dumps(notebook).encode()), blank)
    nbformat.validate(result)
    return [each.source for each in result.cells]


def stripped(notebook):
    for each in notebook.cells:
        each.metadata = {}
        del each["id"]
    return notebook


@pytest.mark.parametrize("version", [3, 4])
def test_a_notebook_stripped_of_metadata_is_recognised(version):
    notebook = solved()
    sources = rebuilt(stripped(solved()) if version == 4 else nbformat.convert(solved(), 3))
    for answer, test in (DOUBLE, DOUBLE_TEST), (ECHO, ECHO_TEST):
        assert sources.index(notebook.cells[answer].source) < sources.index(BLANK.cells[test].source)
    assert "I think so." in sources and STUB not in sources


def test_a_written_answer_is_found_below_its_cell_or_in_its_prompt():
    below, inside = deepcopy(BLANK), deepcopy(BLANK)
    below.cells.append(v4.new_markdown_cell("Down here."))
    inside.cells[PROMPT].source += " In here."
    assert rebuilt(below)[WHY] == "Down here."
    assert rebuilt(inside)[-1] == "Why is it so? In here."


def test_only_an_answer_seen_to_be_blank_is_blank():
    assert rebuilt(stripped(solved(why=None)))[-1] == STUB
    deleted = solved()
    del deleted.cells[WHY]
    assert rebuilt(deleted)[-1] == NOT_FOUND


MORE = [cell("end", "Hand it in.", text=True), cell("how-prompt", "How?", text=True)]
LONGER = student_copy(
    v4.new_notebook(cells=[*MASTER.cells, *MORE, cell("how", "So.", text=True, solution=True, points=1)])
)


def shown(notebook, blank=BLANK):
    """Return the first written answer, as the marker and the feedback show it."""
    result = rebuild(read_cells(json.dumps(notebook).encode()), blank)
    answer = next(each for each in result.cells if each.metadata.get("nbgrader", {}).get("grade_id") == "why")
    return typeset(answer.source, answer.get("attachments"))


@pytest.mark.parametrize("place", range(len(LONGER.cells) + 1))
@pytest.mark.parametrize(
    "added",
    [
        v4.new_markdown_cell("It cancels out."),
        v4.new_raw_cell("It cancels out."),
        v4.new_code_cell("# It cancels out."),
        v4.new_code_cell("x = 1  # It cancels out."),
        v4.new_code_cell('"""\nIt cancels out.\n"""'),
        v4.new_code_cell('print("It cancels out.")'),
        v4.new_code_cell("It cancels out."),
    ],
    ids=lambda added: f"{added.cell_type} {added.source[:5]}",
)
def test_text_added_anywhere_is_shown_for_a_blank_answer(added, place):
    notebook = deepcopy(LONGER)
    notebook.cells.insert(place, added)
    assert "It cancels out." in shown(notebook, LONGER)


@pytest.mark.parametrize("place", range(WHY))
def test_so_is_a_comment_in_any_cell_that_was_handed_out(place):
    notebook = deepcopy(BLANK)
    notebook.cells[place].source += "\n# It cancels out."
    assert "It cancels out." in shown(notebook)


@pytest.mark.parametrize("line", ["# It cancels", "'It cancels'", "print(f'It cancels {x}')"])
def test_so_are_any_words_inside_a_function(line):
    assert "It cancels" in shown(solved(f"{line}\nreturn 2 * x", why=None))


def test_so_is_a_sum_in_code_or_the_answer_to_another_question():
    assert "w = 17" in shown(solved(why=None, above="w = 17"))
    notebook = deepcopy(LONGER)
    notebook.cells[-1].source = "It cancels out."
    assert "It cancels out." in shown(notebook, LONGER)


OUTPUTS = {
    "base64,AAAA": v4.new_output("display_data", {"image/jpeg": "AAAA", "text/plain": "<Image>"}),
    "<msup>": v4.new_output("display_data", {"text/latex": "$w^2$", "text/plain": "<Math object>"}),
    "cancels": v4.new_output("stream", text="It cancels."),
    "student's own file": v4.new_output("display_data", {"image/svg+xml": "<svg/>", "text/plain": "<SVG>"}),
}


@pytest.mark.parametrize("sign", OUTPUTS)
def test_so_are_the_outputs_of_the_students_cells_and_not_of_ours(sign):
    notebook = solved(why=None)
    for each in notebook.cells[0], notebook.cells[DOUBLE_TEST]:
        each.outputs = [OUTPUTS[sign]]
    assert shown(notebook) == typeset(STUB)
    notebook.cells[DOUBLE].outputs = [OUTPUTS[sign]]
    assert sign in shown(notebook)


@pytest.mark.parametrize(
    ("kind", "form"), [("text/html", '<p><img src="{}"></p>'), ("text/markdown", "![]({})")]
)
def test_a_photograph_inside_an_output_is_shown_whole(kind, form):
    notebook, photograph = solved(why=None), f"data:image/jpeg;base64,{'A' * 80_000}"
    notebook.cells[DOUBLE].outputs = [v4.new_output("display_data", {kind: form.format(photograph)})]
    assert f'src="{photograph}"' in shown(notebook)


@pytest.mark.parametrize("kind", ["image/webp", "image/svg+xml"])
def test_a_pasted_picture_that_cannot_be_shown_is_not_called_missing(kind):
    notebook = solved(why="![](attachment:photo)")
    notebook.cells[WHY].attachments = {"photo": {kind: "AAAA"}}
    assert "student's own file" in shown(notebook) and "not in the notebook" not in shown(notebook)


def test_imports_and_bare_functions_leave_a_blank_answer_blank():
    assert shown(solved(why=None, above="import math", below="def g(x):\n    return x")) == typeset(STUB)


def test_an_answer_that_goes_on_in_other_cells_shows_each_picture_once():
    notebook = solved(why="![](attachment:image.png)")
    notebook.cells += [
        v4.new_markdown_cell(text)
        for text in (notebook.cells[WHY].source, "<img src='attachment:image.png'>")
    ]
    for each, data in zip(notebook.cells[WHY:], ("AAAA", "BBBB", "CCCC"), strict=True):
        each.attachments = {"image.png": {"image/png": data}}
    assert re.findall("base64,(\\w+)", shown(notebook)) == ["AAAA", "BBBB", "CCCC"]


def test_the_students_copy_keeps_only_the_pictures_of_the_question():
    master = deepcopy(MASTER)
    master.cells[WHY].source = "![](attachment:image.png)"
    master.cells[
        PROMPT
    ].source = "![](attachment:my%20plot.png)\nBEGIN MARK SCHEME\n![](attachment:image.png)\nEND MARK SCHEME"
    for each in master.cells[PROMPT:]:
        each.attachments = {"image.png": {"image/png": "SECRET"}, "my plot.png": {"image/png": "AAAA"}}
    copy = json.dumps(student_copy(master))
    assert "SECRET" not in copy and copy.count("AAAA") == 1


def test_a_blank_answer_stays_blank_when_the_master_is_reworded():
    handed_out = deepcopy(MASTER)
    handed_out.cells[PROMPT].source = "Explain."
    handed_out.cells += [cell("gone", "Later removed.", text=True), cell("gone-too", "x = 1")]
    assert rebuilt(student_copy(handed_out))[: WHY + 1] == [each.source for each in BLANK.cells]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = json.dumps(solved(why="Café.\nYes."), ensure_ascii=False)
    assert read_cells(text.replace("\\n", "\\r\\n").encode(encoding)) == read_cells(text.encode())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$a_i * b_i * c$", "<msub><mi>b</mi><mi>i</mi></msub>"),
        (r"$$\frac{1}{2}$$", "<mfrac>"),
        (r"\(x^2\)", "<msup>"),
        ("$x < y$", "<mo>&lt;</mo>"),
        ("$$\\begin{aligned} a &= b \\\\ &= c \\end{aligned}$$", "<mtable"),
        ("`$x$`", "<code>$x$</code>"),
        ("It costs $5.\n\nOr $6.", "It costs $5."),
        (r"$\left( x$", r"<code>$\left( x$</code>"),
        ('<img width="300" src="attachment:my plot.png"/>', 'base64,AAAA" width="300">'),
        ("<div><img src='attachment:my%20plot.png' style='width:50%'></div>", 'AAAA" width="50%">'),
        pytest.param(
            f"![](data:image/png;base64,{'B' * 60_000})", 'src="data:image/png;base64,BB', id="Colab"
        ),
        ("![](figures/other.png)", "other.png is not in the notebook"),
        ("`<img src=x>`", "<code>&lt;img src=x&gt;</code>"),
        ("![plot](attachment:my%20plot.png)", 'src="data:image/png;base64,AAAA"'),
    ],
)
def test_maths_and_pictures_are_typeset(text, expected):
    assert expected in typeset(text, {"my plot.png": {"image/png": "AAAA"}})


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x onerror=alert(1)>",
        r"$\text{<img src=x>}$",
        r"$\text{&lt;img src=x&gt;}$",
        r"$\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$",
        "[x](javascript:alert(1)) ![x](https://example.org/x.png)",
    ],
)
def test_a_students_text_stays_text(text):
    assert not [bad for bad in ("<img", 'href="', 'style="') if bad in typeset(text)]
