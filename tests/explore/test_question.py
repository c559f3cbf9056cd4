import html
import re

import ipywidgets
import pytest

from rbflab.explore import Explorer, Question, figure, slider, switch

QUESTION = Question("Is 1 < 2?", ["No", "Yes, <always>"], 1, "Because 2 > 1.", setting={"x": 3})


@pytest.fixture
def explorer():
    fig, _ = figure(height=60)
    controls = {"x": slider("Position", range(5), 0), "flip": switch("Flip", False)}
    return Explorer(controls, lambda x, flip: x, fig, lambda x: None, "at {}".format, "Nothing.").ask(
        QUESTION
    )


def in_view(widget):
    if widget.layout.display == "none":
        return []
    return [widget, *(each for child in getattr(widget, "children", ()) for each in in_view(child))]


def text(widget):
    if type(widget).__name__ == "HTML":
        return html.unescape(re.sub("<[^>]*>", "", widget.value))
    return "Picture" if isinstance(widget, ipywidgets.Image) else getattr(widget, "description", "")


def words(explorer):
    return " | ".join(filter(None, map(text, in_view(explorer._widget))))


def button(explorer, start):
    return next(w for w in in_view(explorer._widget) if text(w).startswith(start))


def test_only_the_question_shows_at_first(explorer):
    assert words(explorer) == "Predict. Is 1 < 2? | A. No | B. Yes, <always> | Skip"


@pytest.mark.parametrize(
    ("press", "kept", "verdict"),
    [
        ("A", "You chose A. No", "✗ Your prediction did not hold. The answer is B. Yes, <always>."),
        ("B", "You chose B. Yes, <always>", "✓ Your prediction held."),
        ("Skip", "", "The answer is B. Yes, <always>."),
    ],
)
def test_the_answer_waits_to_be_asked_for_and_then_sets_the_controls(explorer, press, kept, verdict):
    button(explorer, press).click()
    for name, value in [("flip", True), ("x", 4), ("x", 1)]:
        explorer.controls[name].value = value
    assert words(explorer) == f"Is 1 < 2? {kept} | Position | Flip | at 1 | Picture | Show the answer"
    button(explorer, "Show the answer").click()
    assert (
        words(explorer) == f"Is 1 < 2? {kept} | Position | Flip | at 3 | Picture | {verdict} Because 2 > 1."
    )
    assert explorer.controls["flip"].value is False


@pytest.mark.parametrize("setting", [{"y": 1}, {"x": 9}])
def test_a_setting_that_the_controls_lack_is_refused(explorer, setting):
    with pytest.raises(ValueError, match="control"):
        explorer.ask(Question("?", ["a", "b"], 0, "", setting))


@pytest.mark.parametrize("steps", [3, 12, 41])
def test_a_slider_takes_the_inexact_positions_that_colab_sends(steps):
    control = slider("K", range(10, 10 + steps), 10)
    for index in range(steps):
        for error in 1e-15, -1e-15:
            control.set_state({"index": index + error * max(index, 1)})
            assert control.value == 10 + index


@pytest.mark.parametrize(
    ("text", "value"),
    [("12", 12), (" 13", 12), ("1000", 1000), ("1,000", 1000), ("1e9", 1000), ("0,3", 0.3), ("-4", 0.3)]
    + [("none", "none"), ("", 3), ("many", 3)],
)
def test_a_typed_number_takes_a_slider_to_the_nearest_value(text, value):
    control = slider("K", ["none", 0.3, 3, 12, 1000], 3, fmt="{:,g}")
    control.enter(text)
    assert control.value == value


def test_a_second_click_does_not_change_the_choice(explorer):
    for each in [button(explorer, "A"), button(explorer, "B")]:
        each.click()
    assert "You chose A" in words(explorer)


def test_a_control_set_by_code_before_the_choice_gives_nothing_away(explorer):
    before = words(explorer)
    explorer.controls["x"].value, explorer.controls["flip"].value = 4, True
    assert words(explorer) == before


def test_the_still_folds_the_picture_and_the_answer_apart(explorer):
    question, picture, answer = explorer._repr_mimebundle_()[0]["text/html"].split("<details>")
    assert "Is 1 &lt; 2?</p><p>A. No<br>B. Yes, &lt;always&gt;</p>" in question and "Run the" in question
    assert "<img" in answer and "at 3" in answer
    assert "<img" in picture and "at 0" in picture and "Because" not in picture
    assert "B. Yes, &lt;always&gt;" in answer and "Because 2 &gt; 1." in answer


@pytest.mark.parametrize(("options", "answer"), [(["a", "b"], 2), (["a", "b"], "b"), (["a"], 0), ("ab", 0)])
def test_a_question_that_cannot_be_answered_is_refused(options, answer):
    with pytest.raises(ValueError, match="option"):
        Question("?", options, answer, "")
