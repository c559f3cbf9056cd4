"""The playground in a notebook."""

import html
import json
from numbers import Integral, Real
from typing import Any

import anywidget
import numpy as np
import traitlets

from rbflab._types import Array
from rbflab.clustering import kmeans
from rbflab.explore._mechanism.scripted import bundle_for, or_still
from rbflab.explore._playground import HERE, SCRIPT, STYLE, points
from rbflab.explore._playground.still import still

_NOTICE = (
    "<p><em>A still picture of the network that this cell started with: changes made in the playground "
    "are not saved. Run the notebook to get the playground.</em></p>"
)


class Playground(anywidget.AnyWidget):
    """An RBF network in the plane, to play with. End a cell with one to display it.

    X, y        your own points (N, 2) and their classes (N,): up to 2,000 points of 6 classes
    validation  (X_val, y_val); without it, a third of each class is held out
    k           how many kernels to start with, from 1 to 100
    sigma       their width, in X's units; None takes about a tenth of the map
    ridge       the penalty on |W|^2, from 0 to 100

    X, y, X_val, y_val, centers and sigma give what is on the screen, as arrays.
    """

    # Given as text: anywidget would watch a Path for edits, on a thread of its own.
    _esm = SCRIPT + (HERE / "notebook.js").read_text(encoding="utf-8")
    _css = STYLE + ".jp-OutputArea .rbf-playground { max-width: 900px; color: var(--jp-ui-font-color1); }"

    _ipython_display_ = None  # ipywidgets 7, on Colab, would display through this and leave out the still

    # The browser writes all but the first. state.js explains the settings.
    _start: Any = traitlets.Dict().tag(sync=True)
    _settings: Any = traitlets.Dict().tag(sync=True)
    _kernels: Any = traitlets.List().tag(sync=True)  # [x1, x2, width] for each
    _own_points: Any = traitlets.List().tag(sync=True)
    _sampled_points: Any = traitlets.List().tag(sync=True)

    def __init__(
        self,
        X: Array | None = None,
        y: Array | None = None,
        *,
        validation: tuple[Array, Array] | None = None,
        k: int = 12,
        sigma: float | None = None,
        ridge: float = 0.001,
    ) -> None:
        given = X is not None or y is not None or validation is not None
        own, frame = points.to_points(X, y, validation) if given else ([], points.PLAIN)
        sampled = [] if given else points.spirals()
        if not isinstance(k, Integral) or not 1 <= k <= 100:
            raise ValueError(f"k must be a whole number from 1 to 100, not {k!r}.")
        width = 0.7 if sigma is None else _within("sigma", sigma, 0.05, 5, frame.unit)
        settings = {"data": "own" if given else "spirals", "k": int(k), "sigma": width, "bias": True}
        settings["ridge"] = _within("ridge", ridge, 0, 100)

        training = np.array([point[:2] for point in own or sampled if not point[3]])
        centers = kmeans(training, min(int(k), len(np.unique(training, axis=0)))).centers
        names = [str(label)[:20] for label in frame.labels]
        self._own_frame: points.Frame = frame
        super().__init__(
            _start=settings | {"own": {"points": own, "names": names, "unit": frame.unit}},
            _settings=settings,
            _kernels=[[*c, width] for c in centers.tolist()],
            _own_points=own,
            _sampled_points=sampled,
        )

    @property
    def X(self) -> Array:
        """The training points (N, 2)."""
        return points.from_points(self._points, self._frame, held=False)[0]

    @property
    def y(self) -> Array:
        """Their classes (N,)."""
        return points.from_points(self._points, self._frame, held=False)[1]

    @property
    def X_val(self) -> Array:
        """The validation points."""
        return points.from_points(self._points, self._frame, held=True)[0]

    @property
    def y_val(self) -> Array:
        """Their classes."""
        return points.from_points(self._points, self._frame, held=True)[1]

    @property
    def centers(self) -> Array:
        """The centres (K, 2)."""
        return self._frame.origin + self._frame.unit * np.reshape(self._kernels, (-1, 3))[:, :2]

    @property
    def sigma(self) -> Array:
        """Each kernel's width (K,). They differ once the network has learnt."""
        return self._frame.unit * np.reshape(self._kernels, (-1, 3))[:, 2]

    @property
    def _points(self) -> list[list[Any]]:
        return self._own_points if self._settings["data"] == "own" else self._sampled_points

    @property
    def _frame(self) -> points.Frame:
        return self._own_frame if self._settings["data"] == "own" else points.PLAIN

    def __repr__(self) -> str:
        return "<Playground: an RBF network in the plane>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The live widget, and a still that carries its start, from which the site makes it live again."""
        picture = ""
        if self._kernels:
            kernels, bias, ridge = np.array(self._kernels), self._settings["bias"], self._settings["ridge"]
            picture = still(self._points, kernels, bias, ridge)._repr_html_()
        start = json.loads(json.dumps(self._start), parse_float=lambda text: float(f"{float(text):.6g}"))
        attribute = html.escape(json.dumps(start, separators=(",", ":")))
        markup = f'<div data-playground="{attribute}">{_NOTICE}{picture}</div>'
        data, metadata = bundle_for(or_still(self, "playground", picture), self)
        return data | {"text/html": markup, "text/plain": repr(self)}, metadata


def _within(name: str, value: Any, low: float, high: float, unit: float = 1.0) -> float:
    if not isinstance(value, Real) or not low <= round(float(value) / unit, 9) <= high:
        raise ValueError(f"{name} must be a number from {low * unit:g} to {high * unit:g}, not {value!r}.")
    return min(max(float(value) / unit, low), high)
