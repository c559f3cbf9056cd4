"""From columns of text to columns of numbers, refusing whatever would have to be guessed."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import pandas as pd

from rbflab._types import Array
from rbflab.data._names import listed

MAX_CATEGORIES = 100

_NUMERAL = re.compile(r"[-+−]?+[.,]?+\d[\d., ']*+(?:[eE][-+]?\d+)?+")
_NUMERALS = re.compile(rf"(?:{_NUMERAL.pattern}\n)*+")
_SMALL, _WORD = re.compile(r"\d\d?"), re.compile(r"[^\W_]")
AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+")  # 1,234 may be a thousand or so, or about one
_WITH_UNIT = re.compile(r"[-+−]?[$€£¥]? ?[-+−]?\d[\d., ']*+(\D*)")
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z]I[dD]")
_SIGN = (  # per cent, or a currency
    r"(?:[%％‰]|[A-Z]{0,3}[$¢-¥₠-⃀＄￥￦฿]|[원円元]|(?:kr|Rs|Rp|RM|zł|Kč|Ft|руб)\.?"
    r"|USD|EUR|GBP|JPY|CNY|RMB|KRW|INR|BRL|CHF|CAD|AUD|MXN|SEK|NOK|DKK|PLN|RUB|ZAR)"
)
_SIZE = r"[-+−(]?[.,]?\d[\d., ']*+[kKmMB]?"
_AMOUNT = re.compile(rf"[-+−(]?(?:{_SIGN} ?{_SIZE}|{_SIZE} ?{_SIGN})\)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?i)(\d+[-/]\d\d?[-/]\d+|\d{{4}}[-/][01]\d$|[01]?\d/\d{{4}}$|\d{{4}}[年년]"
    rf"|\d\d?[- ]{_MONTH}[-, ]+\d\d|{_MONTH}[- ](\d\d?, ?)?\d{{4}})"
)


def holds_numbers(column: pd.Series) -> bool:
    """Say whether a column is meant as numbers: half its cells or most of its values are, or it has units."""
    if _NUMERALS.fullmatch(_lines(column.iloc[: len(column) // 2 + 1])):
        return True
    counts = column.value_counts(sort=False)
    amounts = {cell for cell in counts.index if _AMOUNT.fullmatch(cell)}
    numerals = [cell for cell in counts.index if cell in amounts or _NUMERAL.fullmatch(cell)]
    words = [cell for cell in counts.index.difference(numerals) if _WORD.search(cell)]  # a dash is no word
    measured = not words or not all(map(_SMALL.fullmatch, numerals))
    if (
        2 * counts[numerals].sum() >= len(column)
        or len(amounts) > 1
        or (measured and len(numerals) > len(words))
    ):
        return True
    units = {match[1] if (match := _WITH_UNIT.fullmatch(cell)) else None for cell in counts.index}
    return len(counts) > 2 and len(units) == 1 and None not in units


def holds_classes(column: pd.Series) -> bool:
    """Say whether a target is a few small numbers and words, as 1, 2, none. A lone word may be a typo."""
    counts = column.value_counts(sort=False)
    words = [cell for cell in counts.index if not _SMALL.fullmatch(cell)]
    real = [
        counts[w] > 1 and _WORD.search(w) and not (_NUMERAL.fullmatch(w) or _AMOUNT.fullmatch(w))
        for w in words
    ]
    return 0 < len(words) < len(counts) <= 10 and all(real)


def holds_dates(column: pd.Series) -> bool:
    return all(map(_DATE.match, column))


def decimal_mark(columns: list[pd.Series], usual: str, earlier: str | None) -> str | None:
    """Return the mark that the columns use, if any. `usual` goes with the separator, `earlier` with like=."""
    examples = {mark: where(*first) for mark in ".," if (first := next(_numerals(mark, columns), None))}
    if len(examples) == 1:
        [mark] = examples
        if not all(AMBIGUOUS.fullmatch(cell) for _, cell in _numerals(mark, columns)):
            return mark
        alike = all(len({mark in cell for cell in column}) == 1 for column in columns)  # no 1.200 beside 950
        if alike and mark == usual and not earlier:
            return mark
    if earlier or not examples:
        return earlier
    read = pd.DataFrame({mark: as_numbers(pd.concat(columns, ignore_index=True), mark) for mark in ".,"})
    options = [f'pass decimal="{mark}"' for mark in read.dropna(how="all").dropna(axis=1)]
    raise ValueError(
        f"{'. '.join(examples.values())}. It is not clear which mark is decimal and which separates "
        f"thousands. {', or '.join(['Write all the numbers one way', *options])}."
    )


def _numerals(mark: str, columns: list[pd.Series]) -> Iterator[tuple[pd.Series, str]]:
    for column in (column for column in columns if mark in _lines(column)):
        yield from ((column, cell) for cell in column.to_numpy() if mark in cell and _NUMERAL.fullmatch(cell))


def as_numbers(column: pd.Series, decimal: str) -> pd.Series:
    """Return the column as floats, with NaN for other text. A space, ' or the other mark may group digits."""
    if len(column) > 1000 and column.iloc[:1000].nunique() < 500:  # read each different cell only once
        distinct = pd.Series(column.unique(), dtype=object)
        return column.map(as_numbers(distinct, decimal).set_axis(distinct))
    group = " '" + ("," if decimal == "." else ".")
    whole = rf"(?:\d*+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)"
    number = rf"[-+−]?(?=[.,]?\d){whole}(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?"
    usual = rf"-?+[0-9]++[{decimal}]?+[0-9]*+"  # one kind of number, which is quicker to recognise
    text = "\n" + _lines(column)
    plain = re.sub(rf"\n(?!{usual}\n)(?!{number}\n).*(?=\n)", "\nnan", text)
    plain = plain.translate(str.maketrans(f"{decimal}−", ".-", group))
    values = np.array(column if plain == text else plain.split(), float)
    return pd.Series(np.where(np.isfinite(values), values, np.nan), column.index, name=column.name)


