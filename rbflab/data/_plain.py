"""The short way to read a table that holds nothing but numbers. It refuses nothing: it only gives up."""

import warnings

import numpy as np
import pandas as pd

from rbflab.data._columns import AMBIGUOUS
from rbflab.data._header import Row, numbers_in


def read_numbers(text: str, first: Row, header: bool) -> tuple[pd.DataFrame, set[str] | None]:
    """Return the cells as floats, or raise ValueError unless the long way would certainly read the same.

    Also return the columns whose first rows prove that the point is decimal, or None if there is no point.
    """
    body = "".join(text.split("\n", first.above + header)[first.above + header :])
    lines, separator, has_points = body.split("\n"), first.separator, "." in body
    names = first.words if header else [*map(str, range(first.width))]
    if not any(lines) or (header and numbers_in(pd.Series([*filter(None, names)])).notna().all()):
        raise ValueError("There are no rows, or the header may be one.")
    with warnings.catch_warnings(action="error"):  # an older NumPy only warns, as it makes an int of 1e-3
        x = np.loadtxt(lines, float if has_points else np.int64, comments=None, delimiter=separator, ndmin=2)
    numbers = pd.DataFrame(np.asfortranarray(x, float), columns=names, copy=False)
    if "" in names and numbers[""].is_unique and not any("." in a.partition(separator)[0] for a in lines):
        del numbers[""]  # the row labels that pandas writes
    if "" in numbers or len({*names}) != first.width or not np.isfinite(x).all():
        raise ValueError("A name or a number is missing.")
    cells = (pair for line in lines[:10] for pair in zip(names, line.split(separator), strict=False))
    proofs = {name for name, cell in cells if "." in cell and not AMBIGUOUS.fullmatch(cell.strip())}
    return numbers, proofs if has_points else None
