"""Tables that can be read in two ways, and the remedies that their errors name."""

import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rbflab import load_csv, load_penguins
from rbflab.data import _cells

CASES = Path(__file__).with_name("cases")
SPECIMENS = pd.read_csv(CASES / "specimens.csv")
PLOTS = "plot,rain,crop\nnorth,1,10\neast,2,20\nsouth,3,30\nwest,5,40\n"
ARGUMENT = re.compile(r"""\b(\w+)=(\[.*?\]|".*?"|False|\d+)""")

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*dropped")


@pytest.fixture
def saved(tmp_path):
    def save(table):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


def remedies(path, match=None, **call):
    """Follow, as typed, each remedy that the error names. Return the tables, by the remedy's text."""
    with pytest.raises((ValueError, UserWarning), match=match) as error:
        load_csv(path, **call)
    found = ARGUMENT.finditer(str(error.value))
    return {m[0]: load_csv(path, **call | {m[1]: ast.literal_eval(m[2])}) for m in found}


NUMBERED = {
    "as it is": SPECIMENS,
    "a row deleted": SPECIMENS.drop(7),
    "a row twice": SPECIMENS.iloc[[*range(30), 4]],
    "shuffled": SPECIMENS.sample(frac=1, random_state=0),
    "every third row": SPECIMENS[::3],
    "a block for each class": SPECIMENS.assign(specimen=np.r_[301:311, 101:111, 201:211]),
    "in tens": SPECIMENS.assign(specimen=SPECIMENS.specimen * 10),
    "as floats": SPECIMENS.astype({"specimen": float}),
    "counting down, in the last column": SPECIMENS.iloc[::-1, ::-1],
    "five rows": SPECIMENS[8:13],
}


@pytest.mark.parametrize("form", NUMBERED)
def test_a_column_that_numbers_the_rows_is_dropped_or_kept_on_request(saved, form):
    tables = remedies(saved(NUMBERED[form]), "'specimen'", target="site")
    assert sorted(tables["ignore=['specimen']"].feature_names) == ["length", "width"]
    assert np.array_equal(tables["keep=['specimen']"].X, NUMBERED[form].drop(columns="site"))


def test_numbering_is_no_fault_in_a_year_a_target_or_the_only_input(saved):
    assert load_csv(saved(SPECIMENS.rename(columns={"specimen": "Year"})), "site").X.shape == (30, 3)
    assert load_csv(saved(SPECIMENS), "specimen").y[0] == 101
    assert load_csv(saved(SPECIMENS[["specimen", "width"]]), "width").X.shape == (30, 1)


def test_measurements_are_taken_neither_for_ids_nor_for_summaries(saved):
    rng = np.random.default_rng(0)
    for n in [12, 40, 300]:
        for spread in [2, 10, 100, 10_000]:
            x = rng.normal(0, spread, (n, 4)).round()
            assert np.array_equal(load_csv(saved(pd.DataFrame(x).add_prefix("x")), "x3").X, x[:, :3])
    assert len(load_penguins("year", ignore=["bill_length_mm", "bill_depth_mm"]).y) == 333


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ((CASES / "summary_rows.csv").read_text(encoding="utf-8"), [6, 7]),
        (PLOTS + "Total,11,100\nSource: the farm\n", [6]),
        (PLOTS + "\n합계,11,100\n", [7]),
        (PLOTS + ",11,100\n", [6]),
        (PLOTS + "Both,2.75,100\n", [6]),  # a mean in one column, and a total in the other
        (PLOTS + "Least,1,10\nMost,5,40\nMittel,2.75,25\n", [8]),
        (PLOTS.replace("north", "All,110,1000\nup,99,900\nnorth"), [2]),
        (PLOTS + "Hills,11,100\nfen,4,70\nbog,7,15\n", [6]),
        (PLOTS + "fen,4,\nTotal,15,100\n", [7]),
    ],
)
def test_a_row_that_sums_up_others_is_found_by_its_numbers(saved, text, rows):
    tables = remedies(saved(text), f"Row {rows[0]},", target="crop", ignore="plot")
    assert list(tables) == [f"keep_rows={rows}"]
    assert len(tables[f"keep_rows={rows}"].y) > 4


def test_a_summary_is_called_by_its_label_although_that_is_ignored():
    with pytest.raises(ValueError, match="Row 6, 'Mean'"):
        load_csv(CASES / "summary_rows.csv", "crop", ignore="plot")


@pytest.mark.parametrize("row", ["Total,40,170", "median,2.5,25", "Average:,3,17"])
def test_a_row_that_calls_itself_a_summary_is_in_doubt_whatever_its_numbers(row, saved):
    tables = remedies(saved(f"{PLOTS}{row}\n"), target="crop", ignore="plot")
    assert len(tables["keep_rows=[6]"].y) == 5


def test_a_category_may_have_the_name_of_a_summary(saved):
    assert len(load_csv(saved("size,y\nsmall,3\naverage,8\nsmall,1\naverage,31\n"), "y").y) == 4


