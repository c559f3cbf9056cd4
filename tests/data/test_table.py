from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rbflab import data
from rbflab.data import _cells, load_csv, load_penguins

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "size,mass,colour,ripe,kind\n1.5,1200,red,sim,a\n2.5,30,green,não,b\n-3,4,blue,sim,a\n4,5,red,não,b\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
X = [[1.5, 1200, 0, 0, 1, 1], [2.5, 30, 0, 1, 0, 0], [-3, 4, 1, 0, 0, 1], [4, 5, 0, 0, 1, 0]]


@pytest.fixture
def load(tmp_path):
    def load(text, target="kind", saved_as="utf-8", **options):
        (tmp_path / "fruit.csv").write_bytes(text.encode(saved_as))
        return load_csv(tmp_path / "fruit.csv", target, **options)

    return load


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("2.5", '"2,5"'),
    "grouped digits": EUROPEAN.replace("1200", "1\u00a0200"),
    "spaces": CLEAN.replace(",", " , "),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n  \n,,,,\n"),
    "target's case": CLEAN.replace("kind", "KIND"),
    "title": '"Fruit, by kind"\nTarget,kind\n\n' + CLEAN,
    "Excel's hint": "sep=;\n" + EUROPEAN,
    "trailing separators": CLEAN.replace(",a\n", ",a,\n"),
    "row labels": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "a decomposed accent": CLEAN.replace("ã", "a\u0303", 1),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_reads_as_the_clean_file(load, form):
    table = load(SAME[form])
    assert table.X.tolist() == X
    assert table.y.tolist() == ["a", "b", "a", "b"]
    assert table.feature_names == ["size", "mass", "colour=blue", "colour=green", "colour=red", "ripe=sim"]


REFUSED = {
    "Row 4, column 'mass' holds 'four'": "\n" + CLEAN.replace("30", "four"),
    "Row 3, column 'mass' holds '1e999'": CLEAN.replace("30", "1e999"),
    "Row 2, column 'p' holds '5%'": "p,kind\n5%,a\n10%,b\n15%,a\n5%,b\n",
    "'colour' has 4 different texts.*ignore=": CLEAN.replace("5,red", "5,pink"),
    "'mass_id' holds IDs": CLEAN.replace("mass", "mass_id"),
    "no column 'kind'.*'size', 'mass'": EUROPEAN.replace("kind", "sort"),
    "row 1.*title": "a,title,as,wide,as,the,table\n" + CLEAN,
    "'1,200'.*decimal=": CLEAN.replace("1200", '"1,200"'),
    "'1.200'.*decimal=": "mass;kind\n1.200;a\n30;b\n",
    "Row 3 has more values": CLEAN.replace("2.5", "2,5"),
    "does not fit.*line 3": CLEAN.replace("2.5", "2,5,0"),
    "unclosed quote": CLEAN.replace("green", '"green'),
    "quote in row 3 swallows": CLEAN.replace("green", '"green').replace("blue", '"blue'),
    "Two columns are named 'size'": CLEAN.replace("mass", "size"),
    "'Red'.*Spell them alike": CLEAN.replace("green", "Red"),
    "Row 6, 'Total'": CLEAN + "Total,1239,all,all,all\n",
    "Every row lacks.*'note'": CLEAN.replace("kind", "kind,note"),
    "no data": "size,kind\n",
    "no table": "",
    "NUL": CLEAN.replace("red", "red\0"),
    "5,000 columns": "kind" + ",x" * 5000,
    "25,000,000 cells": "kind" + ",x" * 999 + "\n" * 25_001,
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_fault_is_named(load, message):
    with pytest.raises(ValueError, match=f"fruit.csv: .*{message}"):
        load(REFUSED[message])


def test_the_remedies_work(load):
    assert load(CLEAN.replace("1200", '"1,200"'), decimal=".").X.tolist() == X
    assert load(EUROPEAN.replace("1200", "1.200"), decimal=",").X.tolist() == X
    assert load(CLEAN.replace("mass", "mass_id"), ignore=["Mass ID", "colour"]).X.shape == (4, 2)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(load, encoding):
    with pytest.raises(ValueError, match="encoding="):
        load(CLEAN, saved_as=encoding)
    assert load(CLEAN, saved_as=encoding, encoding=encoding).X.tolist() == X


def test_a_value_is_not_taken_for_a_column(load):
    with pytest.raises(ValueError, match="no column 'green'"):
        load(CLEAN, "green")


def test_incomplete_rows_are_counted(load):
    with pytest.warns(UserWarning, match="dropped 2 of 6 rows"):
        assert load(CLEAN + "NA,1,pink,sim,a\n1,2,red,sim,\n").X.tolist() == X


def test_targets(load):
    assert load(CLEAN, "mass").y.dtype == np.int64
    assert load(CLEAN, "size").y.tolist() == [1.5, 2.5, -3, 4]
    table = load(CLEAN, ["ripe", "size"])
    assert table.y.tolist() == [[1, 1.5], [0, 2.5], [1, -3], [0, 4]]
    assert table.target_names == ["ripe=sim", "size"]


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(_cells.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="50 MB"):
        load_csv(tmp_path / "big.csv", "kind")


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ","), ("\t", ","), (",", ","), ("|", ".")])
def test_what_pandas_writes_comes_back_exactly(load, sep, decimal):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 4)) * 10.0 ** rng.integers(-20, 20, size=(40, 4))
    table = load(pd.DataFrame(values).to_csv(sep=sep, decimal=decimal), "3")
    assert np.array_equal(np.c_[table.X, table.y], values)


def test_penguins_agree_with_pandas():
    birds = pd.read_csv(Path(data.__file__).parent / "penguins.csv").dropna()
    table = load_penguins(["body_mass_g", "sex"])
    assert table.y.shape == (333, 2)
    assert np.array_equal(table.y, np.c_[birds.body_mass_g, birds.sex == "male"])
    assert np.array_equal(table.X, pd.get_dummies(birds, prefix_sep="=")[table.feature_names].astype(float))
    assert load_penguins("species").y.tolist() == birds.species.tolist()


@pytest.mark.parametrize("decimals", [0, 6])
def test_a_long_table_is_read_to_its_last_row(load, decimals):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(0, 9, (5200, 2)).round(decimals), columns=["x", "kind"]
    )
    assert np.array_equal(load(frame.to_csv(index=False)).X[:, 0], frame.x)
    for row, message in [("1_0,2", "Row 5202, column 'x' holds '1_0'"), ("1,2,3", "Row 5202 has more")]:
        with pytest.raises(ValueError, match=message):
            load(frame.to_csv(index=False) + row)
