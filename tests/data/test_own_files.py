"""Ordinary files that could be misread in silence."""

import ast
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from rbflab import load_csv

CASES = Path(__file__).with_name("cases")

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return save


def column_of(*values):
    """A table whose input x repeats these values."""
    return "x;y\n" + "".join(f"{values[i % len(values)]};{'ab'[i // 6]}\n" for i in range(12))


@pytest.mark.parametrize(
    ("name", "target", "column"), [("amounts", "vendido", "preco"), ("percents", "sold", "discount")]
)
def test_money_and_percentages_are_refused_by_name(name, target, column):
    with pytest.raises(ValueError, match=f"column '{column}'.*plain number"):
        load_csv(CASES / f"{name}.csv", target)


@pytest.mark.parametrize(
    "values",
    [
        ("$5", "$10"),
        ("5 €", "10 €"),
        ("US$ 5", "-US$ 10", "(US$ 7)"),
        ("₩5,000", "₩900", "₩30"),
        ("5000원", "900원"),
        ("EUR 5", "EUR 10"),
        ("12,50 kr", "9,00 kr"),
        ("5 %", "-0,5 %"),
        ("$1.2M", "$800k"),
        ("free", "free", "free", "$5", "$10"),
    ],
)
def test_no_way_of_writing_an_amount_becomes_categories(saved, values):
    with pytest.raises(ValueError, match="column 'x'.*categorical="):
        load_csv(saved(column_of(*values)), "y")
    with pytest.raises(ValueError, match="column 'x'"):
        load_csv(saved(column_of(*values)), "x")


@pytest.mark.parametrize(
    "values", [("$0-$9", "$10-$19"), ("<=50K", ">50K"), ("18-25", "26-35"), ("A1", "A2"), ("March", "May")]
)
def test_ranges_and_codes_stay_categories_with_no_warning(saved, values):
    assert load_csv(saved(column_of(*values)), "y").feature_names == [f"x={values[1]}"]


def test_a_file_with_no_header_keeps_its_first_row():
    for target in ["north", 3, "1.7"]:
        with pytest.raises(ValueError, match="has no header.*header=False"):
            load_csv(CASES / "no_header.csv", target)
    table = load_csv(CASES / "no_header.csv", 3, header=False)
    assert table.X[0].tolist() == [4.8, 3.3, 1.7]
    assert table.y.tolist() == ["north", "north", "south", "south", "north", "south"]
    assert load_csv(CASES / "no_header.csv", [0], header=False, ignore=[1]).feature_names == ["2", "3=south"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("4.8,3.3,0\n5.2,3.9,1\n6.6,2.8,1\n", "0"),
        ("red,small,yes\nred,big,no\nblue,small,yes\n", "yes"),
        ("4,8;4,8;a\n5,2;3,9;b\n6,6;2,8;a\n", "a"),
        ("4.8,3.3,5.0,lone\n5.2,3.9,4.0,b\n6.6,2.8,5.5,b\n", "lone"),
    ],
)
def test_other_files_with_no_header(saved, text, target):
    with pytest.raises(ValueError, match="has no header"):
        load_csv(saved(text), target)
    assert len(load_csv(saved("Title\n\n" + text), 2, header=False).y) == 3


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("400,410,420,class\n0.1,0.2,0.3,a\n0.2,0.1,0.5,b\n", "class"),
        ("400,410,420,class\n395,430,401,a\n420,399,450,b\n", "class"),
        ("1,2,5,10,class\n1,9,3,4,a\n8,2,7,9,b\n", "class"),
        ("0,1,2\n0,1,2\n1,2,0\n", "2"),
        ("size,spam\n1,spam\n2,ham\n", "spam"),
    ],
)
def test_a_real_header_that_resembles_data_loads(saved, text, target):
    assert len(load_csv(saved(text), target).y) == 2


