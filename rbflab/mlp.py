"""A small multilayer perceptron whose every weight and signal can be inspected.

Lower case is scaled and upper case is raw:  X -> x -> (u1, z1) -> ... -> y -> Y.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy.special import expit
from sklearn.utils import check_array

from rbflab._checks import arguments
from rbflab._numerics import solvers
from rbflab._numerics.limits import by_rows, sum_by_rows
from rbflab._types import Array


def step(u: Array) -> Array:
    """Return 1 where u >= 0 and 0 elsewhere: a tie at u = 0 counts as 1."""
    return np.heaviside(u, 1)


_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "identity": lambda u: u,
    "tanh": np.tanh,
    "step": step,
    "relu": lambda u: np.maximum(u, 0),
    "logistic": expit,
}


class Scaling:
    """x = (X - mu) / sigma, with one mu and one sigma for each column."""

    def __init__(self, mu: ArrayLike, sigma: ArrayLike) -> None:
        self.mu, self.sigma = _floats(mu, 1), _floats(sigma, 1)
        if self.mu.shape != self.sigma.shape:
            raise ValueError(f"Give one sigma for each mu, not {self.sigma.size} for {self.mu.size}.")
        if not (np.isfinite([self.mu, self.sigma]).all() and self.sigma.all()):
            raise ValueError("mu and sigma must be finite and sigma not 0. Give a constant column sigma = 1.")

    @classmethod
    def of(cls, X: Array) -> "Scaling":
        """Return the scaling for the columns of X (n, columns): their means and standard deviations.

        A 0/1 column gets mu = sigma = 0.5, which sends it to -1/+1. A constant column gets sigma = 1.
        """
        X = check_array(X, dtype=np.float64)
        mu, sigma = X.mean(axis=0), X.std(axis=0)
        # Not sigma == 0: round-off gives three copies of 0.1 a standard deviation of 1e-17.
        sigma[np.ptp(X, axis=0) <= 8 * np.spacing(np.abs(mu))] = 1
        binary = _is_binary(X)
        mu[binary] = sigma[binary] = 0.5
        return cls(mu, sigma)

    def scale(self, X: Array) -> Array:
        """Return x = (X - mu) / sigma."""
        return (X - self.mu) / self.sigma

    def unscale(self, x: Array) -> Array:
        """Return X = sigma x + mu."""
        return self.sigma * x + self.mu

    def __repr__(self) -> str:
        return f"Scaling(mu={self.mu}, sigma={self.sigma})"


class Layer:
    """u = w x + b and z = activation(u), for w (units, inputs) and b (units,), or None for no bias.

    activation is "identity", "tanh", "step", "relu" or "logistic": one name, or one for each unit.
    """

    def __init__(self, w: ArrayLike, b: ArrayLike | None, activation: str | Sequence[str] = "tanh") -> None:
        self.w = _floats(w, 2)
        self.b = np.zeros(len(self.w), self.w.dtype) if b is None else _floats(b, 1)
        self.activation = [activation] * len(self.w) if isinstance(activation, str) else list(activation)
        if self.b.shape != (len(self.w),) or len(self.activation) != len(self.w):
            raise ValueError(f"w {self.w.shape} is (units, inputs): give each unit one bias and activation.")
        if unknown := set(self.activation) - set(_ACTIVATIONS):
            raise ValueError(f"Unknown activation {unknown.pop()!r}. Choose from {list(_ACTIVATIONS)}.")

    def uses(self, activation: str) -> Array:
        """Return a mask (units,) of the units that have this activation."""
        return np.array(self.activation) == activation

    def forward(self, x: Array) -> tuple[Array, Array]:
        """Return u and z, both (n, units), for x (n, inputs)."""
        u = x @ self.w.T + self.b
        z = np.empty_like(u)
        for name in set(self.activation):
            z[:, self.uses(name)] = _ACTIVATIONS[name](u[:, self.uses(name)])
        return u, z

    def __repr__(self) -> str:
        return f"Layer({self.w.shape[1]} -> {len(self.w)} {'/'.join(dict.fromkeys(self.activation))})"


@dataclass(eq=False)
class MLP:
    """Scaling, then layers, then unscaling. Build one from its parts, or with MLP.train.

    Either scaling may be None. Unscaling reads a tanh output as a decision: Y = 1 if y >= 0, else 0.
    """

    layers: list[Layer]
    input_scaling: Scaling | None = None
    output_scaling: Scaling | None = None
    feature_names_in_: Array | None = field(default=None, repr=False)  # if it was trained on a DataFrame

    def __post_init__(self) -> None:
        if not (self.layers and all(isinstance(layer, Layer) for layer in self.layers)):
            raise TypeError("MLP takes a list of Layer objects. To learn them, call MLP.train(X, Y).")
        gives = [len(layer.w) for layer in self.layers]
        takes = [layer.w.shape[1] for layer in self.layers]
        ends = [(self.input_scaling, takes[0]), (self.output_scaling, gives[-1])]
        if gives[:-1] != takes[1:] or any(scaling and scaling.mu.size != n for scaling, n in ends):
            raise ValueError(f"Make the sizes meet, scalings too: the layers take {takes} and give {gives}.")

    @classmethod
    def train(
        cls, X: Array, Y: Array, hidden: Sequence[int] = (4,), decay: float = 1e-3, random_state: int = 0
    ) -> "MLP":
        """Return a network fitted to raw X (n, inputs) and Y (n,) or (n, outputs), in scaled units.

        hidden gives the size of each tanh layer. A 0/1 column of Y gets a tanh unit, trained towards
        -1/+1; any other a linear unit. L-BFGS minimises the mean of |error|^2 plus decay * sum(w^2).
        """
        names = arguments.column_names(X)
        X, Y = arguments.examples(X, Y, hidden, decay)
        inputs, outputs = Scaling.of(X), Scaling.of(Y)
        last = ["tanh" if binary else "identity" for binary in _is_binary(Y)]
        layers = _fit_layers(inputs.scale(X), outputs.scale(Y), hidden, last, decay, random_state)
        return cls(layers, inputs, outputs, names)

    def signals(self, X: Array) -> dict[str, Array]:
        """Return every value inside the network for raw X (n, inputs): x, u1, z1, u2, z2, ... and Y.

        The last z is the scaled output y. The arithmetic is done in the dtype of the weights.
        """
        return self._forward(arguments.inputs(X, self.layers[0].w, self.feature_names_in_))

    def _forward(self, X: Array) -> dict[str, Array]:
        z = self.input_scaling.scale(X) if self.input_scaling else X
        signals = {"x": z}
        for i, layer in enumerate(self.layers, start=1):
            u, z = layer.forward(z)
            signals |= {f"u{i}": u, f"z{i}": z}
        if self.output_scaling:
            z = np.where(layer.uses("tanh"), step(z), self.output_scaling.unscale(z))
        return signals | {"Y": z}

    def predict(self, X: Array) -> Array:
        """Return raw Y for raw X (n, inputs): (n, outputs), or (n,) if there is one output."""
        X = arguments.inputs(X, self.layers[0].w, self.feature_names_in_)
        Y = by_rows(lambda X: self._forward(X)["Y"], X, sum(len(layer.w) for layer in self.layers))
        return Y[:, 0] if Y.shape[1] == 1 else Y

    def astype(self, dtype: DTypeLike) -> "MLP":
        """Return a copy that stores its numbers, and so computes, in another float type."""
        layers = [Layer(old.w.astype(dtype), old.b.astype(dtype), old.activation) for old in self.layers]
        scalings = [self.input_scaling, self.output_scaling]
        inputs, outputs = (s and Scaling(s.mu.astype(dtype), s.sigma.astype(dtype)) for s in scalings)
        return MLP(layers, inputs, outputs, self.feature_names_in_)


def _fit_layers(
    x: Array, y: Array, hidden: Sequence[int], last: list[str], decay: float, random_state: int
) -> list[Layer]:
    """Return layers that map x to y. The optimiser sees each layer as one matrix, [w | b]."""
    sizes, rng = [x.shape[1], *hidden, y.shape[1]], np.random.default_rng(random_state)
    activations = [["tanh"] * units for units in hidden] + [last]

    def unpack(matrices: Sequence[Array]) -> list[Layer]:
        return [Layer(wb[:, :-1], wb[:, -1], names) for wb, names in zip(matrices, activations, strict=True)]

    def loss(*matrices: Array) -> list[Any]:
        layers = unpack(matrices)
        error, *gradients = sum_by_rows(partial(_backpropagate, layers), x, y, sum(sizes))
        ws = [np.pad(layer.w, [(0, 0), (0, 1)]) for layer in layers]  # b has no decay
        E = error / len(x) + decay * sum(np.sum(w**2) for w in ws)
        return [E, *(gradient / len(x) + 2 * decay * w for gradient, w in zip(gradients, ws, strict=True))]

    start = [rng.normal(0, (inputs + 1) ** -0.5, (units, inputs + 1)) for inputs, units in pairwise(sizes)]
    return unpack(solvers.minimize(loss, start, steps=2000, ftol=1e-13, gtol=1e-8))


def _backpropagate(layers: list[Layer], x: Array, y: Array) -> list[Any]:
    """Return the sum of the squared errors, then its gradient for each layer's [w | b]."""
    zs = [x]
    for layer in layers:
        zs.append(layer.forward(zs[-1])[1])
    dz, gradients = 2 * (zs[-1] - y), []
    for i in reversed(range(len(layers))):
        du = dz * np.where(layers[i].uses("tanh"), 1 - zs[i + 1] ** 2, 1)
        gradients.append(np.column_stack([du.T @ zs[i], du.sum(axis=0)]))
        dz = du @ layers[i].w
    return [np.sum((zs[-1] - y) ** 2), *reversed(gradients)]


def _is_binary(X: Array) -> Array:
    """Return a mask of the columns that hold both 0 and 1, and nothing else."""
    return ((X == 0) | (X == 1)).all(axis=0) & (np.ptp(X, axis=0) == 1)


def _floats(values: ArrayLike, ndim: int) -> Array:
    """Return a copy with at least ndim axes, in float64 unless the values are already floats."""
    array = np.array(values, ndmin=ndim)
    return array if array.dtype.kind == "f" else array.astype(np.float64)
