"""Lesson 9: fitting curves with a sum of bumps, in one dimension."""

from rbflab.explore.curves._data import NOISE, measure, precise_miss, truth
from rbflab.explore.curves._explorers import (
    RIDGE_QUESTION,
    SIZE_QUESTION,
    TRADE_QUESTION,
    WIDTH_QUESTION,
    ridge_explorer,
    size_explorer,
    trade_explorer,
    width_explorer,
)
from rbflab.explore.curves._pictures import (
    show_approximation,
    show_data,
    show_interpolation,
    show_noise,
    show_normalized,
    show_radial,
    show_sum,
    show_widths,
)
