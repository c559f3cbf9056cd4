"""Lesson 10: weights, centres and widths that learn step by step, and the RBF network's two relatives."""

from rbflab.explore.learning._descent import (
    DESCENT_QUESTION,
    GAIN_QUESTION,
    descent_explorer,
    gain_explorer,
    show_pull,
    show_valleys,
)
from rbflab.explore.learning._online import (
    DEAD_QUESTION,
    RATE_QUESTION,
    clusters,
    competition_explorer,
    delta_explorer,
)
from rbflab.explore.learning._relatives import (
    FAR_QUESTION,
    count_stored,
    far_explorer,
    show_centers,
    show_comparison,
    show_units,
)
