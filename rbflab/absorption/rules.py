"""The four rules, for one layer.

Lower case is the network as trained, on scaled values. Upper case is the new one, on raw values:
X = mu + sigma * x. A layer has weights w (units, inputs) and biases b (units,), or b=None for none.
"""

from rbflab._checks import arguments
from rbflab._types import Array
from rbflab.mlp import Layer


def absorb_input(w: Array, b: Array | None, mu: Array | float, sigma: Array | float) -> tuple[Array, Array]:
    """Return W and B such that W X + B = w x + b, for x = (X - mu) / sigma."""
    w, b, mu, sigma = arguments.scaled_layer(w, b, mu, sigma, each="input")
    W = w / sigma
    B = b - W @ mu
    return W, B


def absorb_binary_input(w: Array, b: Array | None) -> tuple[Array, Array]:
    """Return W and B for inputs that were -1/+1 and are now 0/1."""
    return absorb_input(w, b, mu=0.5, sigma=0.5)


def absorb_output(w: Array, b: Array | None, mu: Array | float, sigma: Array | float) -> tuple[Array, Array]:
    """Return W and B such that W z + B = sigma (w z + b) + mu."""
    w, b, mu, sigma = arguments.scaled_layer(w, b, mu, sigma, each="output")
    W = sigma[:, None] * w
    B = sigma * b + mu
    return W, B


def absorb_binary_output(w: Array, b: Array | None) -> Layer:
    """Return the units that answer 1 where tanh(w z + b) >= 0, else 0: the same weights, with a step."""
    return Layer(w, b, "step")
