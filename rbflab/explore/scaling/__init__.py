"""Lesson 6: a network absorbs its scaling."""

from rbflab import load_penguins
from rbflab._types import Array
from rbflab.explore.scaling._live_check import CHECK_QUESTION, check_explorer
from rbflab.explore.scaling._neuron import NEURON_QUESTION, neuron_explorer
from rbflab.explore.scaling._pictures import show_folding, show_masses, show_tanh, show_weights
from rbflab.explore.scaling._precision import GAP_QUESTION, precision_explorer
from rbflab.explore.scaling._training import training_error


def penguins() -> tuple[Array, Array]:
    """Return X (333, 3): flipper length, bill depth, is it a Gentoo; and Y (333, 2): mass, is it male."""
    table = load_penguins(["body_mass_g", "sex"])
    columns = map(table.feature_names.index, ["flipper_length_mm", "bill_depth_mm", "species=Gentoo"])
    return table.X[:, list(columns)], table.y
