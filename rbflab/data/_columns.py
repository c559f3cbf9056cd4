"""From columns of text to columns of numbers, refusing whatever would have to be guessed."""

import math
import re
import unicodedata

import pandas as pd

MAX_CATEGORIES = 100

_NUMERAL = re.compile(r"[-+−]?[.,]?\d[\d., ']*([eE][-+]?\d+)?")
_AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be a thousand or so, or about one
_WITH_UNIT = re.compile(r"[-+−]?[$€£¥]? ?[-+−]?\d[\d., ']*+(\D*)")
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|row|unnamed: 0|#)|.*[a-z]I[dD]")


def holds_numbers(column: pd.Series) -> bool:
    """Say whether a column is meant as numbers: half its cells are, or all are amounts of one unit."""
    counts = column.value_counts(sort=False)
    if 2 * sum(count for cell, count in counts.items() if _NUMERAL.fullmatch(cell)) >= len(column):
        return True
    units = {match[1] if (match := _WITH_UNIT.fullmatch(cell)) else None for cell in counts.index}
    return len(counts) > 2 and len(units) == 1 and None not in units


def decimal_mark(columns: list[pd.Series], usual: str) -> str:
    """Return the mark, "." or ",", that the columns use; `usual` goes with the file's separator."""
    examples: dict[str, str] = {}
    certain = False
    for column in columns:
        for cell in column.unique():
            for mark in ".,":
                if mark in cell and not (certain and mark in examples) and _NUMERAL.fullmatch(cell):
                    examples[mark] = examples.get(mark) or _where(column, cell)
                    certain = certain or mark == usual or not _AMBIGUOUS.fullmatch(cell)
    if len(examples) > 1 or (examples and not certain):
        raise ValueError(
            f"{'. '.join(examples.values())}. It is not clear which mark is decimal and which separates "
            'thousands. Pass decimal="." or decimal=",", or write all the numbers one way.'
        )
    return next(iter(examples), usual)


def as_numbers(column: pd.Series, decimal: str) -> pd.Series:
    """Return the column as floats. Digits may be grouped in threes by a space, ' or the other mark."""
    group = " '" + ("," if decimal == "." else ".")
    number = re.compile(rf"[-+−]?(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{decimal}]\d*)?([eE][-+]?\d+)?")
    plain = str.maketrans(f"{decimal}−", ".-", group)
    values = {}
    for cell in column.unique():
        readable = _NUMERAL.fullmatch(cell) and number.fullmatch(cell)
        values[cell] = float(cell.translate(plain)) if readable else math.nan
        if not math.isfinite(values[cell]):
            raise ValueError(
                f"{_where(column, cell)}, but the column is one of numbers. Write a plain number such as "
                f"12{decimal}5, with no unit, or leave the cell empty."
            )
    return column.map(values).astype(float)


def refuse_numeric_ids(column: pd.Series) -> None:
    """Raise if a column is named as an ID and holds a different whole number in every row."""
    if _ID_NAME.fullmatch(column.name) and column.is_unique and (column % 1 == 0).all():
        raise ValueError(
            f"Column {column.name!r} holds IDs, not measurements. Pass ignore=[{column.name!r}]."
        )


def categories(column: pd.Series, is_target: bool) -> list[str]:
    """Return a text column's values in alphabetical order, having checked that they are categories."""
    values = list(column.value_counts().index)  # the commonest first, so that a slip is the one named
    k, n = len(values), len(column)
    if k == n > 3 or k > max(10, n / 2) or k > MAX_CATEGORIES:
        raise ValueError(
            f"Column {column.name!r} has {k:,} different texts in {n:,} rows, such as {values[0][:60]!r}: it "
            "holds IDs, dates or free text, not categories. "
            + ("Choose another target." if is_target else f"Pass ignore=[{column.name!r}].")
        )
    spellings: dict[str, str] = {}
    for value in values:
        first = spellings.setdefault(unicodedata.normalize("NFKC", value).casefold().rstrip("."), value)
        if first != value:
            raise ValueError(
                f"{_where(column, value)}, and other rows {first!r}. Spell them alike or, if they are "
                "different things, rename one."
            )
    return sorted(values, key=str.casefold)


def _where(column: pd.Series, cell: str) -> str:
    return f"Row {(column == cell).idxmax()}, column {column.name!r} holds {cell[:60]!r}"
