"""Compare models on a student's own table. Each refusal says what to change in the lesson's cell."""

import warnings
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score

from rbflab._types import Array
from rbflab.data._table import Table
from rbflab.explore._mechanism.figures import BLUE, GREY, ORANGE, Picture, figure, show

_FEWEST_ROWS = 12
_MOST_NUMBERED_CLASSES = 20


def checked(table: Table, is_amount: bool) -> Table:
    """Return the table, if a comparison of models on it would mean something. Otherwise raise ValueError."""
    if table.y.ndim != 1:
        raise ValueError("TARGET must be the name of one column, not a list.")
    if columns := _columns_with_gaps(table):
        raise ValueError(
            f"Most rows have a gap, and only {len(table.y)} are left. "
            f"Fill the gaps, or pass ignore={columns}, with any columns that you already ignore."
        )
    if len(table.y) < _FEWEST_ROWS:
        raise ValueError(f"Only {len(table.y)} rows are complete. Choose a FILE with {_FEWEST_ROWS} or more.")
    if fault := _fault_of_target(table.y, is_amount):
        raise ValueError(f"{table.target_names[0]!r} {fault}")
    return table


def _columns_with_gaps(table: Table) -> list[str]:
    """Return the inputs to ignore, the worst first, so that half of the rows that have a target are kept."""
    if table._gaps is None:
        return []
    gaps = table._gaps[~table._gaps[table.target_names[0]]]
    half, columns = (len(table.y) + len(gaps)) / 2, []
    while gaps.any(axis=1).sum() > half:
        columns.append(gaps.sum().idxmax())
        gaps = gaps.drop(columns=columns[-1])
    return columns


def _fault_of_target(y: Array, is_amount: bool) -> str:
    count, is_text = len(np.unique(y)), y.dtype.kind not in "iuf"
    if count == 1:
        return "has the same value in every complete row, so there is nothing to predict. Change TARGET."
    if is_amount and is_text:
        return f"holds text, such as {y[0]!r}, and not amounts. Set IS_AMOUNT = False."
    if is_amount and set(y) == {0, 1}:
        return "holds only 0 and 1, which are two classes. Set IS_AMOUNT = False."
    too_many = count > min(_MOST_NUMBERED_CLASSES, len(y) / 2)
    if not is_amount and not is_text and (too_many or y.dtype.kind == "f"):
        return (
            f"holds {count} different numbers, so it looks like an amount. Set IS_AMOUNT = True. "
            "If they are classes, pass categorical=[TARGET]."
        )
    return ""


def fold_scores(model: Any, table: Table, folds: Any) -> Array:
    """Return cross_val_score's score for each fold, or NaN for all if the model cannot be trained.

    Raw columns of very different sizes can stop a solver early. The score shows what that costs.
    """
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return cross_val_score(model, table.X, table.y, cv=folds, error_score="raise")
    except ValueError as reason:
        print(f"{type(model).__name__} cannot be trained on every fold. {reason}")
        return np.full(folds.get_n_splits(), np.nan)


def show_folds(scores: dict[str, tuple[Array, Array]], constant: Array, is_amount: bool) -> Picture:
    """Chart each model's fold_scores, on raw columns and on scaled ones, under those of a constant answer."""
    fig, ax = figure(height=150 + 65 * len(scores))
    score, form = ("$R^2$", "{:.2f}") if is_amount else ("accuracy", "{:.1%}")

    def draw(row: float, folds: Array, marker: str, color: str) -> Line2D:
        mean = "not trained" if np.isnan(folds).any() else form.format(folds.mean()).replace("-", "−")
        ax.text(1.02, row, mean, va="center", transform=ax.get_yaxis_transform())
        return ax.plot(folds.clip(min=-1), np.full(len(folds), row), marker, color=color, ms=9, alpha=0.6)[0]

    draw(0, constant, "D", GREY)
    ax.axvline(max(constant.mean(), -1), color=GREY, ls="--", lw=1)
    for row, (raw, scaled) in enumerate(scores.values(), start=1):
        keys = draw(row - 0.18, raw, "s", ORANGE), draw(row + 0.18, scaled, "o", BLUE)
    ax.text(1.02, -0.6, "mean", va="center", transform=ax.get_yaxis_transform())
    ax.set_yticks(range(len(scores) + 1), ["constant answer", *scores], parse_math=False)
    is_cut = any(np.any(folds < -1) for pair in [[constant], *scores.values()] for folds in pair)
    ax.set(ylim=(len(scores) + 0.5, -0.5), xlabel=f"{score} of each fold{' (cut off at −1)' * is_cut}")
    if not is_amount:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    fig.legend(keys, ["trained on raw columns", "on scaled columns"], loc="outside lower center", ncols=2)
    return show(fig, "Each fold's score as a dot: for a constant answer, and each model raw and scaled.")
