"""Keep a large fit within memory, and visible while it runs."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

MAX_BYTES = 2e9  # for any one step of a fit
BLOCK_FLOATS = 4_000_000  # 32 MB


def require_memory(floats: float, what: str, remedy: str) -> None:
    """Refuse, before anything is allocated, a step that needs more than MAX_BYTES."""
    if 8 * floats > MAX_BYTES:
        raise ValueError(
            f"{what} would need {8 * floats / 1e9:.1f} GB; the limit is {MAX_BYTES / 1e9:.0f} GB. {remedy}"
        )


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Cut a (rows, columns) array into runs of rows that hold about BLOCK_FLOATS numbers each."""
    step = max(1, BLOCK_FLOATS // columns)
    return [slice(start, start + step) for start in range(0, rows, step)]


def progress(steps: Sequence[T], label: str) -> Iterable[T]:
    """Iterate over steps. In a notebook, show a bar once the loop has taken a second."""
    if "IPython" not in sys.modules or sys.modules["IPython"].get_ipython() is None:
        return steps
    return tqdm(steps, label, delay=1, leave=False, file=sys.stdout)
