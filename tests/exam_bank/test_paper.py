"""tools/exam.py prints the chosen questions with no answers, and their answers apart."""

import re
import shutil

import pytest

pytest.importorskip("nbgrader", reason="typesetting needs the 'teach' extra")

import exam


def test_a_paper_holds_the_chosen_questions_in_order_and_no_answers(tmp_path):
    exam.main([str(tmp_path / "paper"), "33", "1"])
    questions, answers = (
        (tmp_path / f"paper/{name}.html").read_text("utf-8") for name in ("questions", "answers")
    )
    for page in questions, answers:
        assert re.findall("<h2>(.*?)</h2>", page) == ["Question 1 (5 marks)", "Question 2 (6 marks)"]
        assert "11 marks in all" in page
    assert questions.index("universal approximation") < questions.index("two Gaussian kernels")
    assert "only the bias is left" in answers and "only the bias is left" not in questions
    assert "Lesson" not in questions


@pytest.fixture
def course(tmp_path, monkeypatch):
    shutil.copytree(exam.BANK, tmp_path / "instructor/exam")
    monkeypatch.setattr(exam, "BANK", tmp_path / "instructor/exam")
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/01_a.ipynb").touch()
    (tmp_path / "course.toml").write_text('title = "<b>RBF & co"\nlessons = ["01_a"]', encoding="utf-8")
    return tmp_path


def test_a_paper_has_the_title_as_text_a_line_for_the_name_and_only_the_courses_lessons(course):
    page = exam.pages([])["questions.html"]
    assert "<h1>&lt;b&gt;RBF &amp; co</h1>" in page and "Name:" in page
    assert "41 marks in all · 65 minutes" in page and page.count("<h2>") == 6


def test_a_changed_number_changes_the_mark_scheme_or_is_refused(course):
    path = course / "instructor/exam/questions.md"
    text = path.read_text(encoding="utf-8").replace("$K = 6$ kernels", "$K = 10$ kernels")
    path.write_text(text.replace("x_b = (3, -1)", "x_b = (4, -1)"), encoding="utf-8")
    assert ">173<" in exam.pages([2])["answers.html"]  # 10 (4 + 10) + 11 * 3
    with pytest.raises(ValueError, match="Question 3: .*equally far"):
        exam.pages([3])


def test_a_seed_gives_a_question_the_same_numbers_in_any_paper(tmp_path):
    exam.main([str(tmp_path / "resit"), "--seed", "5", "2", "1"])
    resit = (tmp_path / "resit/answers.html").read_text("utf-8")
    first, again = (exam.pages([1], seed)["answers.html"].partition("</h2>")[2] for seed in (None, 5))
    assert resit.endswith(again) and not resit.endswith(first)


def test_every_formula_in_the_bank_is_typeset():
    for page in [*exam.pages([]).values(), *exam.pages([], seed=1).values()]:
        assert "<math" in page and not re.search(r"[$\\]|<code>", page)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["new", "99"], "no question 99"), (["."], "exists"), (["new", "1", "4", "4"], "4 is named twice")],
)
def test_a_bad_request_is_refused_and_nothing_is_written(arguments, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        exam.main(arguments)
    assert complaint in capsys.readouterr().err and not any(tmp_path.iterdir())
