import numpy as np
from numpy.linalg import inv
from scipy.special import softmax
from sklearn.linear_model import Ridge


def conditional_variance(H, h, lam, a):
    """One over the last entry of the joint precision matrix."""
    joint = np.block([[H, h[:, None]], [h, 1]]) + lam * np.eye(len(h) + 1)
    return a / inv(joint)[-1, -1]


def known(H, h, lam):
    return h @ inv(H + lam * np.eye(len(h))) @ h


def by_loop(q, keys, values):
    scores = [np.dot(q, key) / len(q) ** 0.5 for key in keys]
    weights = [np.exp(score - max(scores)) for score in scores]
    return np.average(values, axis=0, weights=weights)


def unshifted(q, keys, values):
    weights = np.exp(keys @ q / len(q) ** 0.5)
    return weights @ values / weights.sum()


def undivided(q, keys, values):
    u = softmax(keys @ q / len(q) ** 0.5)
    return u / u.max() @ values


def stacked(H, y, lam):
    K = H.shape[1]
    return np.linalg.lstsq(np.vstack([H, lam**0.5 * np.eye(K)]), np.append(y, np.zeros(K)))[0]


RIGHT = [
    ("error_bar", lambda H, h, lam, a: 2 * conditional_variance(H, h, lam, a) ** 0.5),
    ("attention", by_loop),
    ("attention", lambda q, keys, values: softmax(keys @ q / len(q) ** 0.5) @ values),
    ("ridge_many_kernels", stacked),
    ("ridge_many_kernels", lambda H, y, lam: Ridge(lam, fit_intercept=False).fit(H, y).coef_),
]
WRONG = [
    ("error_bar", conditional_variance, "That is the variance"),
    ("error_bar", lambda H, h, lam, a: 2 * conditional_variance(H, h, lam, a), "square root"),
    ("error_bar", lambda H, h, lam, a: conditional_variance(H, h, lam, a) ** 0.5, "two standard"),
    ("error_bar", lambda H, h, lam, a: 2 * np.sqrt(a * (1 - known(H, h, lam))), "noise too"),
    ("error_bar", lambda H, h, lam, a: 2 * np.sqrt(a * (1 + lam - known(H, h, 0))), "before you solve"),
    ("error_bar", lambda H, h, lam, a: 2 * np.sqrt(a * (1 + lam - h @ inv(H + lam) @ h)), "np.eye"),
    ("error_bar", lambda H, h, lam, a: 2 * np.sqrt(1 + lam - known(H, h, lam)), "Multiply"),
    ("error_bar", lambda H, h, lam, a: 2 * a * np.sqrt(1 + lam - known(H, h, lam)), "under the square root"),
    ("error_bar", lambda H, h, lam, a: 2 * np.sqrt(a * (1 + lam - h @ h)), "input was"),
    ("attention", lambda q, keys, values: softmax(q @ keys.T) @ values, "square root of D."),
    ("attention", lambda q, keys, values: softmax(q @ keys.T / q.size) @ values, "not by D"),
    ("attention", lambda q, keys, values: softmax(q @ keys.T / len(keys) ** 0.5) @ values, "number of keys"),
    ("attention", lambda q, keys, values: q @ keys.T @ values / q.size**0.5, "into weights"),
    ("attention", undivided, "by their sum"),
    ("attention", unshifted, "overflows"),
    ("attention", lambda q, keys, values: values[np.argmax(keys @ q)], "input was"),
    ("attention", lambda q, keys, values: softmax(keys @ q) / q.size**0.5 @ values, "input was"),
    ("ridge_many_kernels", lambda H, y, lam: inv(H @ H.T + lam * np.eye(len(y))) @ y, "That is z"),
    ("ridge_many_kernels", lambda H, y, lam: np.linalg.pinv(H) @ y, "lam is missing"),
    ("ridge_many_kernels", lambda H, y, lam: H.T @ inv(H @ H.T + lam) @ y, "np.eye"),
    (
        "ridge_many_kernels",
        lambda H, y, lam: inv(H.T @ H + lam * np.eye(H.shape[1])) @ H.T @ y,
        "raised LinAlgError: Singular matrix\n",
    ),
]
