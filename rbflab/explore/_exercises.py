"""Instant feedback on an exercise."""

from typing import Any

import numpy as np


def check(answer: Any, expected: Any, tolerance: float = 1e-6) -> None:
    """Say whether answer matches expected, and if not, how it differs. None and ... mean not tried yet."""
    if answer is None or answer is ...:
        print("Your turn: fill in the code above and run this cell again.")
        return
    try:
        got, want = np.asarray(answer, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        print(
            f"✗ Not yet: the answer should be a number or one array, and yours is a {type(answer).__name__}."
        )
        return
    if got.shape != want.shape:
        print(f"✗ Not yet: the answer should have shape {want.shape}, and yours has {got.shape}.")
    elif len(wrong := np.argwhere(~np.isclose(got, want, rtol=tolerance, atol=1e-12))):
        first = tuple(wrong[0].tolist())
        where = f"entry {list(first)}" if first else "the answer"
        print(f"✗ Not yet: {where} should be {want[first]:.7g}, and yours is {got[first]:.7g}.")
    else:
        print("✓ Correct.")