def test_na_among_codes_is_kept_or_dropped_on_request(saved):
    tables = remedies(CASES / "regions.csv", "Row 3.*'NA'", target="region", categorical="region")
    kept, dropped = tables["keep=['region']"], tables["missing=['NA']"]
    assert kept.y.tolist() == ["EU", "NA", "AS", "NA", "EU", "AS"]
    assert dropped.y.tolist() == ["EU", "AS", "EU", "AS"]
    path = saved("sales,region\n1.5,NA\n2.5,EU\n")
    assert load_csv(path, "region", like=kept).y.tolist() == ["NA", "EU"]
    assert load_csv(path, "region", like=dropped).y.tolist() == ["EU"]


def test_a_kept_na_is_still_missing_in_other_columns(saved):
    path = saved("area,size,y\nEMEA,1,a\nNA,2,b\nAPAC,NA,a\nEMEA,7,b\n")
    assert remedies(path, target="y", keep="size")["keep=['size', 'area']"].X.tolist() == [
        [0, 1],
        [1, 2],
        [0, 7],
    ]


@pytest.mark.parametrize("values", [("male", "female"), ("M", "F"), ("1.5", "2")])
def test_na_beside_words_letters_or_numbers_is_missing(saved, values):
    assert load_csv(saved("x,y\n{},1\nNA,2\n{},3\n".format(*values)), "y").y.tolist() == [1, 3]


def test_any_text_can_be_named_as_missing(saved):
    assert load_csv(saved("x,y\n1,1\n-,2\n-999,3\n8,4\n"), "y", missing=["-", "-999"]).y.tolist() == [1, 4]


@pytest.mark.parametrize(("separator", "mark"), ["\t.", ",.", "|.", ";.", ";,", "\t,"])
def test_three_decimals_beside_a_whole_number_may_be_thousands(saved, separator, mark):
    text = (CASES / "prices.tsv").read_text(encoding="utf-8").replace("\t", separator).replace(".", mark)
    tables = remedies(saved(text), target="rooms")
    assert tables.pop(f'decimal="{mark}"').X.ravel().tolist() == [1.2, 950, 12.5, 800]
    assert tables.popitem()[1].X.ravel().tolist() == [1200, 950, 12500, 800]


@pytest.mark.parametrize("cells", [("1.200", "12.500"), ("0.125", "950"), ("1.200", "950", "2.5")])
def test_decimals_that_leave_no_doubt_load(saved, cells):
    table = load_csv(saved("x\ty\n" + "".join(f"{cell}\t3\n" for cell in cells)), "y")
    assert table.X.ravel().tolist() == [*map(float, cells)]


@pytest.mark.parametrize(
    ("cells", "options"),
    [(("1.200.000", "950"), ['decimal=","']), (("1,200", "2.5"), ['decimal="."']), (("1,5", "2.5"), [])],
)
def test_only_a_mark_that_reads_every_number_is_offered(saved, cells, options):
    assert list(remedies(saved("x\ty\n{}\t3\n{}\t4\n".format(*cells)), target="y")) == options


def test_a_remedy_keeps_what_was_already_passed(saved):
    rooms = ["1", "2", "3+"] * 10
    frame = SPECIMENS.assign(note="x", code=[7, 9] * 15, day=["2024-03-01", "2024-03-02"] * 15, rooms=rooms)
    call = {"target": "site", "ignore": ["specimen", "note"], "categorical": "code"}
    assert list(remedies(saved(frame.drop(columns="day")), **call)) == [
        "categorical=['code', 'rooms']",
        "ignore=['specimen', 'note', 'rooms']",
    ]
    assert list(remedies(saved(frame.drop(columns="rooms")), **call)) == [
        "categorical=['code', 'day']",
        "ignore=['specimen', 'note', 'day']",
    ]


def test_one_remedy_clears_all_the_columns_that_leave_no_row(saved):
    assert list(remedies(saved("a,b,c,y\n1,5,6,\n2,,,a\n7,,,b\n"), target="y")) == ["ignore=['b', 'c']"]


def test_too_many_categories_are_named(saved, monkeypatch):
    monkeypatch.setattr(_cells, "MAX_CELLS", 200)
    assert list(remedies(saved(SPECIMENS), target="site", categorical="specimen")) == ["ignore=['specimen']"]


def test_like_is_offered_no_argument_that_it_would_overrule(saved):
    train = load_csv(CASES / "train.csv", "mass")
    for row in ["other,162,57", "male,tall,57", "male,,57"]:
        assert remedies(saved(f"sex,height,mass\n{row}\n"), target="mass", like=train) == {}


@pytest.mark.parametrize("target", ["north", "site"])
def test_a_file_with_no_header_is_told_the_targets_number(target):
    with pytest.raises(ValueError, match="header=False.* 3 "):
        load_csv(CASES / "no_header.csv", target)
