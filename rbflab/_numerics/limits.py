"""Work on a large input a block at a time, and show how far the work has got."""

import sys
from collections.abc import Callable, Iterable, Sequence
from operator import iadd
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from rbflab._numerics import cores
from rbflab._types import Array

T = TypeVar("T")

BLOCK_FLOATS = 4_000_000  # 32 MB
PLAIN_PRODUCTS = 1_000_000  # up to so many multiplications, a formula as written takes a few milliseconds


def is_slow(products: int) -> bool:
    """Whether so many multiplications are worth a fast path."""
    return products > PLAIN_PRODUCTS


def needs_blocks(X: Array, columns: int) -> bool:
    """Whether X, or a result with so many columns, is too large for one block."""
    return len(row_blocks(len(X), max(columns, X.shape[1]))) > 1


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Cut a (rows, columns) array into runs of rows that hold about BLOCK_FLOATS numbers each."""
    step = max(1, BLOCK_FLOATS // columns)
    return [slice(start, start + step) for start in range(0, rows, step)]


def row_parts(rows: int, columns: int) -> list[slice]:
    """Eighths of blocks, which stay in the cache. Wide ones are larger: a product of few rows is slow."""
    return row_blocks(rows, max(columns, min(8 * columns, BLOCK_FLOATS // 500)))


def by_rows(function: Callable[[Array], Array], X: Array, columns: int, label: str = "") -> Array:
    """Return function(X), a part at a time on each core. Its working arrays have up to so many columns."""
    if not needs_blocks(X, columns):
        return np.asarray(function(X))
    parts = row_parts(len(X), max(columns, X.shape[1]))
    with cores.shared_map() as each:
        answers = each(lambda rows: np.asarray(function(X[rows])), parts)
        for rows, answer in zip(progress(parts, label), answers, strict=True):
            if rows.start == 0:
                result = np.empty((len(X), *answer.shape[1:]), answer.dtype)
            result[rows] = answer
    return result


def sum_by_rows(function: Callable[..., Any], X: Array, Y: Array, columns: int, label: str = "") -> list[Any]:
    """Return function(X, Y), a block at a time, where each thing that it returns is a sum over the rows."""
    totals: list[Any] = []
    is_shared = needs_blocks(X, columns) and 4 * columns**2 <= BLOCK_FLOATS  # each thread holds its own H'H
    # Otherwise take double blocks, inside which by_rows has enough to share.
    blocks = row_blocks(len(X), 4 * max(X.shape[1], columns) if is_shared else max(X.shape[1], columns // 2))
    with cores.shared_map(is_shared) as each:
        sums = each(lambda rows: function(X[rows], Y[rows]), blocks)
        for _, parts in zip(progress(blocks, label), sums, strict=True):
            totals = list(map(iadd, totals, parts)) if totals else list(parts)
    return totals


def progress(steps: Sequence[T], label: str) -> Iterable[T]:
    """Iterate over steps. In a notebook, a loop that has a label shows a bar once it has taken a second."""
    if not label or "IPython" not in sys.modules or sys.modules["IPython"].get_ipython() is None:
        return steps
    return tqdm(steps, label, delay=1, leave=False, file=sys.stdout)