def test_classes_may_mix_numbers_and_words(saved):
    with pytest.raises(ValueError, match=r"'3\+'.*categorical=\['children'\]"):
        load_csv(CASES / "stages.csv", "stage")
    table = load_csv(CASES / "stages.csv", "stage", categorical=["children"])
    assert table.y[:4].tolist() == ["1", "2", "3", "none"]
    assert table.feature_names == ["children=0", "children=1", "children=2", "children=3+", "income"]
    with pytest.raises(ValueError, match="holds 'l'"):  # once, it is more likely a typing mistake
        load_csv(saved(column_of(*"01010101010l")), "x")


def test_one_error_names_every_bad_column_with_a_list_to_paste():
    for ignore in [[], ["Name"]]:
        with pytest.raises(ValueError) as error:
            load_csv(CASES / "passengers.csv", "Survived", ignore=ignore)
        advice = ast.literal_eval(re.search(r"ignore=(\[.*\])", str(error.value))[1])
        assert sorted(advice) == ["Name", "PassengerId", "Ticket"]
    assert load_csv(CASES / "passengers.csv", "Survived", ignore=advice).feature_names == ["Age"]


def test_like_repeats_the_training_tables_coding(saved):
    train = load_csv(CASES / "train.csv", "mass")
    test = load_csv(CASES / "test.csv", "mass", like=train)
    assert test.feature_names == train.feature_names == ["sex=male", "height"]
    assert test.X.tolist() == [[0, 162], [0, 170]]
    shuffled = load_csv(saved("Height;note;MASS;sex\n162;x;57;male\n"), "mass", like=train)
    assert shuffled.X.tolist() == [[1, 162]]


def test_like_keeps_text_as_text_where_the_new_file_has_only_numbers(saved):
    train = load_csv(CASES / "stages.csv", "stage", categorical="children")
    test = load_csv(saved("children,income,stage\n1,30,2\n"), "stage", like=train)
    assert (test.X.tolist(), test.y.tolist()) == ([[0, 1, 0, 0, 30]], ["2"])


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("sex,height,mass\nother,162,57\n", "mass", "Row 2, column 'sex' holds 'other'.*'female', 'male'"),
        ("sex,height,mass\nmale,tall,57\n", "mass", "'tall'.*numbers"),
        ("sex,mass\nmale,57\n", "mass", "no column 'height'"),
        ("sex,height,mass\nmale,162,57\n", "height", "same target"),
    ],
)
def test_like_refuses_what_the_training_table_cannot_code(saved, text, target, message):
    with pytest.raises(ValueError, match=message):
        load_csv(saved(text), target, like=load_csv(CASES / "train.csv", "mass"))


@pytest.mark.parametrize("form", ["2024-03-0{}", "{}/3/24", "2024-0{}", "{} Mar 2024", "March {}, 2024"])
def test_a_few_repeated_dates_are_pointed_out(saved, form):
    path = saved(column_of(*map(form.format, "123")))
    with pytest.warns(UserWarning, match="'x' holds dates"):
        load_csv(path, "y")
    assert load_csv(path, "y", categorical=["x"]).X.shape == (12, 3)


def test_a_workbook_is_called_a_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "table.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(ValueError, match="Excel workbook.*CSV UTF-8"):
        load_csv(tmp_path / "table.xlsx", "kind")


def test_a_korean_file_is_told_its_encoding(saved):
    path = saved("키,성별\n160,여\n180,남\n", encoding="cp949")
    with pytest.raises(ValueError, match='encoding="cp949" for Korean'):
        load_csv(path, "성별")
    with pytest.raises(ValueError, match="another encoding"):
        load_csv(path, "성별", "cp1252")
    assert load_csv(path, "성별", "cp949").y.tolist() == ["여", "남"]


@pytest.mark.parametrize("separator", ",\t")
def test_rs_short_header_is_named_and_the_remedy_works(saved, separator):
    text = '"size","kind"\n"1",4.5,"a"\n"2",5.5,"b"\n'.replace(",", separator)
    with pytest.raises(ValueError, match="one name short.*write.table"):
        load_csv(saved(text), "kind")
    np.testing.assert_array_equal(load_csv(saved(separator + text), "kind").X, [[4.5], [5.5]])


@pytest.mark.parametrize("options", [{"header": 0}, {"header": None}, {"like": "train.csv"}])
def test_options_borrowed_from_elsewhere_are_refused(options):
    with pytest.raises(ValueError, match="must be"):
        load_csv(CASES / "train.csv", "mass", **options)


