"""Lesson 7: a trained model moves from scaled space into raw space."""

from rbflab import load_penguins
from rbflab._types import Array
from rbflab.explore.raw_space._bits import BITS_QUESTION, bits_explorer
from rbflab.explore.raw_space._kernels import SHAPE_QUESTION, kernel_explorer
from rbflab.explore.raw_space._own_file import checked, fold_scores, show_folds


def penguins() -> tuple[Array, Array]:
    """Return X (333, 2), flipper length and bill length in millimetres, and the species y (333,)."""
    table = load_penguins("species")
    columns = map(table.feature_names.index, ["flipper_length_mm", "bill_length_mm"])
    return table.X[:, list(columns)], table.y
