"""Writing on a picture: an empty sheet, and numbers with a real minus sign."""

from matplotlib.axes import Axes


def blank(ax: Axes, right: float, bottom: float, top: float) -> None:
    """Make ax an empty sheet to write on."""
    ax.set(xlim=(0, right), ylim=(bottom, top))
    ax.set_axis_off()


def number(value: float, decimals: int) -> str:
    return (f"{value:.{decimals}f}" if abs(value) < 1e4 else f"{value:.1e}").replace("-", "−")