@pytest.mark.parametrize(("target", "remedy"), [("y", "ignore=['x']"), ("x", "choose another")])
def test_an_empty_column_can_be_ignored_only_if_it_is_no_target(saved, target, remedy):
    with pytest.raises(ValueError, match=re.escape(remedy)):
        load_csv(saved("x,y,z\n,a,1\n,b,2\n"), target)


def test_amounts_among_many_dashes_are_refused_and_never_categories():
    with pytest.raises(ValueError, match="'rain' holds '-'"):
        load_csv(CASES / "dashes.csv", "y")


@pytest.mark.parametrize("gap", ["-", "--", "–", "—", ".", "*", "trace", "n.d."])
def test_any_mark_for_a_gap_is_named_however_common_it_is(saved, gap):
    path = saved(column_of("1.5", gap, gap, gap, "250", gap))
    for target in "xy":
        with pytest.raises(ValueError, match=f"'x' holds '{re.escape(gap)}'"):
            load_csv(path, target)


@pytest.mark.parametrize(
    "values", [("+", "-"), ("1", "2", "none", "none", "none", "none"), ("A", "A", "101")]
)
def test_signs_and_a_few_codes_are_still_categories(saved, values):
    assert set(load_csv(saved(column_of(*values)), "y").X.ravel()) == {0, 1}


def test_like_remembers_the_decimal_mark(saved):
    train = load_csv(CASES / "flats_train.tsv", "price", decimal=",")
    test = load_csv(CASES / "flats_test.tsv", "price", like=train)
    assert train.X[0, 0] == test.X[0, 0] == 1200 and test.y.tolist() == [250_000, 190_000]
    for cell, value in [("1.200,5", 1200.5), ("1,200", 1.2), ("1.5", 1.5)]:  # the last leaves no doubt
        assert load_csv(saved(f"area\tprice\n{cell}\t3\n"), "price", like=train).X[0, 0] == value


def test_like_guesses_no_decimal_mark_from_whole_numbers(saved):
    train = load_csv(saved("area\tprice\n900\t3\n800\t4\n"), "price")
    with pytest.raises(ValueError, match="decimal="):
        load_csv(saved("area\tprice\n1,200\t3\n"), "price", like=train)


@pytest.mark.parametrize("title", ["", "Survey\n", "Survey, 2021\n"])
def test_short_leading_rows_are_data_and_a_title_is_not(saved, title):
    path = saved(title + (CASES / "short_rows.csv").read_text(encoding="utf-8"))
    assert load_csv(path, 2, header=False, ignore=3).X[:, 0].tolist() == [1.5, 1.1, 3.5, 5.5, 7.5]


@pytest.mark.parametrize("other", ["9,1.5,2.5,0\n8,3.5,4.5,1\n", "1.5,2.5\n3.5,4.5\n"])
def test_like_with_no_header_refuses_another_number_of_columns(saved, other):
    train = load_csv(saved("1.5,2.5,0\n3.5,4.5,1\n"), 2, header=False)
    with pytest.raises(ValueError, match="same columns"):
        load_csv(saved(other), 2, header=False, like=train)


@pytest.mark.parametrize("other", ["a,b\n1.5,2\n", "Test set\nB;A\n1;2\n", "a\n1.5\n"])
def test_a_test_file_with_no_target_is_told_so(saved, other):
    train = load_csv(saved("a,b,y\n1.5,2,0\n2.5,3,1\n"), "y")
    with pytest.raises(ValueError, match="lacks the target, 'y'"):
        load_csv(saved(other), "y", like=train)


def test_no_advice_leaves_a_table_without_an_input(saved):
    dates = saved(column_of("2021-01-05", "2021-01-06"), "dates.csv")
    for path, target in [(CASES / "months.csv", "Visitors"), (dates, "y"), (saved(column_of("NA")), "y")]:
        with pytest.raises((ValueError, UserWarning), match="as numbers") as caught:
            load_csv(path, target)
        assert "ignore=" not in str(caught.value)
