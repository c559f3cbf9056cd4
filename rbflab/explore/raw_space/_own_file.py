"""Compare models on a student's own table. Each refusal names the marked line to change."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from rbflab._types import Array
from rbflab.data._table import Table
from rbflab.explore._mechanism.figures import BLUE, ORANGE, Picture, figure, show

_FEWEST_ROWS = 12
_MOST_NUMBERED_CLASSES = 20


def checked(table: Table, is_amount: bool) -> Table:
    """Return the table, if a comparison of models on it would mean something. Otherwise raise ValueError."""
    if table.y.ndim != 1:
        raise ValueError("TARGET must be the name of one column, not a list.")
    if columns := _columns_with_gaps(table):
        raise ValueError(
            f"Most rows have a gap, and only {len(table.y)} are left. "
            f"Fill the gaps, or add {', '.join(map(repr, columns))} to IGNORE."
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
            "If they are classes, add categorical=[TARGET] to the call of load_csv."
        )
    return ""


def score_unscaled(model: Any, X_train: Array, y_train: Array, X_val: Array, y_val: Array) -> float:
    """Train a copy of the model on raw columns, and return its validation score. NaN if it cannot be trained.

    Columns of very different sizes can stop a solver early, or altogether. The score shows what that costs.
    """
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return clone(model).fit(X_train, y_train).score(X_val, y_val)
    except ValueError as reason:
        print(f"{type(model).__name__} cannot be trained on raw columns. {reason}")
        return np.nan


def show_accuracies(
    scores: dict[str, tuple[float, float]], n_train: int, n_val: int, name: str = "", is_amount: bool = False
) -> Picture:
    """Chart each model's score when trained on raw columns, and on scaled ones.

    The score is the accuracy, or R^2 for an amount. NaN stands for a model that could not be trained.
    The data's name goes only into the description, since the chart's font has few of the world's letters.
    """
    fig, ax = figure(height=120 + 60 * len(scores))
    rows = np.arange(len(scores))
    score, form = ("$R^2$", ".2f") if is_amount else ("accuracy", ".0%")
    styles = [("trained on raw columns", ORANGE, "//"), ("on scaled columns", BLUE, "")]
    for i, (label, color, hatch) in enumerate(styles):
        values = np.array([pair[i] for pair in scores.values()])
        lengths = np.nan_to_num(values).clip(min=0)  # R^2 has no lower limit
        bars = ax.barh(
            rows + 0.4 * i, lengths, 0.38, color=color, hatch=hatch, edgecolor="white", label=label
        )
        ax.bar_label(
            bars, ["not trained" if np.isnan(v) else f"{v:{form}}" for v in values], padding=3, size=14
        )
    ax.set_yticks(rows + 0.2, list(scores), parse_math=False)
    ax.invert_yaxis()
    ax.set(
        xlim=(0, 1.12), xticks=[], xlabel=f"{score} on {n_val:,} validation rows ({n_train:,} training rows)"
    )
    fig.legend(loc="outside lower center", ncols=2)
    about = f"{name}. " if name else ""
    return show(
        fig, f"{about}Two bars for each model: its score when trained on raw columns, and on scaled ones."
    )
