"""Accuracy, time and memory of the models, beside scikit-learn's."""

import os
import platform
import re
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import real_tables
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as QDA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tqdm import tqdm

from rbflab import GaussianClassifier, RBFNetwork, kmeans, load_idx, load_mnist, recipe

FASHION = "/usr/share/datasets/fashion-mnist"  # apt install dataset-fashion-mnist
DEFAULT, ON_FASHION, SVM = "`RBFNetwork()`", "`RBFNetwork()` on Fashion-MNIST", "scikit-learn `SVC(C=10)`"
PIXELS, STROKES, GAUSSIAN = '`recipe("pixels")`', '`recipe("strokes")`', "`GaussianClassifier()`"
QDA_SVD = "scikit-learn QDA, `reg_param=0.05`"
QDA_EIGEN = 'scikit-learn QDA, `solver="eigen", shrinkage=0.5`'
OUR_KMEANS, THEIR_KMEANS = "`kmeans`, K = 100", "scikit-learn `KMeans(100)`"

CLASSIFIERS: dict[str, Callable[[], Any]] = {
    DEFAULT: RBFNetwork,
    ON_FASHION: RBFNetwork,
    PIXELS: lambda: recipe("pixels"),
    STROKES: lambda: recipe("strokes"),
    SVM: lambda: SVC(C=10),
    GAUSSIAN: GaussianClassifier,
    QDA_SVD: lambda: QDA(reg_param=0.05),
    QDA_EIGEN: lambda: QDA(solver="eigen", shrinkage=0.5),
}
INERTIAS: dict[str, Callable[[Any], float]] = {
    OUR_KMEANS: lambda X: kmeans(X, 100).inertia,
    THEIR_KMEANS: lambda X: KMeans(100, random_state=0).fit(X).inertia_,
}
PEERS = dict.fromkeys([DEFAULT, PIXELS, STROKES], [("the SVC", SVM)]) | {
    GAUSSIAN: [("QDA", QDA_SVD), ("its eigen solver", QDA_EIGEN)],
    OUR_KMEANS: [("`KMeans`", THEIR_KMEANS)],
}


class Run(NamedTuple):
    seconds: float
    score: float  # test accuracy, or inertia
    megabytes: float


def _run(name: str, rows: int) -> Run:
    """Fit to so many rows, and predict a sixth as many."""
    sizes = {"n_train": rows, "n_test": rows // 6}
    data = load_idx(FASHION, **sizes) if name == ON_FASHION else load_mnist(**sizes)
    start = time.perf_counter()
    if name in INERTIAS:
        score = INERTIAS[name](data.X_train)
    else:
        score = CLASSIFIERS[name]().fit(data.X_train, data.y_train).score(data.X_test, data.y_test)
    return Run(time.perf_counter() - start, score, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 976.6)


def measure(names: list[str], rows: int, rounds: int) -> dict[str, Run]:
    """Each model's run of median time. The models take turns, so that a slow spell falls on all of them."""
    runs: dict[str, list[Run]] = {name: [] for name in names}
    turns = names + [name for name in names if name != SVM] * (rounds - 1)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in tqdm(turns, f"{rows:,} rows"):
            runs[name].append(pool.submit(_run, name, rows).result())
    return {name: sorted(these)[len(these) // 2] for name, these in runs.items()}


def table() -> str:
    runs = measure([*CLASSIFIERS, *INERTIAS], 60_000, rounds=3)
    small = measure([*PEERS], 6000, rounds=3)
    lines = [
        "| Model | Test accuracy | Fit and predict (s) | Peak memory (MB) | Speed | On 6,000 images |",
        "|---|---:|---:|---:|---|---:|",
    ]
    for name, run in runs.items():
        score = f"inertia {run.score:,.0f}" if name in INERTIAS else f"{run.score:.2%}"
        ratios = [f"{runs[peer].seconds / run.seconds:.1f} × {short}" for short, peer in PEERS.get(name, [])]
        tenth = f"{small[name].seconds:.1f} s, {small[name].megabytes:,.0f} MB" if name in small else ""
        cost = f"{run.seconds:.1f} | {run.megabytes:,.0f}"
        lines.append(f"| {name} | {score} | {cost} | {', '.join(ratios)} | {tenth} |")

    versions = ", ".join(f"{name} {version(name)}" for name in ["numpy", "scipy", "scikit-learn"])
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    machine = f"{os.cpu_count()} cores ({processor[0]}), with Python {platform.python_version()}, {versions}"
    return "\n".join([*lines, "", f"Every table on this page was measured on {machine}."])


def tables_table() -> str:
    """The default classifiers on raw tables that played no part in choosing the defaults."""
    models = [RBFNetwork(), make_pipeline(StandardScaler(), SVC()), GaussianClassifier()]
    lines = [
        "| Table | Class | Rows | Columns | `RBFNetwork()` | Standardised `SVC()` | Lead "
        "| `GaussianClassifier()` |",
        "|---|---|" + "---:|" * 6,
    ]

    def cells(ours: float, svc: float, gaussian: float) -> str:
        return f"{ours:.3f} | {svc:.3f} | {ours - svc:+.3f} | {gaussian:.3f}"

    scores = []
    for table in tqdm(real_tables.HELD_OUT):
        X, y = real_tables.load(table)
        scores.append([real_tables.five_fold(model, X, y) for model in models])
        name, target, *_ = table.split()
        lines.append(f"| `{name}` | {target} | {len(X):,} | {X.shape[1]} | {cells(*scores[-1])} |")
    return "\n".join([*lines, f"| Mean | | | | {cells(*np.mean(scores, axis=0))} |"])
