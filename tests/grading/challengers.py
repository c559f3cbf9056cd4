"""The lessons' code as a student would paste it into homework 2's challenge, with no idea of their own."""

import numpy as np
from scipy import ndimage
from scipy.linalg import solve_triangular

U, V = np.indices((28, 28))
G = np.exp(-((np.arange(28) - np.arange(1.5, 28, 4)[:, None]) ** 2) / 8)
G /= G.sum(axis=1, keepdims=True)


def upright(image):
    """Lesson 8, section 2."""
    u, v = U - np.average(U, weights=image), V - np.average(V, weights=image)
    a = np.average(u * v, weights=image) / np.average(u**2, weights=image)
    return ndimage.map_coordinates(image, [U, V + a * u], order=1, mode="grid-constant")


def strokes(image):
    """Lesson 8, section 3."""
    down, right = ndimage.sobel(image, axis=0), ndimage.sobel(image, axis=1)
    turn = (np.degrees(np.arctan2(down, right)) - 45 * np.arange(8)[:, None, None]) % 360
    A = np.hypot(down, right) * np.maximum(1 - np.minimum(turn, 360 - turn) / 45, 0)
    return np.sqrt(G @ A @ G.T)


def described(X, *steps):
    rows = []
    for image in X.reshape(-1, 28, 28):
        for step in steps:
            image = step(image)
        rows.append(image.ravel())
    return np.array(rows)


def gaussians(X, y, X_new, reg=0.01):
    """Lesson 4."""
    scores = []
    for j in range(10):
        L = np.linalg.cholesky(np.cov(X[y == j].T, bias=True) + reg * np.eye(X.shape[1]))
        z = solve_triangular(L, (X_new - X[y == j].mean(axis=0)).T, lower=True)
        scores.append(-0.5 * np.sum(z**2, axis=0) - np.log(np.diag(L)).sum())
    return np.argmax(scores, axis=0)


def network(X, y, X_new, width=0.5, ridge=0.01):
    """Lessons 9 and 11: a kernel on every training digit, which beats any fewer from k-means."""

    def design(A):
        squared = np.sum(A**2, axis=1)[:, None] - 2 * A @ X.T + np.sum(X**2, axis=1)
        return np.exp(-squared / (width * X.var(axis=0).sum()))

    W = np.linalg.solve(design(X) + ridge * np.eye(len(X)), np.eye(10)[y])
    return (design(X_new) @ W).argmax(axis=1)
