"""Named models, and the one home of tuned settings. tools/search.py chose them on validation digits."""

from functools import partial
from typing import Any

from sklearn.pipeline import make_pipeline

from rbflab.features import StrokeFeatures
from rbflab.network import GaussianClassifier, RBFNetwork

_tuned = partial(RBFNetwork, standardize=False)  # for columns that share one unit
_RECIPES = {
    "naive": lambda: RBFNetwork(
        30, centers="kmeans", shape="full", reg=0.05, width=1.0, n_components=None, ridge=0.0, warn=False
    ),
    "gaussian": lambda: GaussianClassifier(reg="rule", priors=None),
    "pixels": lambda: _tuned(
        600, shape="full", shrink=0.3, width=2.0, output="normalized", n_components=60, ridge=0.1
    ),
    "strokes": lambda: make_pipeline(StrokeFeatures(), _tuned(2000, n_components=120, ridge=1e-4)),
}


def recipe(name: str) -> Any:
    """Return an unfitted scikit-learn estimator.

    "naive"     30 k-means kernels, each only as wide as its cluster's density, and least squares with a bias.
                It fails on MNIST, on purpose, so it has warn=False
    "gaussian"  the Gaussian classifier, with equal priors and no search
    "pixels"    an RBFNetwork tuned for MNIST that knows nothing of image geometry
    "strokes"   StrokeFeatures, then an RBFNetwork tuned for them
    """
    if name not in _RECIPES:
        raise ValueError(f"Unknown recipe {name!r}. Use one of {[*_RECIPES]}.")
    return _RECIPES[name]()