def _lines(column: pd.Series) -> str:
    """Return the cells as the lines of one text, which is searched much faster than each cell."""
    return "\n".join(column.tolist()) + "\n"


def numbers_rows(x: Array, name: str, is_first: bool) -> bool:
    """Say whether whole numbers are IDs: measurements that run 7, 8, 9 so often would also repeat."""
    if x.max() + 1 < x.min() + len(x) / 2 or np.any(x != x.round()) or "year" in name.lower():
        return False
    steps = np.diff(np.sort(x))
    repeats, runs = np.sum(steps == 0), np.sum(steps == 1)
    counts = len(x) >= 5 and runs >= min(10, 0.75 * len(x)) + 10 * repeats
    leads = is_first and len(x) >= 10 and np.all(x[1:] >= x[:-1])
    return bool(counts or (not repeats and (leads or _ID_NAME.fullmatch(name))))


def categories(column: pd.Series, declared: bool) -> list[str]:
    """Return a text column's values in alphabetical order, having checked that they are categories."""
    values = list(column.value_counts().index)  # the most common first, so that a mistake is the one named
    k, n = len(values), len(column)
    if not declared and (k == n > 3 or k > max(10, n / 2) or k > MAX_CATEGORIES):
        raise ValueError(
            f"Column {column.name!r} has {k:,} different texts in {n:,} rows, such as {values[0][:60]!r}: it "
            "holds IDs, dates or free text, not categories."
        )
    spellings: dict[str, str] = {}
    for value in values:
        first = spellings.setdefault(unicodedata.normalize("NFKC", value).casefold().rstrip("."), value)
        if first != value:
            raise ValueError(
                f"{where(column, value)}, and other rows {first!r}. Spell them alike or, if they are "
                "different things, rename one."
            )
    return sorted(values, key=str.casefold)


def refuse_new_values(column: pd.Series, known: list[str]) -> None:
    if len(new := column[~column.isin(known)]):
        raise ValueError(
            f"{where(column, new.iloc[0])}, which the table in like= never does: it has {listed(known)}. "
            "Spell it as there, or delete the row."
        )


def where(column: pd.Series, cell: str) -> str:
    return f"Row {(column == cell).idxmax()}, column {column.name!r} holds {cell[:60]!r}"
