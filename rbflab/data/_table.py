"""Tables of measurements, as arrays of numbers."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rbflab._types import Array
from rbflab.data import _cells, _coding, _columns, _plain, _rows
from rbflab.data._coding import Coding, Roles
from rbflab.data._names import find_column, listed

Names = str | int | Sequence[str | int]  # of columns


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """Inputs X (n, features) as floats, targets y (n,) or (n, targets), and the names of their columns."""

    X: Array
    y: Array
    feature_names: list[str]
    target_names: list[str]
    _inputs: tuple[str, ...] = ()  # the file's columns behind X; with the coding, what like= repeats
    _coding: Coding = field(default_factory=dict)
    _decimal: str | None = None
    _numbered: tuple[str, ...] = ()  # all the file's columns, if it has no header
    _gaps: pd.DataFrame | None = None  # for each row that was dropped, which of its values were missing

    def __repr__(self) -> str:
        return f"{len(self.X):,} rows: {listed(self.feature_names)} -> {listed(self.target_names)}"


def load_penguins(target: str | Sequence[str], *, ignore: str | Sequence[str] = ()) -> Table:
    """Return the 333 Palmer penguins (of 344) that have no value missing, as load_csv would.

    The columns are species, island, bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g, sex, year.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "penguins.csv: dropped")
        return load_csv(Path(__file__).parent / "penguins.csv", target, ignore=ignore)


def load_csv(
    path: str | Path,
    target: Names,
    encoding: str = "utf-8",
    *,
    ignore: Names = (),
    decimal: str | None = None,
    header: bool = True,
    categorical: Names = (),
    like: Table | None = None,
    keep: Names = (),
    missing: str | Sequence[str] = (),
    keep_rows: int | Sequence[int] = (),
) -> Table:
    """Return a table's inputs .X (n, features) as floats, its targets .y, .feature_names and .target_names.

    target       One column gives y (n,), with text kept as labels. A list gives y (n, targets), coded as X.
    ignore       Columns to leave out, such as IDs. Every other column is an input.
    decimal      "." or ",", needed only where the file leaves it in doubt.
    header       False if the first row is data. The columns are then called 0, 1, 2 and so on.
    categorical  Columns to read as categories, although they look like numbers, dates or IDs.
    like         An earlier table, such as the training set: take the same inputs, and code them as it did.
    keep         Columns that are data as they stand: numbers that look like IDs, or text where NA is a value.
    missing      Texts that stand for a missing value, besides the usual ones.
    keep_rows    Rows that are data, although they look like totals or means of other rows.

    Two-valued text becomes one 0/1 column, named for its 1 ("sex=male"); a category becomes one such column
    a value. Rows with a missing value are dropped, with a warning. The file may be up to 50 MB.
    """
    path = Path(path).expanduser()
    _check_options(target, decimal, header, like)
    lone = isinstance(target, str) or not (header or np.iterable(target))
    find_roles = partial(_find_roles, target, ignore, categorical, keep, header, like)
    main, earlier = _as_list(target)[0], like._decimal if like else None
    try:
        text, first = _cells.find_table(path, main, encoding, header, like._inputs if like else ())
        if not (_as_list(categorical) or _as_list(missing) or decimal == ","):
            with suppress(ValueError):  # at any doubt the long way decides, and says why
                numbers, proofs = _plain.read_numbers(text, first, header)
                roles = find_roles(numbers)
                if proofs is None or decimal or proofs.intersection(roles.inputs + roles.targets):
                    mark = decimal or ("." if proofs else earlier)
                    return _of_numbers(numbers, roles, lone, mark, () if header else tuple(numbers))

        whole = _cells.read_cells(text, first, main, header)
        roles, numbered = find_roles(whole), () if header else tuple(whole)
        inputs, targets, known = roles.inputs, roles.targets, roles.known
        used = whole[list(dict.fromkeys(inputs + targets))]
        gaps = _rows.find_gaps(used, _as_list(missing), roles)
        cells = _rows.complete_rows(used, gaps, roles, path.name)

        numeric = [name for name in cells if _coding.is_numeric(cells[name], lone and name in targets, roles)]
        usual = "," if first.separator == ";" else "."
        decimal = decimal or _columns.decimal_mark([cells[name] for name in numeric], usual, earlier)
        numbers = used[numeric].apply(_columns.as_numbers, decimal=decimal or usual).mask(gaps)
        _rows.refuse_summaries(numbers, used, whole.iloc[:, 0], [*map(int, _as_list(keep_rows))])
        numbers = numbers.loc[cells.index]
        coding = _coding.find_coding(cells, numbers, roles)
        for name in inputs:
            if name not in [*numeric, *roles.categorical, *known] and _columns.holds_dates(cells[name]):
                warnings.warn(
                    f"{path.name}: column {name!r} holds dates, and each becomes a category. Pass "
                    f"categorical={[*roles.categorical, name]} if you mean that. {roles.leave_out([name])}",
                    stacklevel=2,
                )

        columns = dict(cells.items()) | dict(numbers.items())
        X, feature_names = _coding.encode([columns[name] for name in inputs], coding, roles)
        if lone:
            y, target_names = _coding.labels(columns[targets[0]]), targets
        else:
            y, target_names = _coding.encode([columns[name] for name in targets], coding, roles)
        dropped = gaps.drop(cells.index)
        return Table(X, y, feature_names, target_names, tuple(inputs), coding, decimal, numbered, dropped)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _find_roles(
    target: Names,
    ignore: Names,
    categorical: Names,
    keep: Names,
    header: bool,
    like: Table | None,
    whole: pd.DataFrame,
) -> Roles:
    if like and like._numbered and not header and like._numbered[-1] != whole.columns[-1]:
        raise ValueError(
            f"Its last column is number {whole.columns[-1]}, but that of the table in like= is number "
            f"{like._numbered[-1]}. With no header, both need the same columns, the target included."
        )
    targets, ignored = _find(target, whole), _find(ignore, whole)
    inputs, known = [name for name in whole if name not in targets + ignored], {}
    if like is not None:
        known = dict(zip(_find([*like._coding], whole), like._coding.values(), strict=True))
        inputs = _find(like._inputs, whole)
        if sorted(targets) != sorted(set(known) - set(inputs)) or set(ignored) & set(inputs):
            raise ValueError(f"The table in like= is {like}. Give the same target and ignore as for it.")
    if not inputs:
        raise ValueError("No column is left as an input. Name fewer in target and ignore.")
    return Roles(inputs, targets, ignored, _find(categorical, whole), _find(keep, whole), known)


