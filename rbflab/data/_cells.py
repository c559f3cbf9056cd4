"""From a CSV file, as people save it, to a grid of tidy text under its header."""

import io
import zipfile
from pathlib import Path

import pandas as pd

from rbflab.data import _header
from rbflab.data._names import key, tidy

MAX_BYTES = 50_000_000
MAX_CELLS = 25_000_000
MAX_COLUMNS = 5_000


def find_table(
    path: Path, target: str, encoding: str, header: bool, known: tuple[str, ...]
) -> tuple[str, _header.Row]:
    """Return the file's text, and the first row of its table."""
    text = _read_text(path, encoding)
    first = _header.find_header(text, target, known) if header else _header.find_first_row(text)
    if first.width > MAX_COLUMNS or first.width * text.count("\n") > MAX_CELLS:
        raise ValueError(
            f"The limit is {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Save a part of the table."
        )
    return text, first


def read_cells(text: str, first: _header.Row, target: str, header: bool) -> pd.DataFrame:
    """Return the cells as text, indexed by the row numbers a spreadsheet would show."""
    above, separator, width, _ = first
    try:
        parts = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            skiprows=above,
            names=range(width + 1),  # a row may end in a separator
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=5000,  # which fit the processor's cache
        )
        cells = pd.concat(parts)
    except pd.errors.ParserError as error:
        raise ValueError(
            f"A row does not fit the {width} columns of row {above + 1}. Look for an unclosed "
            f"quote, or a value that holds {separator!r} and needs quotes. ({str(error).strip()})"
        ) from error
    cells.index += above + 1
    cells = cells.apply(lambda column: _tidy_column(column, separator, width))
    filled = cells.to_numpy() != ""
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if header:
        return _under_header(cells, target, separator, width)
    _refuse_long_rows(cells, separator, width)
    return cells.rename(columns=str)


def _under_header(cells: pd.DataFrame, target: str, separator: str, width: int) -> pd.DataFrame:
    header, cells = cells.iloc[0], cells.iloc[1:]
    if cells.empty:
        raise ValueError("There is a header but no data below it. Export the table again.")
    if width in header and (cells[width] != "").mean() > 0.5 and cells.iloc[:, 0].is_unique:
        raise ValueError(
            "The header is one name short. R's write.table leaves the column of row labels unnamed: save "
            f"with write.csv, or type {separator!r} at the start of the header. Otherwise name every column."
        )
    _refuse_long_rows(cells, separator, width)
    if _header.is_data(header, cells):
        position = header.index[header.map(key) == key(target)][0]
        raise ValueError(
            f"Row {header.name} is like the rows below it, so this file has no header. Add one that names "
            f"the columns in words, or pass header=False and make the target {position} (the first is 0)."
        )
    if header.get(0) == "" and cells[0].is_unique and not cells[0].str.contains(r"\d[.,]\d").any():
        header, cells = header.drop(0), cells.drop(columns=0)  # the row labels that pandas and R write
    names = pd.Index([name or f"column {number + 1}" for number, name in header.items()])
    if names.has_duplicates:
        raise ValueError(f"Two columns are named {names[names.duplicated()][0]!r}. Rename one.")
    return cells.set_axis(names, axis=1)


def _refuse_long_rows(cells: pd.DataFrame, separator: str, width: int) -> None:
    if width in cells:
        raise ValueError(
            f"Row {(cells[width] != '').idxmax()} has more values than the table has columns. Name every "
            f"column, and put quotes round a value that holds {separator!r}."
        )


def _read_text(path: Path, encoding: str) -> str:
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.resolve()}. Check its name and folder.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"The limit is {MAX_BYTES // 10**6} MB. Save a part of the table.")
    if zipfile.is_zipfile(path) or (path.suffix.lower() == ".xls" and path.read_bytes()[:2] == b"\xd0\xcf"):
        raise ValueError(
            'This is an Excel workbook or another packed file, not CSV. Open it, and save it as "CSV UTF-8".'
        )
    remedy = (
        'Save it as "CSV UTF-8", or name the encoding of its language, as in encoding="cp949" for Korean. '
        'Others are "cp1252" (Western European), "cp1250" (Central European), "cp1251" (Cyrillic), '
        '"cp932" (Japanese), "gbk" or "big5" (Chinese), and "utf-16" for Excel\'s "Unicode text".'
    )
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError as error:
        raise ValueError(f"This is not {encoding} text. {remedy}") from error
    if "\0" in text:
        raise ValueError(f"This is not plain text: it holds a NUL character. {remedy}")
    return text.removeprefix("\ufeff")


def _tidy_column(column: pd.Series, separator: str, width: int) -> pd.Series:
    text = "".join(column.tolist())
    if " " not in text and tidy(text) == text:
        return column
    distinct = column.unique()
    for cell in distinct:
        if "\n" in cell and cell.count(separator) >= width - 1:
            raise ValueError(f"A quote in row {(column == cell).idxmax()} swallows the next row. Close it.")
    return column.map({cell: tidy(cell) for cell in distinct}).astype(object)
