import numpy as np


def delta_in_loops(W, w0, h, y, eta):
    for j in range(len(y)):
        error = sum(W[:, j] * h) + w0[j] - y[j]
        W[:, j] -= eta * error * h
        w0[j] -= eta * error
    return W, w0


def measured(x, y, c, sigma, w, two=2, half=0.5):
    """The slopes of the loss, by central differences."""

    def E(c, sigma):
        return half * (w * np.exp(-np.sum((x - c) ** 2) / (two * sigma**2)) - y) ** 2

    dE_dc = [(E(c + step, sigma) - E(c - step, sigma)) / 2e-6 for step in 1e-6 * np.eye(len(c))]
    return np.array(dE_dc), (E(c, sigma + 1e-6) - E(c, sigma - 1e-6)) / 2e-6


def forward(distance=lambda d: d @ d, exponent=lambda r2, sigma: -r2 / (2 * sigma**2)):
    """The right formulas for the gradients, after a forward pass with a mistake."""

    def answer(x, y, c, sigma, w):
        r2 = distance(x - c)
        h = np.exp(exponent(r2, sigma))
        g = w * (w * h - y)
        return g * h * (x - c) / sigma**2, g * h * r2 / sigma**3

    return answer


RIGHT = [
    ("delta_step", delta_in_loops),
    ("kernel_gradients", measured),
    ("kernel_gradients", forward()),
]
WRONG = [
    ("delta_step", lambda W, w0, h, y, eta: delta_in_loops(W, w0, h, y, -eta), "uphill"),
    ("delta_step", lambda W, w0, h, y, eta: delta_in_loops(W, w0, h, y + w0, eta), "includes the bias"),
    (
        "delta_step",
        lambda W, w0, h, y, eta: (delta_in_loops(W, w0.copy(), h, y, eta)[0], w0),
        "bias learns too",
    ),
    ("delta_step", lambda W, w0, h, y, eta: delta_in_loops(W, w0, h, y, 2 * eta), ""),
    ("kernel_gradients", lambda *case: (-measured(*case)[0], measured(*case)[1]), "centre's gradient"),
    ("kernel_gradients", lambda *case: (measured(*case)[0], measured(*case)[1] * case[3]), "cubed"),
    ("kernel_gradients", lambda *case: measured(*case, half=1), "factor 1/2"),
    ("kernel_gradients", lambda *case: measured(*case, two=1), ""),
    ("kernel_gradients", forward(exponent=lambda r2, sigma: -r2 / 2 * sigma**2), "brackets"),
    ("kernel_gradients", forward(exponent=lambda r2, sigma: -r2 / sigma**2), "2 is missing"),
    ("kernel_gradients", forward(exponent=lambda r2, sigma: -(r2**0.5) / (2 * sigma**2)), "squared distance"),
    ("kernel_gradients", forward(distance=np.linalg.norm), "Square the distance"),
    ("kernel_gradients", forward(distance=np.square), "Add up"),
    ("delta_step", lambda *case: delta_in_loops(*case)[0], "new w0"),
    (
        "delta_step",
        lambda W, w0, h, y, eta: (np.outer(eta * h, e := y - h @ W - w0), eta * e),
        "their change",
    ),
]
