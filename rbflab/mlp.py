"""A small multilayer perceptron whose every weight and signal can be inspected.

Lower case is scaled and upper case is raw:  X -> x -> (u1, z1) -> ... -> y -> Y.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.utils import check_array, check_X_y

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
        mu[_is_binary(X)] = sigma[_is_binary(X)] = 0.5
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
    """u = w x + b and z = activation(u), for w (units, inputs) and b (units,).

    activation is "identity", "tanh", "step", "relu" or "logistic": one name, or one for each unit.
    """

    def __init__(self, w: ArrayLike, b: ArrayLike, activation: str | Sequence[str] = "tanh") -> None:
        self.w, self.b = _floats(w, 2), _floats(b, 1)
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
        X, Y = check_X_y(X, Y, dtype=np.float64, multi_output=True)
        if Y.dtype.kind not in "biuf":
            raise ValueError("Y must hold numbers. Turn each label into a 0/1 column: Y = (y == label).")
        if np.ndim(hidden) != 1 or min(hidden, default=1) < 1:
            raise ValueError(f"hidden lists the hidden layers' sizes, such as (4,) or (), not {hidden!r}.")
        Y = Y.reshape(len(X), -1).astype(np.float64)
        inputs, outputs = Scaling.of(X), Scaling.of(Y)
        last = ["tanh" if binary else "identity" for binary in _is_binary(Y)]
        layers = _fit_layers(inputs.scale(X), outputs.scale(Y), hidden, last, decay, random_state)
        return cls(layers, inputs, outputs)

    def signals(self, X: Array) -> dict[str, Array]:
        """Return every value inside the network for raw X (n, inputs): x, u1, z1, u2, z2, ... and Y.

        The last z is the scaled output y. The arithmetic is done in the dtype of the weights.
        """
        first, last = self.layers[0], self.layers[-1]
        X = check_array(X, dtype=first.w.dtype)
        if X.shape[1] != first.w.shape[1]:
            raise ValueError(f"X has {X.shape[1]} columns. Give this network its {first.w.shape[1]} inputs.")
        z = self.input_scaling.scale(X) if self.input_scaling else X
        signals = {"x": z}
        for i, layer in enumerate(self.layers, start=1):
            u, z = layer.forward(z)
            signals |= {f"u{i}": u, f"z{i}": z}
        Y = np.where(last.uses("tanh"), step(z), self.output_scaling.unscale(z)) if self.output_scaling else z
        return signals | {"Y": Y}

    def predict(self, X: Array) -> Array:
        """Return raw Y for raw X (n, inputs): (n, outputs), or (n,) if there is one output."""
        Y = self.signals(X)["Y"]
        return Y[:, 0] if Y.shape[1] == 1 else Y

    def astype(self, dtype: DTypeLike) -> "MLP":
        """Return a copy that stores its numbers, and so computes, in another float type."""
        layers = [Layer(old.w.astype(dtype), old.b.astype(dtype), old.activation) for old in self.layers]
        scalings = [self.input_scaling, self.output_scaling]
        return MLP(layers, *[s and Scaling(s.mu.astype(dtype), s.sigma.astype(dtype)) for s in scalings])


def _fit_layers(
    x: Array, y: Array, hidden: Sequence[int], last: list[str], decay: float, random_state: int
) -> list[Layer]:
    """Return layers that map x to y. The optimiser sees one flat vector: each layer's [w | b] in turn."""
    shapes = [(units, inputs + 1) for inputs, units in pairwise([x.shape[1], *hidden, y.shape[1]])]
    ends = np.cumsum([rows * columns for rows, columns in shapes])
    activations = [["tanh"] * units for units in hidden] + [last]

    def unpack(theta: Array) -> list[Layer]:
        blocks = map(np.reshape, np.split(theta, ends[:-1]), shapes)
        return [Layer(wb[:, :-1], wb[:, -1], names) for wb, names in zip(blocks, activations, strict=True)]

    rng = np.random.default_rng(random_state)
    start = np.concatenate([rng.normal(0, columns**-0.5, rows * columns) for rows, columns in shapes])
    found = minimize(lambda theta: _loss(unpack(theta), x, y, decay), start, jac=True, method="L-BFGS-B",
                     options={"maxiter": 2000, "ftol": 1e-13, "gtol": 1e-8})  # fmt: skip
    return unpack(found.x)


def _loss(layers: list[Layer], x: Array, y: Array, decay: float) -> tuple[float, Array]:
    """Return the loss and, by backpropagation, its gradient with respect to the flat vector."""
    zs = [x]
    for layer in layers:
        zs.append(layer.forward(zs[-1])[1])
    loss = ((zs[-1] - y) ** 2).sum() / len(x) + decay * sum((layer.w**2).sum() for layer in layers)

    dz, gradient = 2 * (zs[-1] - y) / len(x), []
    for layer, (below, z) in reversed(list(zip(layers, pairwise(zs), strict=True))):
        du = dz * np.where(layer.uses("tanh"), 1 - z**2, 1)
        gradient.append(np.column_stack([du.T @ below + 2 * decay * layer.w, du.sum(axis=0)]).ravel())
        dz = du @ layer.w
    return loss, np.concatenate(gradient[::-1])


def _is_binary(X: Array) -> Array:
    """Return a mask of the columns that hold both 0 and 1, and nothing else."""
    return np.isin(X, (0, 1)).all(axis=0) & (np.ptp(X, axis=0) == 1)


def _floats(values: ArrayLike, ndim: int) -> Array:
    """Return a copy with at least ndim axes, in float64 unless the values are already floats."""
    array = np.array(values, ndmin=ndim)
    return array if array.dtype.kind == "f" else array.astype(np.float64)