def _of_numbers(
    numbers: pd.DataFrame, roles: Roles, lone: bool, decimal: str | None, numbered: tuple[str, ...]
) -> Table:
    """Return the Table of cells that are all numbers. Raise ValueError if the long way might refuse them."""
    inputs, targets = roles.inputs, roles.targets
    coding: Coding = dict.fromkeys(inputs + targets)
    used = numbers[[*coding]].to_numpy()
    if any(roles.known.values()) or _rows.are_summaries(used).any():
        raise ValueError("Some numbers are categories, or totals.")
    for x, name in zip(used.T, coding, strict=True):
        _coding.refuse_ids(x, name, roles)
    X = np.array(used[:, : len(inputs)], order="C")
    y = _coding.labels(numbers[targets[0]]) if lone else np.array(numbers[targets], order="C")
    return Table(X, y, inputs, targets, tuple(inputs), coding, decimal, numbered)


def _check_options(target: Names, decimal: str | None, header: bool, like: Table | None) -> None:
    if not _as_list(target):
        raise ValueError("target is empty. Name the column to predict.")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if not isinstance(header, bool):  # to pandas, header=0 means that there is one
        raise ValueError(f"header must be True or False, not {header!r}.")
    if like is not None and not getattr(like, "_inputs", ()):
        raise ValueError("like must be a table from load_csv. Load the training file again, and pass that.")


def _as_list(names: Any) -> list[str]:
    return [*map(str, names)] if np.iterable(names) and not isinstance(names, str) else [str(names)]


def _find(names: Names, cells: pd.DataFrame) -> list[str]:
    columns = list(cells)
    return [find_column(name, columns) for name in _as_list(names)]
