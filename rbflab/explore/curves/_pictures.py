"""The lesson's still pictures."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rbflab._types import Array
from rbflab.explore import figure, show
from rbflab.explore._bumps import bumps
from rbflab.explore._maps import PALE
from rbflab.explore._mechanism.figures import BLUE, GREEN, INK, PURPLE, RED, SKY, Picture
from rbflab.explore.curves._data import truth
from rbflab.explore.curves._drawing import LINE, add_key, add_legend, draw_data, draw_network, frame

_IN_A_ROW: dict[str, Any] = {"sharey": True, "gridspec_kw": {"wspace": 0.07}}  # or "10" and "0" read as 100
_STYLES = [(BLUE, "-"), (RED, "--"), (GREEN, "-."), (PURPLE, ":")]


def show_data(x: Array, y: Array) -> Picture:
    fig, ax = figure(height=290)
    frame(ax)
    draw_data(ax, x, y)
    add_legend(fig, ax)
    return show(fig, "Thirty measurements scattered around a wavy dashed line, which is the true curve.")


def show_sum(c: Array, sigma: float, w: Array) -> Picture:
    """Draw the kernels, the kernels times their weights, and the sum."""
    fig, axes = figure(1, 3, height=270, **_IN_A_ROW)
    for ax, title in zip(axes, ["Kernels $h_k$", "Weighted: $w_k h_k$", "Their sum $f$"], strict=True):
        frame(ax, title)
        ax.axhline(0, color=PALE, lw=1)
    H = bumps(LINE, c, sigma)
    for k, (color, style) in enumerate(_STYLES[: len(c)]):
        for ax, height in zip(axes, [1, w[k]], strict=False):
            ax.plot(LINE, height * H[:, k], style, color=color, lw=2)
            ax.fill_between(LINE, height * H[:, k], color=color, alpha=0.15, lw=0)
        axes[0].text(c[k], 1.15, f"$h_{k + 1}$", color=color, ha="center")
        axes[1].text(
            c[k],
            w[k] + 0.4 * np.sign(w[k]),
            f"{w[k]:g}".replace("-", "−"),
            color=color,
            ha="center",
            va="center",
        )
    axes[2].plot(LINE, H @ w, color=INK, lw=3)
    return show(
        fig, "Three equal bumps; the same bumps stretched or turned over; and their sum, a wavy curve."
    )


def show_interpolation(x: Array, y: Array, sigma: float, w: Array) -> Picture:
    """Draw the network with a kernel on every point, and its matrix."""
    fig, (left, right) = figure(1, 2, height=330, width_ratios=[2.3, 1])
    frame(left, "One kernel on every point")
    draw_data(left, x, y)
    draw_network(left, x, sigma, w)
    add_key(left, "weighted kernels", color=SKY)
    right.imshow(bumps(x, x, sigma), cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    right.set(title="$H$ (dark is 1)", xlabel="kernel $k$", ylabel="point $i$", xticks=[], yticks=[])
    right.spines[:].set(visible=True, color=PALE)
    add_legend(fig, left)
    return show(fig, "A curve through every point, made of bumps. Its matrix is dark only near the diagonal.")


def show_noise(x: Array, y: Array, sigma: float) -> Picture:
    """Interpolate the true values at x, and the measured ones."""
    fig, axes = figure(1, 2, height=350, **_IN_A_ROW)
    for ax, title, targets in zip(axes, ["Exact values", "Noisy values"], [truth(x), y], strict=True):
        frame(ax, title)
        draw_data(ax, x, targets)
        draw_network(ax, x, sigma, np.linalg.solve(bumps(x, x, sigma), targets), parts=False)
    add_legend(fig, axes[0])
    return show(fig, "Through exact values the network follows the true curve. Through noisy ones it swings.")


def show_normalized(c: Array, sigma: float) -> Picture:
    fig, axes = figure(1, 2, height=250, **_IN_A_ROW)
    H = bumps(LINE, c, sigma)
    panels = {"Plain kernels": H, "Normalised kernels": H / H.sum(axis=1, keepdims=True)}
    for ax, (title, values) in zip(axes, panels.items(), strict=True):
        frame(ax, title)
        ax.set(ylim=(0, 1.1), yticks=[0, 1])
        for center, column, (color, style) in zip(c, values.T, _STYLES, strict=False):
            ax.plot(LINE, column, style, color=color, lw=2.5)
            ax.fill_between(LINE, column, color=color, alpha=0.15, lw=0)
            ax.plot(center, 0, "^", color=color, ms=10, clip_on=False, zorder=3)
    return show(
        fig, "Four bumps with gaps between them. Once normalised, they fill the gaps and add up to 1."
    )


def show_widths(x: Array, y: Array, fit: Callable[[Array, float], Array], widths: list[float]) -> Picture:
    """Draw fit(x, sigma) over the data, in a panel for each width."""
    fig, axes = figure(1, len(widths), height=340, **_IN_A_ROW)
    for ax, sigma in zip(axes, widths, strict=True):
        frame(ax, f"$\\sigma$ = {sigma:g}")
        ax.set(ylim=(-1.8, 1.8), yticks=[-1, 0, 1])
        draw_data(ax, x, y, size=3)
        ax.plot(LINE, fit(LINE, sigma), color=BLUE, lw=2, label="network")
    add_legend(fig, axes[0])
    return show(fig, "A tiny width gives steps, a medium one a smooth curve, and a huge one a flat line.")


def show_radial(x: Array, y: Array, functions: dict[str, Callable[[Array], Array]]) -> Picture:
    """Draw up to four radial functions, and the curve that each one puts through the points."""
    fig, (left, right) = figure(1, 2, height=370, width_ratios=[1, 2])
    left.set(title=r"$\varphi(r)$", xlabel="distance $r$", xlim=(0, 3), ylim=(-0.4, 3), yticks=range(4))
    frame(right, "Interpolation with each")
    right.set(xlim=(-4, 14), ylim=(-3, 3))
    right.axvspan(x.min(), x.max(), color="#E8E8E8")
    r, line = np.linspace(0, 3, 100), np.linspace(-4, 14, 400)
    for (name, phi), (color, style) in zip(functions.items(), _STYLES, strict=False):
        w = np.linalg.solve(phi(abs(x[:, None] - x)), y)
        left.plot(r, phi(r), style, color=color, lw=2.5, label=name)
        right.plot(line, phi(abs(line[:, None] - x)) @ w, style, color=color, lw=2.5)
    right.plot(x, y, "o", color=INK, mec="white", ms=8)
    add_legend(fig, left, columns=2)
    return show(fig, "Two radial functions fall and two grow. Their curves agree only between the points.")


def show_approximation(targets: dict[str, Callable[[Array], Array]]) -> Picture:
    """Fit each target between 0 and 10 with few kernels and with many, and draw a little beyond."""
    fig, axes = figure(1, len(targets), height=320, **_IN_A_ROW)
    line = np.linspace(-3, 13, 800)
    for ax, (title, target) in zip(axes, targets.items(), strict=True):
        frame(ax, title)
        ax.set(xlim=(-3, 13), ylim=(-1.6, 2.2))
        ax.axvspan(0, 10, color="#E8E8E8")
        ax.plot(line, target(line), color=PALE, lw=6, label="true curve")
        for k, (color, style) in zip([40, 5], _STYLES, strict=False):
            c, sigma = np.linspace(-1, 11, k), 12 / k
            w = np.linalg.lstsq(bumps(LINE, c, sigma), target(LINE))[0]
            ax.plot(line, bumps(line, c, sigma) @ w, style, color=color, lw=2, label=f"$K$ = {k}")
    add_legend(fig, axes[0])
    return show(
        fig, "Forty kernels follow a corner closely, but not a jump. Outside the fitted range, they swing."
    )
