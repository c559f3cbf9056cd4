from math import comb

import numpy as np
from scipy import special, stats


def by_counting(wins, losses):
    n = wins + losses
    return sum(comb(n, k) for k in range(n + 1) if abs(2 * k - n) >= abs(wins - losses)) / 2**n


def shifted_by_the_largest_of_all(a, s):
    p = np.exp(a / s**2 - np.max(a / s**2))
    return p / p.sum(axis=1, keepdims=True)


RIGHT = [
    ("soft_activations", lambda a, s: special.softmax(a / s**2, axis=1)),
    ("soft_activations", lambda a, s: np.exp(a / s / s - special.logsumexp(a / s / s, 1, keepdims=True))),
    ("half_width", lambda p, n: 1.96 * stats.binom.std(n, p) / n),
    ("luck", lambda w, m: stats.binomtest(w, w + m).pvalue),
    ("luck", by_counting),
]
WRONG = [
    ("soft_activations", shifted_by_the_largest_of_all, "own largest"),
    ("soft_activations", lambda a, s: special.softmax(a / s**2, axis=0), "not each column"),
    ("soft_activations", lambda a, s: special.softmax(a / s, axis=1), "s squared"),
    ("soft_activations", lambda a, s: special.softmax(a / s**2), "axis=1"),
    ("soft_activations", lambda a, s: special.softmax(a * s**2, axis=1), "do not multiply"),
    ("soft_activations", lambda a, s: special.softmax(a, axis=1) / s**2, "before the softmax"),
    ("soft_activations", lambda a, s: np.exp(a / s**2) / np.exp(a / s**2).sum(1, keepdims=True), "np.exp"),
    ("half_width", lambda p, n: (p * (1 - p) / n) ** 0.5, "1.96"),
    ("half_width", lambda p, n: 1.96 * (p * (1 - p)) ** 0.5 / n, "under the square root"),
    ("half_width", lambda p, n: 1.96 * ((1 - p) / n) ** 0.5, ""),
    ("luck", lambda w, m: stats.binom.cdf(min(w, m), w + m, 0.5), "one direction"),
    ("luck", lambda w, m: 2 * stats.binom.cdf(min(w, m), w + m, 0.5), "above 1"),
    ("luck", lambda w, m: 2 * stats.binom.cdf(m, w + m, 0.5), ""),
    ("luck", lambda w, m: min(1, 2 * stats.binom.pmf(w, w + m, 0.5)), "more uneven"),
    ("luck", lambda w, m: 2 * stats.binom.pmf(m, w + m, 0.5), ""),
    ("luck", lambda w, m: min(1, 2 * stats.binom.sf(max(w, m), w + m, 0.5)), "range(b + 1)"),
]
