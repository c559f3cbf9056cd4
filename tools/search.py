"""Choose the recipes' settings: python tools/search.py [default] [pixels] [strokes]

Trains on 50,000 images and scores on the other 10,000, never on the test set. Starting from the first value
of each setting, it tries one setting at a time. A smaller gain being mere noise, it keeps a value only if
that saves more than 2 errors and more than 1% of them. The defaults must serve more than digits, so their
score is the sum of the errors on MNIST and on Fashion-MNIST.
"""

import sys

import numpy as np

from rbflab import RBFNetwork, StrokeFeatures, load_idx, load_mnist

FASHION = "/usr/share/datasets/fashion-mnist"  # apt install dataset-fashion-mnist
SEARCHES: dict[str, dict[str, list]] = {
    "default": {"ridge": [1e-3, 1e-5, 1e-1], "shrink": [1.0, 0.1, 10.0]},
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
    sets = [load_mnist(n_val=10_000, n_test=0)]
    if name == "default":
        sets.append(load_idx(FASHION, n_val=10_000, n_test=0))
    prepare = StrokeFeatures().transform if name == "strokes" else np.asarray
    splits = [(prepare(s.X_train), s.y_train, prepare(s.X_val), s.y_val) for s in sets]

    def errors(settings: dict) -> int:
        model = RBFNetwork(**settings)
        count = sum(int(np.sum(model.fit(X, y).predict(X_val) != y_val)) for X, y, X_val, y_val in splits)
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
