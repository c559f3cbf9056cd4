"""The one mechanism behind every explorer: controls -> result -> picture and a line of numbers."""

import html
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, cast

import anywidget
import ipywidgets
import traitlets
from matplotlib.figure import Figure

from rbflab.explore._figures import WIDTH, _Picture, to_png

_LABEL = {"description_width": "initial"}
_BOX = {"width": "390px", "margin": "2px 20px 2px 0"}

# Nothing changes size with what it holds, so the page never jumps. "Working…" covers the caption, but only
# after a moment, so that a quick answer does not blink.
_STYLE = """<style>
.rbflab-explorer .noUi-handle:focus-visible { outline: 2px solid var(--jp-brand-color1); }
.rbflab-caption { position: relative; min-height: 38px; font-size: 15px; line-height: 19px; }
.rbflab-caption mark { color: inherit; background: var(--jp-rendermime-error-background, #fdd); }
.rbflab-caption b { position: absolute; inset: 0; background: var(--jp-layout-color0, white); }
.rbflab-caption b { animation: rbflab-wait 0.15s; }
@keyframes rbflab-wait { from, to { visibility: hidden; } }
</style>"""


class _Menu(ipywidgets.Dropdown):
    """A Dropdown in which None can be an option. The plain one takes None to mean that nothing is chosen."""

    @traitlets.observe("value")
    def _propagate_value(self, change: Any) -> None:
        self.index = self._options_values.index(change.new)


class _MenuKeys(anywidget.AnyWidget):
    """Let a focused menu have the arrow keys, with which JupyterLab would otherwise move to another cell."""

    _esm = """export default { render() {
        const claim = ({ target }) => {
            if (target.matches(".rbflab-explorer select")) target.dataset.lmSuppressShortcuts = "";
        };
        document.addEventListener("focusin", claim);
        return () => document.removeEventListener("focusin", claim);
    } }"""


class _Image(ipywidgets.Image):
    """An Image that can have a tooltip, which a screen reader speaks. The plain one breaks if given one."""

    description = traitlets.Unicode().tag(sync=True)  # the browser's side reads this before setting a tooltip


def slider(label: str, values: Iterable[Any], start: Any, slow: bool = False, fmt: str = "{:g}") -> Any:
    """A slider over the given values. A slow one, which refits, updates on release rather than on drag."""
    return ipywidgets.SelectionSlider(
        description=label,
        options=[(value if isinstance(value, str) else fmt.format(value), value) for value in values],
        value=start,
        continuous_update=not slow,
        style=_LABEL,
        layout=_BOX,
    )


def choice(label: str, options: dict[str, Any], start: Any) -> Any:
    """A menu that maps words to values."""
    index = list(options.values()).index(start)
    return _Menu(description=label, options=options, index=index, style=_LABEL, layout=_BOX)


def switch(label: str, start: bool) -> Any:
    """A box to tick."""
    return ipywidgets.Checkbox(description=label, value=start, indent=False, layout=_BOX)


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
        self._canvas = cast(Any, fig.canvas)
        self._canvas.draw()
        fig.set_layout_engine("none")
        self._background = self._canvas.copy_from_bbox(fig.bbox)
        self._frame = lru_cache(maxsize=64)(self._render)

        self._image = _Image(tooltip=description, width=WIDTH, layout={"margin": "0"})
        self._status = ipywidgets.HTML(layout={"max_width": f"{WIDTH}px"})
        panel = ipywidgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
        helpers = [ipywidgets.HTML(_STYLE), *(_MenuKeys() for c in controls.values() if isinstance(c, _Menu))]
        hidden = ipywidgets.Box(helpers, layout={"display": "none"})
        self._widget = ipywidgets.VBox([panel, self._status, self._image, hidden])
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
            self._say(f"{self._said}<b>Working…</b>")
        try:
            self._image.value, caption = self._frame(**self._values())
        except BaseException as error:  # Jupyter shows nothing when a callback fails or is interrupted
            self._say(f"<mark>⚠ {type(error).__name__}: {html.escape(str(error))}</mark>")
            raise
        self._say(html.escape(caption))

    def _say(self, markup: str) -> None:
        self._said: str = markup
        self._status.value = f'<div class="rbflab-caption" role="status">{markup}</div>'

    def _render(self, **values: Any) -> tuple[bytes, str]:
        result = self._compute(**values)
        fixed = set(self._artists())
        self._canvas.restore_region(self._background)
        try:
            self._draw(result)
            for artist in self._artists():
                if artist not in fixed:
                    self._fig.draw_artist(artist)
        finally:
            for artist in set(self._artists()) - fixed:
                artist.remove()
            for ax in self._fig.axes:
                ax.containers.clear()  # bar() keeps its patches here too
                ax.set_prop_cycle(None)  # or a line with no colour of its own would change colour each frame
        return to_png(self._fig, compress_level=1), self._caption(result)

    def _artists(self) -> list[Any]:
        """Everything on the axes, in the order of painting."""
        return [a for ax in self._fig.axes for a in sorted(ax.get_children(), key=lambda a: a.zorder)]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """The live widget, and a still for wherever no kernel is running."""
        png, caption = self._frame(**self._values())
        names = ", ".join(control.description for control in self.controls.values())
        still = (
            f"<p><em>A still picture. Run the notebook to get the controls: {html.escape(names)}.</em></p>"
            f"<p>{html.escape(caption)}</p>{_Picture(png, self._description)._repr_html_()}"
        )
        return self._widget._repr_mimebundle_() | {"text/html": still, "text/plain": f"<Explorer: {names}>"}
