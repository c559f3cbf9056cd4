"""A table of plain numbers is read the short way, with the long way's result or the long way's refusal."""

import random
from unittest import mock

import numpy as np
import pytest

from rbflab.data import _cells, _plain, load_csv

pytestmark = pytest.mark.filterwarnings("error")

ODD_CELLS = ["", "nan", "inf", "1e999", "1e-3", " 4 ", "+5", ".5", "5.", "1_0", '"3"', "1 000", "9" * 25]
ODD_NAMES = ["", "id", "b", "5", '"p\nq"']


def outcome(path, **options):
    try:
        table = load_csv(path, **options)
    except (ValueError, UserWarning) as error:
        return str(error)
    arrays = {"X": table.X.tolist(), "y": (table.y.dtype, table.y.tolist()), "_gaps": None}
    return vars(table) | arrays


def both_ways(path, **options):
    """Assert that the two ways agree, and return whether the short one sufficed."""
    with mock.patch.object(_cells, "read_cells", wraps=_cells.read_cells) as long_way:
        found = outcome(path, **options)
    with mock.patch.object(_plain, "read_numbers", side_effect=ValueError):
        assert found == outcome(path, **options)
    return not long_way.called


@pytest.mark.parametrize(
    ("text", "options", "is_short"),
    [
        ("a,b,y\n1,20,0\n-3,4,1\n", {}, True),
        ("Title\na;b;y\n1.5;2e3;0\n-3;4;1", {"target": ["y", "b"]}, True),
        (",a,y\n0,1.5,0\n1,2.5,1\n", {}, True),
        ("1,20,0\n-3,4,1\n", {"header": False, "target": 2, "ignore": 0}, True),
        ("a,b,y\n1.200,0.5,0\n950,0.5,1\n", {"ignore": "b"}, False),  # only b shows that the point is decimal
        ("a,b,y\n1,-999,0\n3,4,1\n", {"missing": "-999"}, False),
        ("a,b,y\n1,20,0\n3,4,1\n", {"categorical": "a"}, False),
        ("a,b,y\n", {}, False),
        ("a,b,y\n \n", {}, False),
    ],
)
def test_which_tables_take_the_short_way(tmp_path, text, options, is_short):
    (tmp_path / "t.csv").write_text(text)
    assert both_ways(tmp_path / "t.csv", **{"target": "y"} | options) == is_short


def test_the_two_ways_agree_on_tables_with_faults(tmp_path):
    pick, rng, path, short = random.Random(0).choice, np.random.default_rng(0), tmp_path / "t.csv", []
    for _ in range(80):
        x = rng.uniform(1, 900, (pick([2, 12, 120]), 3))
        x[:, 0] = pick([x[:, 0]] * 5 + [np.arange(len(x))])
        x = pick([x] * 5 + [np.vstack([x, x.sum(axis=0)]), np.vstack([x.mean(axis=0), x])])
        digits = pick([0, 0, 1, 3])
        rows = [[f"{value:.{digits}f}" for value in row] for row in x]
        rows[-1][1] = pick([rows[-1][1], pick(ODD_CELLS)])
        names = [pick(["a", pick(ODD_NAMES)]), "b", "y"]
        path.write_text("\n".join(map(",".join, [names, *rows])))
        short.append(both_ways(path, target=pick(["y", ["y"]])))
    assert 15 < sum(short) < 65


def test_like_takes_the_short_way_unless_it_has_categories(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,y\n1,20,0\n3,4,1\n")
    numbers, categories = load_csv(path, "y", decimal="."), load_csv(path, "y", categorical="a")
    path.write_text("y,b,c,a\n0,5,6,1\n1,7,8,3\n")
    assert both_ways(path, target="y", like=numbers)
    assert not both_ways(path, target="y", like=categories)
