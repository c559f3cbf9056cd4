"""Where a CSV file's table starts, what separates its cells, and whether its first row is a header."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from rbflab.data._names import key, listed, tidy

HEADER_WITHIN = 50  # rows
SEPARATORS = ",;\t|"


class Row(NamedTuple):
    above: int  # how many rows come before it
    separator: str
    width: int
    words: list[str]  # its filled cells, and its first in any case: above row labels that one is blank


def find_header(text: str, target: str, known: Sequence[str] = ()) -> Row:
    """Return the fullest row that names the target. What stands above must be narrower, as a title is."""
    first = [*_first_rows(text)]
    named = {key(word) for row in first for word in row.words} if known else set()
    if key(target) not in named and named.intersection(map(key, known)):  # the inputs of the table in like=
        raise ValueError(
            f"It lacks the target, {target!r}. Add that column: to predict, any one value will do."
        )
    rows = _candidates(first)
    naming = [row for row in rows if key(target) in key(" ".join(row.words))]  # the quicker test first
    naming = [row for row in naming if key(target) in map(key, row.words)]
    if naming:
        best = max(naming, key=lambda row: len(row.words))
    else:
        best = max(rows, key=lambda row: sum(word[:1].isalpha() for word in row.words))
    header = next(
        row for row in rows if row.separator == best.separator and len(row.words) >= len(best.words)
    )
    if header not in naming:
        raise ValueError(
            f"There is no column {target!r} in row {header.above + 1}, which holds {listed(header.words)}. "
            "Choose one of these. If that row is a title, delete it. If its letters look wrong, name "
            f"another encoding. If the file has no header, pass header=False and make the target "
            f"{header.width - 1} for its last column (the first is 0)."
        )
    return header


def find_first_row(text: str) -> Row:
    """Return the first row of a table with no header. In a tie, commas are taken for decimal marks."""
    rows = _candidates(_first_rows(text))
    separator = max(SEPARATORS[::-1], key=[row.separator for row in rows].count)
    rows = [row for row in rows if row.separator == separator]
    widths = [row.width for row in rows]
    usual = max(widths, key=widths.count)
    kinds = numbers_in(pd.Series(rows[-1].words)).isna()
    short = [row for row in rows if numbers_in(pd.Series(row.words)).isna().equals(kinds[: len(row.words)])]
    first = next(row for row in rows if row.width >= usual or len(row.words) >= len(kinds) or row in short)
    return first._replace(width=max(first.width, usual))


def is_data(header: pd.Series, cells: pd.DataFrame) -> bool:
    """Whether the header is like the rows under it. A header of numbers, as 400,410,420,class, is not."""
    numbers, in_range, repeats = [], [], []
    for position, name in header[header != ""].items():
        column = cells[position]
        value, values = numbers_in(pd.Series([name]))[0], numbers_in(column[:1000])
        if values.notna().mean() < 0.5:
            repeats.append((column == name).any())
        elif np.isnan(value):
            return False
        else:
            numbers.append(value)
            in_range.append(abs(value - values.mean()) <= 2 * (values.max() - values.min()))
    if (repeats and all(repeats)) or (numbers and any(repeats)):
        return True
    steps = np.diff(numbers)  # numbers that name columns, such as years or wavelengths, come in order
    regular = len(steps) > 4 or np.allclose(steps, steps[:1]) or all(number % 1 == 0 for number in numbers)
    in_order = regular and (np.all(steps > 0) or np.all(steps < 0))
    return not in_order and 2 * sum(in_range) > len(in_range)


def numbers_in(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce")


def _candidates(first: Iterable[Row]) -> list[Row]:
    rows = [row for row in first if len(row.words) > 1]
    if not rows:
        raise ValueError(
            "It holds no table of two or more columns. Save it as CSV, with commas, semicolons or tabs "
            "between the values, not spaces. In R, use write.csv."
        )
    return rows


def _first_rows(text: str) -> Iterator[Row]:
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text[:1_000_000]), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):  # the wrong separator can make a whole line one overlong cell
            for above, row in enumerate(islice(reader, HEADER_WITHIN)):
                cells = [tidy(cell) for cell in row]
                yield Row(above, separator, len(cells), cells[:1] + [cell for cell in cells[1:] if cell])
