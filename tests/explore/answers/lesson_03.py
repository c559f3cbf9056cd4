import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics import euclidean_distances


def by_scikit_learn(H, Y):
    model = LinearRegression().fit(H, Y)
    return model.coef_.T, model.intercept_


def ones_first(H, Y):
    weights = np.linalg.pinv(np.column_stack([np.ones(len(H)), H])) @ Y
    return weights[1:], weights[0]


def bias_by_fitting(n_A, n_B):
    H = np.zeros((n_A + n_B, 2))
    H[0, 0] = H[n_A, 1] = 1
    return LinearRegression().fit(H, np.repeat(np.eye(2), [n_A, n_B], axis=0)).intercept_


RIGHT = [
    ("spike_bias", bias_by_fitting),
    ("spike_bias", lambda a, b: ((a - 1) / (a + b - 2), 1 - (a - 1) / (a + b - 2))),
    ("readout_weights", by_scikit_learn),
    ("readout_weights", ones_first),
    ("cluster_radius", lambda X, c, g: np.linalg.norm(X - c[g]) / len(X) ** 0.5),
]
WRONG = [
    ("spike_bias", lambda a, b: (a / (a + b), b / (a + b)), "Leave them out"),
    ("spike_bias", lambda a, b: ((a - 1) / (a + b), (b - 1) / (a + b)), "left for the bias"),
    ("spike_bias", lambda a, b: (1 / 3, 2 / 3), "input was"),
    ("readout_weights", lambda H, Y: np.linalg.lstsq(H, Y)[0], "Return W and w0"),
    ("readout_weights", lambda H, Y: np.linalg.pinv(np.c_[H, np.ones(len(H))]) @ Y, "last row"),
    ("cluster_radius", lambda X, c, g: np.sqrt(np.mean(euclidean_distances(X, c).min(1) ** 2)), "own centre"),
    ("cluster_radius", lambda X, c, g: np.sqrt(np.mean(np.sum((X - c[g]) ** 2))), "axis=1"),
    ("cluster_radius", lambda X, c, g: np.linalg.norm(X - c[g], axis=1).mean() ** 0.5, "Square the"),
    ("readout_weights", lambda H, Y: (np.linalg.inv(H.T @ H) @ H.T @ Y, np.zeros(Y.shape[1])), "missing"),
    ("readout_weights", lambda H, Y: (np.linalg.lstsq(H, Y)[0], Y.mean(0)), "together"),
    ("readout_weights", lambda H, Y: (ones_first(H, Y)[0].T, ones_first(H, Y)[1]), "shape"),
    ("readout_weights", lambda H, Y: (H.T @ Y, Y.mean(0)), ""),
    ("cluster_radius", lambda X, c, g: (X - c[g]).std(), "naive width"),
    ("cluster_radius", lambda X, c, g: np.linalg.norm(X - c[g], axis=1).mean(), "root last"),
    ("cluster_radius", lambda X, c, g: np.linalg.norm(X - c[g], axis=1).max(), ""),
    ("cluster_radius", lambda X, c, g: np.sqrt(X.var(axis=0).sum()), ""),
]
