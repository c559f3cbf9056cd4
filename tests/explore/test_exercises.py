import numpy as np
import pytest

from rbflab.explore import check


@pytest.fixture
def verdict(capsys):
    def verdict(*arguments, **options):
        check(*arguments, **options)
        out, err = capsys.readouterr()
        assert out.count("\n") == 1 and not err
        return out.strip()

    return verdict


@pytest.mark.parametrize("answer", [None, ...])
def test_an_untried_exercise_is_an_invitation(verdict, answer):
    assert verdict(answer, 3).startswith("Your turn")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(0, 0), (0.1 + 0.2, 0.3), ([[1, 2]], np.array([[1.0, 2.0]])), (1e-16, 0), (np.float32(0.1), 0.1)],
)
def test_right_answers_pass_whatever_their_type_and_round_off(verdict, answer, expected):
    assert verdict(answer, expected) == "✓ Correct."


@pytest.mark.parametrize(
    ("answer", "expected", "reason"),
    [
        (2, 3, "the answer should be 3, and yours is 2."),
        (0, 1e-9, "the answer should be 1e-09, and yours is 0."),
        (np.nan, 3, "the answer should be 3, and yours is nan."),
        ([[1, 2], [0, 0]], [[1, 2], [3, 4]], "entry [1, 0] should be 3, and yours is 0."),
        (1, [1, 1], "the answer should have shape (2,), and yours has ()."),
        ([[1], [2]], [1, 2], "the answer should have shape (2,), and yours has (2, 1)."),
        ("three", 3, "the answer should be a number or one array, and yours is a str."),
        (([1, 2], 3), [1, 2], "the answer should be a number or one array, and yours is a tuple."),
        (len, 3, "the answer should be a number or one array, and yours is a builtin_function_or_method."),
    ],
)
def test_wrong_answers_are_told_how_they_differ(verdict, answer, expected, reason):
    assert verdict(answer, expected) == f"✗ Not yet: {reason}"


def test_the_tolerance_is_relative(verdict):
    assert verdict(1005, 1000, tolerance=0.01) == "✓ Correct."
    assert verdict(0.005, 0.001, tolerance=0.01).startswith("✗")
    assert verdict(1000.01, 1000).startswith("✗")
