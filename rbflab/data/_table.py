"""Tables of measurements, as arrays of numbers."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rbflab._types import Array
from rbflab.data import _cells, _columns

MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"]
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """Inputs X (n, features) as floats, targets y (n,) or (n, targets), and the names of their columns."""

    X: Array
    y: Array
    feature_names: list[str]
    target_names: list[str]

    def __repr__(self) -> str:
        return (
            f"{len(self.X):,} rows: {_cells.listed(self.feature_names)} -> {_cells.listed(self.target_names)}"
        )


def load_penguins(target: str | Sequence[str], *, ignore: str | Sequence[str] = ()) -> Table:
    """Return the 333 Palmer penguins (of 344) that have no value missing, as load_csv would.

    The columns are species, island, bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g, sex, year.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "penguins.csv: dropped")
        return load_csv(Path(__file__).parent / "penguins.csv", target, ignore=ignore)


def load_csv(
    path: str | Path,
    target: str | Sequence[str],
    encoding: str = "utf-8",
    *,
    ignore: str | Sequence[str] = (),
    decimal: str | None = None,
) -> Table:
    """Return a table's inputs .X (n, features) as floats, its targets .y, .feature_names and .target_names.

    target   One column gives y (n,), with text kept as labels. A list gives y (n, targets), coded as X is.
    ignore   Columns to leave out, such as IDs. Every other column is an input.
    decimal  "." or ",", needed only where the file leaves it in doubt.

    Two-valued text becomes one 0/1 column, named for its 1 ("sex=male"); a category becomes one such column
    a value. Rows with a missing value are dropped, with a warning. The file may be up to 50 MB.
    """
    path = Path(path).expanduser()
    if not _as_list(target):
        raise ValueError("target is empty. Name the column to predict.")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    try:
        cells, separator = _cells.read_cells(path, _as_list(target)[0], encoding)
        targets = [_cells.find_column(name, list(cells)) for name in _as_list(target)]
        ignored = [_cells.find_column(name, list(cells)) for name in _as_list(ignore)]
        inputs = [name for name in cells if name not in targets + ignored]
        if not inputs:
            raise ValueError("No column is left as an input. Name fewer in target and ignore.")
        _refuse_summary_row(cells)
        cells = _complete_rows(cells[list(dict.fromkeys(inputs + targets))], path)

        text = {name: cells[name] for name in cells}
        numeric = [column for column in text.values() if _columns.holds_numbers(column)]
        decimal = decimal or _columns.decimal_mark(numeric, usual="," if separator == ";" else ".")
        columns = text | {column.name: _columns.as_numbers(column, decimal) for column in numeric}
        X, feature_names = _encode([columns[name] for name in inputs], is_target=False)
        if isinstance(target, str):
            return Table(X, _labels(columns[targets[0]]), feature_names, targets)
        Y, target_names = _encode([columns[name] for name in targets], is_target=True)
        return Table(X, Y, feature_names, target_names)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _as_list(names: str | Sequence[str]) -> list[str]:
    return list(names) if np.iterable(names) and not isinstance(names, str) else [str(names)]


def _refuse_summary_row(cells: pd.DataFrame) -> None:
    first = cells.iloc[:, 0]
    if _SUMMARY.fullmatch(first.iloc[-1]) and (first == first.iloc[-1]).sum() == 1:
        raise ValueError(f"Row {cells.index[-1]}, {first.iloc[-1]!r}, sums up the others. Delete it.")


def _complete_rows(cells: pd.DataFrame, path: Path) -> pd.DataFrame:
    missing = cells.isin(MISSING)
    dropped = missing.any(axis=1)
    if not dropped.any():
        return cells
    gaps = missing.sum()
    worst = f"most of all {gaps.idxmax()!r}"
    if dropped.all():
        raise ValueError(
            f"Every row lacks a value, {worst}. Fill them in, or pass ignore=[{gaps.idxmax()!r}]."
        )
    warnings.warn(
        f"{path.name}: dropped {dropped.sum()} of {len(cells)} rows with missing values, {worst} "
        f"(the first is row {dropped.idxmax()}).",
        stacklevel=3,
    )
    return cells[~dropped]


def _encode(columns: list[pd.Series], is_target: bool) -> tuple[Array, list[str]]:
    """Return the columns as a float matrix, and its columns' names."""
    plan: list[tuple[pd.Series, str | None]] = []  # a column, and the text that counts as 1 in it
    for column in columns:
        if column.dtype == float:
            if not is_target:
                _columns.refuse_numeric_ids(column)
            plan.append((column, None))
        else:
            values = _columns.categories(column, is_target)
            plan += [(column, value) for value in (values[1:] if len(values) == 2 else values)]
    if len(plan) * len(columns[0]) > _cells.MAX_CELLS:
        raise ValueError(
            f"With a column for each category there would be {len(plan):,} columns, and the limit is "
            f"{_cells.MAX_CELLS:,} cells. Leave some out with ignore=."
        )
    matrix = np.column_stack([column if value is None else column == value for column, value in plan])
    names = [column.name if value is None else f"{column.name}={value}" for column, value in plan]
    return matrix.astype(float, copy=False), names


def _labels(column: pd.Series) -> Array:
    """Return a lone target as text, as integers if it is whole numbers, or as floats."""
    if column.dtype != float:
        _columns.categories(column, is_target=True)
        return np.array(column, dtype=object)
    y = np.array(column)
    return y.astype(np.int64) if np.all((y % 1 == 0) & (abs(y) < 2**53)) else y
