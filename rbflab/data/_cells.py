"""From a CSV file, as people save it, to a grid of tidy text under its header."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

MAX_BYTES = 50_000_000
MAX_CELLS = 25_000_000
MAX_COLUMNS = 5_000
HEADER_WITHIN = 50  # rows
SEPARATORS = ",;\t|"


def read_cells(path: Path, target: str, encoding: str) -> tuple[pd.DataFrame, str]:
    """Return the cells as text, indexed by the row numbers a spreadsheet would show, and their separator."""
    text = _read_text(path, encoding)
    above, separator, width, _ = _find_header(text, target)
    if width > MAX_COLUMNS or width * text.count("\n") > MAX_CELLS:
        raise ValueError(
            f"The limit is {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Save a part of the table."
        )
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            skiprows=above,
            names=range(width + 1),  # a row may end in a separator
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise ValueError(
            f"A row does not fit the {width} columns of the header in row {above + 1}. Look for an unclosed "
            f"quote, or a value that holds {separator!r} and needs quotes. ({str(error).strip()})"
        ) from error
    cells.index += above + 1
    cells = cells.apply(lambda column: _tidy_column(column, separator, width))
    filled = cells != ""
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    header, cells = cells.iloc[0], cells.iloc[1:]
    if cells.empty:
        raise ValueError("There is a header but no data below it. Export the table again.")
    if width in header:
        raise ValueError(
            f"Row {(cells[width] != '').idxmax()} has more values than the header has names. Name every "
            f"column, and put quotes round a value that holds {separator!r}."
        )
    if header.get(0) == "" and cells[0].is_unique and not cells[0].str.contains(r"\d[.,]\d").any():
        header, cells = header.drop(0), cells.drop(columns=0)  # the row labels that pandas and R write
    names = pd.Index([name or f"column {number + 1}" for number, name in header.items()])
    if names.has_duplicates:
        raise ValueError(f"Two columns are named {names[names.duplicated()][0]!r}. Rename one.")
    return cells.set_axis(names, axis=1), separator


def find_column(name: str, columns: list[str]) -> str:
    """Return the column that a name means, whatever its letter case."""
    matches = [name] if name in columns else [column for column in columns if _key(column) == _key(name)]
    if len(matches) != 1:
        raise ValueError(f"There is no column {name!r}. Choose from {listed(matches or columns)}.")
    return matches[0]


def listed(items: list) -> str:
    """Return the first few items, for a message."""
    return ", ".join(repr(item)[:60] for item in items[:20]) + (", ..." if len(items) > 20 else "")


def _read_text(path: Path, encoding: str) -> str:
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.resolve()}. Check its name and folder.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"The limit is {MAX_BYTES // 10**6} MB. Save a part of the table.")
    remedy = (
        'Save it as "CSV UTF-8", or name its encoding: encoding="cp1252" for Excel in Western languages, '
        'encoding="utf-16" for its "Unicode text".'
    )
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError as error:
        raise ValueError(f"This is not {encoding} text. {remedy}") from error
    if "\0" in text:
        raise ValueError(f"This is not plain text: it holds a NUL character. {remedy}")
    return text.removeprefix("\ufeff")


class _Row(NamedTuple):
    above: int  # how many rows come before it
    separator: str
    width: int
    words: list[str]  # its filled cells, and its first in any case: above row labels that one is blank


def _find_header(text: str, target: str) -> _Row:
    """Return the fullest row that names the target. What stands above must be narrower, as a title is."""
    rows = [row for separator in SEPARATORS for row in _first_rows(text, separator) if len(row.words) > 1]
    if not rows:
        raise ValueError(
            "It holds no table of two or more columns. Save it as CSV, with commas, semicolons or tabs."
        )
    naming = [row for row in rows if _key(target) in map(_key, row.words)]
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
            "Choose one of these or, if that row is a title or data, make the header the first row."
        )
    return header


def _first_rows(text: str, separator: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text[:1_000_000]), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):  # the wrong separator can make a whole line one overlong cell
        for above, row in enumerate(islice(reader, HEADER_WITHIN)):
            cells = [_tidy(cell) for cell in row]
            yield _Row(above, separator, len(cells), cells[:1] + [cell for cell in cells[1:] if cell])


def _tidy_column(column: pd.Series, separator: str, width: int) -> pd.Series:
    distinct = column.unique()
    for cell in distinct:
        if "\n" in cell and cell.count(separator) >= width - 1:
            raise ValueError(f"A quote in row {(column == cell).idxmax()} swallows the next row. Close it.")
    changes = {cell: _tidy(cell) for cell in distinct}
    return pd.Series([changes[cell] for cell in column.to_numpy()], column.index, dtype=object)


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _key(name: str) -> str:
    return _tidy(str(name).replace("_", " ")).casefold()
