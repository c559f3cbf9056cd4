"""Decide how each column becomes numbers, and make the matrix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rbflab._types import Array
from rbflab.data import _cells, _columns

Coding = dict[str, list[str] | None]  # each column's categories, or None if it holds numbers


@dataclass
class Roles:
    """What the caller has said of the columns. A remedy repeats it, so that it can replace the argument."""

    inputs: list[str]
    targets: list[str]
    ignore: list[str]
    categorical: list[str]
    keep: list[str]
    known: Coding  # that of the table in like=, which cannot be changed

    def leave_out(self, names: list[str]) -> str:
        if self.known:
            return "The table in like= needs it."
        if set(names) & set(self.targets):
            return "Fix the target, or choose another."
        if set(names) == set(self.inputs):
            return "There is no other input, so write one as numbers: a date, say, as days since the first."
        return f"To load the rest, pass ignore={self.ignore + names}."


def is_numeric(column: pd.Series, is_label: bool, roles: Roles) -> bool:
    """Say whether to read a column as numbers. is_label marks a lone target, whose text stays text."""
    if column.name in roles.known:
        return roles.known[column.name] is None
    if column.name in roles.categorical or (is_label and _columns.holds_classes(column)):
        return False
    return _columns.holds_numbers(column)


def find_coding(cells: pd.DataFrame, numbers: pd.DataFrame, roles: Roles) -> Coding:
    """Return each column's coding, or raise one error for all the columns that cannot be used."""
    coding, faults = {name: roles.known.get(name) for name in cells}, {}
    for name, column in cells.items():
        try:
            if name in numbers:
                _check_numbers(column, numbers[name], roles)
            elif values := coding[name]:
                _columns.refuse_new_values(column, values)
            else:
                coding[name] = _columns.categories(column, name in roles.categorical)
        except ValueError as error:
            faults[name] = str(error)
    if faults:
        raise ValueError("\n".join([*faults.values()][:10]) + " " + roles.leave_out([*faults]))
    return coding


def _check_numbers(column: pd.Series, numbers: pd.Series, roles: Roles) -> None:
    name = column.name
    if numbers.hasnans:
        remedy = f" If its values are categories, pass categorical={[*roles.categorical, name]}."
        raise ValueError(
            f"{_columns.where(column, column[numbers.isna()].iloc[0])}, in a column of numbers. Write a "
            f"plain number, with no unit, currency or %, or leave it empty.{remedy * (not roles.known)}"
        )
    refuse_ids(numbers.to_numpy(), name, roles)


def refuse_ids(x: Array, name: str, roles: Roles) -> None:
    settled = name in roles.known or name in roles.targets + roles.keep or len(roles.inputs) == 1
    if not settled and _columns.numbers_rows(x, name, name == roles.inputs[0]):
        raise ValueError(
            f"Column {name!r} holds IDs or numbers the rows, so it can give the target away. "
            f"If it is a real input, pass keep={[*roles.keep, name]}."
        )


def encode(columns: list[pd.Series], coding: Coding, roles: Roles) -> tuple[Array, list[str]]:
    """Return the columns as a float matrix, and its columns' names."""
    plan: list[tuple[pd.Series, str | None]] = []  # a column, and the text that counts as 1 in it
    for column in columns:
        if (values := coding[column.name]) is None:
            plan.append((column, None))
        else:
            plan += [(column, value) for value in (values[1:] if len(values) == 2 else values)]
    if len(plan) * len(columns[0]) > _cells.MAX_CELLS:
        room = _cells.MAX_CELLS / len(columns[0]) / len(columns)
        wide = [column.name for column in columns if len(coding[column.name] or []) > room]
        raise ValueError(
            f"With a column for each category there would be {len(plan):,} columns, and the limit is "
            f"{_cells.MAX_CELLS:,} cells. {roles.leave_out(wide)}"
        )
    matrix = np.column_stack([column if value is None else column == value for column, value in plan])
    names = [column.name if value is None else f"{column.name}={value}" for column, value in plan]
    return matrix.astype(float, copy=False), names


def labels(column: pd.Series) -> Array:
    """Return a lone target as text, as integers if it is whole numbers, or as floats."""
    if column.dtype != float:
        return np.array(column, dtype=object)
    y = np.array(column)
    return y.astype(np.int64) if np.all((y % 1 == 0) & (abs(y) < 2**53)) else y
