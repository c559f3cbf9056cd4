"""The rule for minutes, worked by hand. tools/update.py applies it."""

import minutes
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    def words(start, count):
        return start + " word" * (count - len(start.split()))

    explorer = new_output("display_data", {"text/plain": "<Explorer: K>"})
    cells = [
        new_markdown_cell(words("# Title\n", 100) + "\n" + words("## 1. One\n", 250)),
        new_code_cell("explore()", outputs=[explorer]),
        new_markdown_cell(words("### Exercise: try\n", 100)),
        new_code_cell("check(f)", metadata={"tags": ["exercise"]}),
        new_markdown_cell(words("<details><summary>Solution</summary>", 100)),
        new_markdown_cell(words("More", 100) + "\n" + words("## 2. Two\n", 20)),
        new_code_cell("print()"),
        new_markdown_cell(words("## Appendix\n", 400)),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "07_small.ipynb")
    monkeypatch.setattr(minutes, "NOTEBOOKS", tmp_path)
    return tmp_path / "07_small.ipynb"


def test_the_rule_by_hand(lesson):
    found = [(section.number, section.teaching, section.exercises) for section in minutes.sections(lesson)]
    assert found == [(None, 1, 0), (1, 2.5 + 4 + 1, 1 + 5 + 1), (2, 1.2, 0), (None, 4, 0)]
    assert [minutes.in_class(lesson, chosen) for chosen in ([], [1], [2], [1, 2])] == [10, 8, 2, 9]
    assert minutes.alone(lesson) == 25


def test_the_command_adds_up_sections_and_refuses_a_missing_one(lesson, capsys):
    minutes.main(["7", "1", "2"])
    assert capsys.readouterr().out.splitlines()[-1].split()[0] == "9"
    with pytest.raises(SystemExit):
        minutes.main(["7", "3"])
    assert "has no section 3" in capsys.readouterr().err
