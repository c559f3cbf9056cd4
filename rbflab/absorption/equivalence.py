"""Decide whether two models compute the same thing, allowing for round-off and for nothing else."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rbflab._types import Array
from rbflab.absorption.parts import take_apart
from rbflab.absorption.round_off import allowances
from rbflab.absorption.signals import blocks_of, differences, signals, sizes

_VISIBLE = 1e-4  # a gap shows once it reaches this fraction of a signal's size, or of an output's range
_OUTPUTS = ["Y", "scores"]
_MEANINGS = {
    "equal": "the two models agree",
    "precision lost": "there is a visible gap, which round-off explains",
    "different": "there is a gap that round-off cannot explain",
}


class Comparison(NamedTuple):
    """One signal's verdict and its largest gap."""

    verdict: str
    error: float


@dataclass(frozen=True, repr=False)
class Equivalence:
    """The comparison of each signal, by name, from the first layer to the output."""

    signals: dict[str, Comparison]

    @property
    def verdict(self) -> str:
        """The worst signal's verdict: "equal", "precision lost" or "different"."""
        return max((signal.verdict for signal in self.signals.values()), key=list(_MEANINGS).index)

    @property
    def ok(self) -> bool:
        """Whether the verdict is "equal"."""
        return self.verdict == "equal"

    @property
    def max_error(self) -> float:
        """The largest gap in any signal, in that signal's own units."""
        return max(signal.error for signal in self.signals.values())

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: {_MEANINGS[self.verdict]}"]
        for name, (verdict, error) in self.signals.items():
            gap = "under 1e-09" if error < 1e-9 else f"{error:.2g}"  # smaller gaps vary between machines
            lines.append(f"  {name:<8}{verdict:<16}largest gap {gap}")
        return "\n".join(lines)


def check_equivalence(original: Any, absorbed: Any, X: Any) -> Equivalence:
    """Run two models on raw X (N, D) and compare every signal that absorbing must not change.

    Those are each hidden u and z, or a Gaussian layer's H, then the outputs Y, or the scores and labels.
    A gap that round-off cannot explain makes them "different", however small it is. Otherwise they are
    "equal", or "precision lost" if the gap reaches 1e-4 of the signal's size, or of how much an output
    varies. Only these rows are judged.
    """
    parts = take_apart(original)
    blocks = [_measure(original, absorbed, rows) for rows in blocks_of(X, parts)]
    worst = {name: np.max([block[name] for block in blocks], axis=0) for name in blocks[0]}
    reach = np.abs(parts.layers[-1].w).sum(axis=1).max()  # how far an output moves if each input moves by 1
    for scaling in parts.outputs:
        reach = reach * np.abs(scaling.sigma)
    return Equivalence({name: _judge(worst[name], name in _OUTPUTS, reach) for name in worst})


def _judge(measures: Array, is_output: bool, reach: Array) -> Comparison:
    gap, size, unexplained, above, below = measures
    if is_output:  # a large mean must not hide a gap. Where the rows show no range, the weights give one
        last_bits = 16 * np.spacing(np.maximum(above, below))
        spread = np.where(above + below > last_bits, above + below, reach)
        size = np.minimum(size, np.maximum(spread, last_bits / _VISIBLE))
    if np.any(unexplained) or np.any(gap == np.inf):
        return Comparison("different", float(gap.max()))
    if np.any(gap > _VISIBLE * size):
        return Comparison("precision lost", float(gap.max()))
    return Comparison("equal", float(gap.max()))


def _measure(original: Any, absorbed: Any, X: Any) -> dict[str, Array]:
    """For each column of each signal: its largest gap, its size, whether round-off fails to explain it,
    and for an output how far it goes above 0 and below.

    Mistakes are looked for in float64, so that a coarser float type cannot excuse one.
    """
    parts, other = take_apart(original), take_apart(absorbed)
    before = signals(original, X, in_float64=True)
    exact_gaps = gaps = differences(before, signals(absorbed, X, in_float64=True))
    allowed = allowances(parts, other, X, before, exact_gaps)
    if not (parts.is_float64 and other.is_float64 and getattr(X, "dtype", None) == np.float64):
        gaps = differences(signals(original, X), signals(absorbed, X))  # as the models really run
    measures = {}
    for name, size in sizes(parts, before).items():
        unexplained = np.abs(exact_gaps[name]) > allowed[name]
        values = before[name] if name in _OUTPUTS else np.zeros((1, len(size)))
        gap, above, below = np.abs(gaps[name]).max(axis=0), values.max(axis=0), -values.min(axis=0)
        measures[name] = np.array([gap, size, unexplained.any(axis=0), above, below])
    return measures
