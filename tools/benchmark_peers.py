"""Each feature on a small table and a large one, beside its nearest peer."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import RBFInterpolator
from sklearn.datasets import make_classification, make_friedman1
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as QDA
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from tqdm import tqdm

from rbflab import GaussianClassifier, RBFNetwork, RBFRegressor, load_csv

Job = Callable[[], Any]  # it may return a score
NEW = 1000  # rows to score on


def scored(model: Any, X: Any, y: Any) -> Job:
    return lambda: model.fit(X[NEW:], y[NEW:]).score(X[:NEW], y[:NEW])


def classes(rows: int) -> Any:
    return make_classification(rows, 20, n_informative=8, n_redundant=0, n_classes=3, random_state=0)


def network(rows: int) -> tuple[Job, Job]:
    data = classes(NEW + rows)
    return scored(RBFNetwork(), *data), scored(make_pipeline(StandardScaler(), SVC()), *data)


def gaussian(rows: int) -> tuple[Job, Job]:
    data = classes(NEW + rows)
    return scored(GaussianClassifier(), *data), scored(QDA(), *data)


def regressor(rows: int) -> tuple[Job, Job | None]:
    data = make_friedman1(NEW + rows, noise=1, random_state=0)
    peer = scored(make_pipeline(StandardScaler(), SVR()), *data) if rows <= 10_000 else None
    return scored(RBFRegressor(), *data), peer


def interpolation(rows: int) -> tuple[Job, Job]:
    X = np.random.default_rng(0).random((NEW + rows, 2))
    y = np.sin(6 * X[:, 0]) * X[:, 1]
    ours = RBFRegressor(centers="data", ridge=0)
    return (
        lambda: r2_score(y[:NEW], ours.fit(X[NEW:], y[NEW:]).predict(X[:NEW])),
        lambda: r2_score(y[:NEW], RBFInterpolator(X[NEW:], y[NEW:])(X[:NEW])),
    )


def reading(path: Path, rows: int, labels: list[Any]) -> tuple[Job, Job]:
    X, y = classes(rows)
    pd.DataFrame(X.round(4)).add_prefix("x").assign(kind=np.take(labels, y)).to_csv(path, index=False)
    return lambda: load_csv(path, "kind"), lambda: pd.read_csv(path)


def cells(job: Job | None) -> str:
    """The median time of three runs, and the score."""
    if job is None:
        return "not run | "
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        score = job()
        seconds.append(time.perf_counter() - start)
    return f"{np.median(seconds):.2g} | {f'{score:.3f}' if isinstance(score, float) else ''}"


def lines(path: Path) -> Iterator[str]:
    features: list[tuple[str, str, Callable[[int], Any], list[int]]] = [
        ("`RBFNetwork()`", "standardised `SVC()`", network, [1000, 10_000]),
        ("`GaussianClassifier()`", "QDA", gaussian, [1000, 100_000]),
        ("`RBFRegressor()`", "standardised `SVR()`", regressor, [1000, 10_000, 100_000]),
        ("exact interpolation", "`RBFInterpolator`", interpolation, [200, 2000]),
        ("`load_csv`, numbers", "`read_csv`", lambda n: reading(path, n, [0, 1, 2]), [10_000, 100_000]),
        ("`load_csv`, with text", "`read_csv`", lambda n: reading(path, n, [*"abc"]), [10_000, 100_000]),
    ]
    for name, peer, jobs, sizes in tqdm(features):
        for rows in sizes:
            ours, theirs = jobs(rows)
            yield f"| {name} | {rows:,} | {cells(ours)} | {peer} | {cells(theirs)} |"


def table() -> str:
    head = [
        "| Feature | Rows | Time (s) | Score | Peer | Time (s) | Score |",
        "|---|---:|---:|---:|---|---:|---:|",
    ]
    with tempfile.TemporaryDirectory() as folder:
        return "\n".join([*head, *lines(Path(folder, "table.csv"))])
