"""Tables of measurements, turned into arrays of numbers."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rbflab._types import Array


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """Inputs X (n, features) as floats, targets y (n,) or (n, targets), and the names of their columns."""

    X: Array
    y: Array
    feature_names: list[str]
    target_names: list[str]


def load_penguins(target: str | Sequence[str]) -> Table:
    """Return the 333 Palmer penguins that have every measurement, as load_csv would."""
    with warnings.catch_warnings(action="ignore"):
        return load_csv(Path(__file__).parent / "penguins.csv", target)


def load_csv(path: str | Path, target: str | Sequence[str], encoding: str = "utf-8") -> Table:
    """Return a table's .X (floats), .y, .feature_names and .target_names.

    One target column keeps its text. A list of targets gives a float matrix, encoded as X is.
    """
    table = pd.read_csv(path, encoding=encoding).dropna()
    X = _encode(table.drop(columns=target))
    if isinstance(target, str):
        y = table[target].to_numpy()
        return Table(X.to_numpy(float), y.astype(str) if y.dtype == object else y, list(X), [target])
    Y = _encode(table[list(target)])
    return Table(X.to_numpy(float), Y.to_numpy(float), list(X), list(Y))


def _encode(table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(
        [
            pd.get_dummies(table[[c]], prefix_sep="=", drop_first=table[c].nunique() == 2)
            if table[c].dtype.kind == "O"
            else table[[c]]
            for c in table
        ],
        axis=1,
    )
