"""Rows that are not data: those with a value missing, and those that sum up the others."""

import warnings

import numpy as np
import pandas as pd

from rbflab._types import Array
from rbflab.data._coding import Roles
from rbflab.data._columns import holds_numbers, where

MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"]
_SUMMARY = r"((grand |sub)?totals?|sum|mean|median|average):?"


def find_gaps(cells: pd.DataFrame, missing: list[str], roles: Roles) -> pd.DataFrame:
    """Return which cells are missing. Among codes in capitals NA may be one more, so the caller must say."""
    gaps = cells.isin(MISSING + missing)
    ask = "NA" not in missing and not roles.known
    for name in cells.columns[gaps.any()]:
        is_na, values = cells[name] == "NA", cells[name][~gaps[name]]
        if "NA" in (roles.known.get(name) or []) or (name in roles.keep and not holds_numbers(values)):
            gaps[name] &= ~is_na
        elif ask and is_na.any() and values.str.fullmatch("[A-Z]{2,}").any():
            raise ValueError(
                f"{where(cells[name], 'NA')}, among other codes in capitals. If it is a value, pass "
                f"keep={[*roles.keep, name]}. To drop such rows, pass missing={[*missing, 'NA']}."
            )
    return gaps


def complete_rows(cells: pd.DataFrame, gaps: pd.DataFrame, roles: Roles, file: str) -> pd.DataFrame:
    dropped = gaps.any(axis=1)
    worst = f"most of all {gaps.sum().idxmax()!r}"
    if dropped.all():
        fullest = (gaps.sum(axis=1) + gaps.shape[1] * gaps[roles.targets].any(axis=1)).idxmin()
        sparse = cells.columns[gaps.loc[fullest]]
        raise ValueError(f"Every row lacks a value, {worst}. Fill them in. {roles.leave_out([*sparse])}")
    if dropped.any():
        warnings.warn(
            f"{file}: dropped {dropped.sum()} of {len(cells)} rows with missing values, {worst} "
            f"(the first is row {dropped.idxmax()}).",
            stacklevel=3,
        )
    return cells[~dropped]


def refuse_summaries(
    numbers: pd.DataFrame, cells: pd.DataFrame, labels: pd.Series, keep_rows: list[int]
) -> None:
    """Raise if a row holds the totals, means or standard deviations of other rows, or says that it does."""
    numbers = numbers.dropna(how="all")
    text = cells.loc[numbers.index].drop(columns=numbers.columns)
    usual_label = (text.apply(pd.Series.duplicated, keep=False) & (text != "")).any(axis=1).to_numpy()
    found = numbers.index[are_summaries(numbers.to_numpy(float), usual_label)]
    named = labels.index[labels.str.fullmatch(_SUMMARY, case=False) & ~labels.duplicated(keep=False)]
    if rows := sorted({*found, *named} - set(keep_rows)):
        raise ValueError(
            f"Row {rows[0]}, {labels[rows[0]][:60]!r}, holds totals or averages. Delete every "
            f"row that sums up others: {rows}. If they are data, pass keep_rows={keep_rows + rows}."
        )


@np.errstate(all="ignore")
def are_summaries(x: Array, usual_label: Array | bool = False) -> Array:
    """Return which rows agree, too well for luck, with a summary of the rows above them or below them."""
    rows = np.r_[3 : min(len(x), 100), max(100, len(x) - 10) : len(x)]  # a first subtotal, and the end
    last = np.maximum(rows - np.arange(1, 5)[:, None], 2)  # other summaries may stand between, as the median
    logs, step = np.zeros((2, *last.shape)), 1 + 100_000 // (len(x) + 1000)
    for start in range(0, x.shape[1], step):  # a few columns at a time, which fit the processor's cache
        part = x[:, start : start + step]
        ordered = np.sort(part.T)
        logs[0] += _log_chance(part, ordered, rows, last, True)
        logs[1] += _log_chance(part[::-1], ordered, rows, last, False)
    chance, tries = np.ones((2, len(x))), (rows - last) * (len(x) - rows)
    chance[:, rows] = np.min(np.exp(logs) * tries, axis=1)
    return np.minimum(chance[0], chance[1, ::-1]) * np.where(usual_label, 10, 1) < 0.02


def _log_chance(x: Array, ordered: Array, rows: Array, last: Array, with_sd: bool) -> Array:
    """Return the log of how often rows of data would agree so well with a summary of the rows up to last."""
    has_gaps = np.isnan(ordered[:, -1:]).any()
    count = np.cumsum(~np.isnan(x), axis=0)[last] if has_gaps else last[:, :, None] + 1
    total, squares = ((np.nancumsum if has_gaps else np.cumsum)(v, axis=0)[last] for v in (x, x**2))
    mean = total / count
    sd = np.sqrt((squares - total * mean) / (count - 1))
    gap = np.fmin.reduce(abs(x[rows] - np.array([total, mean, sd] if with_sd else [total, mean])))
    last_digit = np.select([x[rows].round(d) == x[rows] for d in range(8)], 10.0 ** -np.arange(8), 1e-8)
    scale = np.fmax(sd, last_digit)
    density = scale / (scale**2 + (x[rows] - mean) ** 2)  # of data here; Cauchy's, to allow for outliers
    each = (np.maximum(2 * gap, last_digit) * density).clip(0.001, 1)
    copies = [a.searchsorted(v, "right") - a.searchsorted(v) for a, v in zip(ordered, x[rows].T, strict=True)]
    each[:, np.transpose(copies) > 1] = 1  # a value that other rows hold too is no sign
    each[gap > last_digit] = 10  # a column that disagrees counts against
    return np.nansum(np.log(each), axis=2)
