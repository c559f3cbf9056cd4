"""Choose the recipes' settings: python tools/search.py [pixels] [strokes]

Trains on 50,000 images and scores on the other 10,000, never on the test set. Starting from the first value
of each setting, it tries one setting at a time. A smaller gain being mere noise, it keeps a value only if
that saves more than 2 errors and more than 1% of them.
"""

import sys

import numpy as np

from rbflab import RBFNetwork, StrokeFeatures, load_mnist

SEARCHES: dict[str, dict[str, list]] = {
    "pixels": {
        "shape": ["full"],
        "output": ["normalized"],
        "k": [600, 300],
        "n_components": [60, 40, 50],
        "shrink": [0.3, 0.1, 0.6],
        "width": [2.0, 1.5, 3.0, 4.0],
        "ridge": [0.1, 0.001, 1.0],
    },
    "strokes": {
        "k": [2000, 2500],
        "n_components": [120, 80, 160],
        "shrink": [1.0, 10.0],
        "ridge": [1e-3, 1e-4, 1e-2],
    },
}


def search(name: str) -> None:
    digits = load_mnist(n_val=10_000, n_test=0)
    prepare = StrokeFeatures().transform if name == "strokes" else np.asarray
    X, X_val = prepare(digits.X_train), prepare(digits.X_val)

    def errors(settings: dict) -> int:
        model = RBFNetwork(standardize=False, **settings)
        count = int(np.sum(model.fit(X, digits.y_train).predict(X_val) != digits.y_val))
        print(f"{name}: {count:4} errors with {settings}", flush=True)
        return count

    best = {setting: values[0] for setting, values in SEARCHES[name].items()}
    fewest = errors(best)
    for setting, values in SEARCHES[name].items():
        for value in values[1:]:
            if (count := errors(best | {setting: value})) < fewest - max(2, fewest / 100):
                best, fewest = best | {setting: value}, count
    print(f"{name}: chose {best}, {fewest} errors\n")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SEARCHES):
        sys.exit(f"No search is called {unknown.pop()!r}. Choose from {[*SEARCHES]}.")
    for name in sys.argv[1:] or SEARCHES:
        search(name)
