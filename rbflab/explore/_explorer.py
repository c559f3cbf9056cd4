"""The one mechanism behind every explorer: controls -> result -> picture and a line of numbers."""

import html
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import ipywidgets
from matplotlib.figure import Figure

from rbflab.explore._figures import WIDTH, _Picture, to_png

_LABEL = {"description_width": "initial"}


def slider(label: str, values: Iterable[Any], start: Any, slow: bool = False, fmt: str = "{:g}") -> Any:
    """A slider over the given values. A slow one, which refits, updates on release rather than on drag."""
    return ipywidgets.SelectionSlider(
        description=label,
        options=[(value if isinstance(value, str) else fmt.format(value), value) for value in values],
        value=start,
        continuous_update=not slow,
        style=_LABEL,
        layout={"width": "400px"},
    )


def choice(label: str, options: dict[str, Any], start: Any) -> Any:
    """A menu that maps words to values."""
    return ipywidgets.Dropdown(
        description=label, options=options, value=start, style=_LABEL, layout={"width": "400px"}
    )


def switch(label: str, start: bool) -> Any:
    return ipywidgets.Checkbox(description=label, value=start, indent=False, layout={"width": "400px"})


class Explorer:
    """A picture that follows its controls. End a cell with one to display it.

    controls     widgets, by the name of compute's argument that each one sets
    compute      a pure function from the controls' values to a result
    fig          everything that never moves: axes, limits, labels, legends (outside the axes)
    draw         adds a result to fig's axes with ordinary matplotlib calls
    caption      turns a result into a line of numbers
    description  what the picture shows, for readers who cannot see it

    fig is rendered once. Each frame paints only what draw added, on a copy of that background.
    """

    def __init__(
        self,
        controls: dict[str, Any],
        compute: Callable[..., Any],
        fig: Figure,
        draw: Callable[[Any], None],
        caption: Callable[[Any], str],
        description: str,
    ) -> None:
        self.controls = controls
        self._compute, self._draw, self._caption = compute, draw, caption
        self._fig, self._description = fig, description
        for ax in fig.axes:
            ax.set_autoscale_on(False)
        self._canvas: Any = fig.canvas
        self._canvas.draw()
        fig.set_layout_engine("none")
        self._background = self._canvas.copy_from_bbox(fig.bbox)
        self._frame = lru_cache(maxsize=64)(self._render)

        # Both keep their size whatever they hold, so the page never jumps.
        self._image = ipywidgets.Image(width=WIDTH, layout={"margin": "0"})
        self._status = ipywidgets.HTML(layout={"min_height": "42px", "max_width": f"{WIDTH}px"})
        panel = ipywidgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
        self._widget = ipywidgets.VBox([panel, self._status, self._image])
        self._widget.add_class("rbflab-explorer")
        self._update()
        for control in controls.values():
            control.observe(self._update, "value")

    @property
    def result(self) -> Any:
        """What compute gives for the controls as they stand."""
        return self._compute(**self._values())

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _update(self, change: Any = None) -> None:
        if change and not getattr(change.owner, "continuous_update", False):
            self._say("Working…")
        try:
            self._image.value, caption = self._frame(**self._values())
        except Exception as error:  # Jupyter shows nothing when a callback fails
            self._say(f"⚠ {type(error).__name__}: {error}", "color: var(--jp-error-color1)")
            raise
        self._say(caption)

    def _say(self, text: str, style: str = "") -> None:
        style = f"font-size: 15px; line-height: 19px; {style}"
        self._status.value = f'<div role="status" style="{style}">{html.escape(text)}</div>'

    def _render(self, **values: Any) -> tuple[bytes, str]:
        result = self._compute(**values)
        fixed = {artist for ax in self._fig.axes for artist in ax.get_children()}
        self._canvas.restore_region(self._background)
        try:
            self._draw(result)
        finally:
            added = [artist for ax in self._fig.axes for artist in ax.get_children() if artist not in fixed]
            for artist in sorted(added, key=lambda artist: artist.zorder):
                self._fig.draw_artist(artist)
                artist.remove()
            for ax in self._fig.axes:
                ax.containers.clear()  # bar() keeps its patches here too
        return to_png(self._fig, compress_level=1), self._caption(result)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """The live widget, and a still for wherever no kernel is running."""
        png, caption = self._frame(**self._values())
        names = ", ".join(control.description for control in self.controls.values())
        still = (
            f"<p><em>A still picture. Run the notebook to get the controls: {html.escape(names)}.</em></p>"
            f"<p>{html.escape(caption)}</p>{_Picture(png, self._description)._repr_html_()}"
        )
        return self._widget._repr_mimebundle_() | {"text/html": still, "text/plain": f"<Explorer: {names}>"}
