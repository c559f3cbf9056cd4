"""The one mechanism behind every explorer: controls -> result -> picture and a line of numbers."""

import html
import io
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any, Self

import ipywidgets
from matplotlib.figure import Figure

from rbflab.explore._mechanism.controls import Slider, offered
from rbflab.explore._mechanism.figures import SHARP, WIDTH, Picture, to_png
from rbflab.explore._mechanism.pad import Pad
from rbflab.explore._mechanism.painter import Painter
from rbflab.explore._mechanism.question import Prediction, Question
from rbflab.explore._mechanism.screen import Attendant, screen
from rbflab.explore._mechanism.scripted import bundle_for, or_still


class Explorer:
    """A picture that follows its controls. End a cell with one to display it.

    controls     widgets, by the name of compute's argument that each one sets
    compute      a pure function from the controls' values to a result
    fig          everything that never moves: axes, limits, labels, legends (outside the axes)
    draw         adds a result to fig's axes with ordinary matplotlib calls
    caption      turns a result into a line of numbers
    description  what the picture shows, for readers who cannot see it
    headline     turns a result into the few words that matter most, which are drawn large above fig
    coarse       fewer values for some controls, by name, for a site that holds every frame
    """

    def __init__(
        self,
        controls: dict[str, Any],
        compute: Callable[..., Any],
        fig: Figure,
        draw: Callable[[Any], None],
        caption: Callable[[Any], str],
        description: str,
        headline: Callable[[Any], str] | None = None,
        coarse: Mapping[str, Iterable[Any]] | None = None,
    ) -> None:
        self.controls, self.description = controls, description
        self.coarse = {name: list(values) for name, values in (coarse or {}).items()}
        self.question: Question | None = None
        self._telling, self._moving = self._values(), False
        if unknown := sorted(set(self.coarse) - set(controls)):
            raise ValueError(f"coarse names {unknown}, but the controls are {list(controls)}.")
        self._compute, self._caption, self._headline = compute, caption, headline
        self._result = lru_cache(maxsize=1)(self._compute_quietly)
        self._frame = lru_cache(maxsize=64)(self._render)
        self._painter = Painter(fig, draw, headline, self._result(**self._values()))

        self._attendant = Attendant(description, on_rest=self._sharpen, on_entry=self._enter)
        self._image, hidden = screen(self._attendant)
        self._status = ipywidgets.HTML()
        shown = [or_still(c, "drawing pad") if isinstance(c, Pad) else c for c in controls.values()]
        panel = ipywidgets.HBox(shown, layout={"flex_flow": "row wrap"})
        self._stage = ipywidgets.VBox([panel, self._status, self._image, hidden])
        self._widget = ipywidgets.VBox([self._stage], layout={"max_width": f"{WIDTH}px"})
        self._widget.add_class("rbflab-explorer")
        self._update()
        for control in controls.values():
            control.observe(self._update, "value")

    def ask(self, question: Question) -> Self:
        """Keep the picture and the controls hidden until the student has answered or skipped a question."""
        if unknown := sorted(set(question.setting) - set(self.controls)):
            raise ValueError(
                f"The question's setting names {unknown}, but the controls are {list(self.controls)}."
            )
        self.question = question
        self._telling = self._values() | {
            name: offered(self.controls[name], value) for name, value in question.setting.items()
        }
        self._prediction = Prediction(question, self._stage, self._tell)
        self._widget.children = self._prediction.widgets
        return self

    def _tell(self) -> None:
        """Go to the setting that the answer describes, and draw none of those on the way."""
        self._moving = True
        try:
            for name, value in self._telling.items():
                self.controls[name].value = value
        finally:
            self._moving = False
        self._update()

    @property
    def result(self) -> Any:
        """What compute gives for the controls as they stand."""
        return self._compute(**self._values())

    def frame(self, scale: int = 1, /, **values: Any) -> tuple[bytes, str]:
        """Return a PNG, with `scale` dots to a pixel, and its caption. Other controls are as set."""
        values = self._values() | values
        return self._frame(**values) if scale == 1 else self._render(scale, **values)

    def _drawn_ahead(self, name: str) -> Self:
        """Draw every value of one slider now, so that no step of it has to wait."""
        for _, value in self.controls[name].options:
            self.frame(**{name: value})
        return self

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _compute_quietly(self, **values: Any) -> Any:
        with redirect_stdout(io.StringIO()):  # or a refit's progress bar lands in JupyterLab's log console
            return self._compute(**values)

    def _render(self, scale: int = 1, /, **values: Any) -> tuple[bytes, str]:
        result = self._result(**values)
        return to_png(self._painter.paint(result, scale), compress_level=1), self._caption(result)

    def _update(self, change: Any = None) -> None:
        if self._moving:
            return
        if change and not getattr(change.owner, "continuous_update", False):
            self._say(f"{self._said}<b>Working…</b>")
        self._failed = True
        try:
            self._image.value, caption = self.frame()
        except BaseException as error:  # Jupyter shows nothing when a callback fails or is interrupted
            self._say(f"<mark>⚠ {type(error).__name__}: {html.escape(str(error))}</mark>")
            raise
        self._failed = False
        self._say(html.escape(caption))

    def _sharpen(self) -> None:
        if not self._failed:
            self._image.value, _ = self.frame(SHARP)

    def _enter(self, position: int, text: str) -> None:
        [control for control in self.controls.values() if isinstance(control, Slider)][position].enter(text)

    def _say(self, markup: str) -> None:
        self._said: str = markup
        self._status.value = f'<div class="rbflab-caption" role="status">{markup}</div>'

    def _still(self, values: dict[str, Any]) -> str:
        result = self._result(**values)
        picture = Picture.of(self._painter.paint(result, SHARP), self.description)
        return f"<p>{html.escape(self._caption(result))}</p>{picture._repr_html_()}"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The live widget, and a still for wherever no kernel is running."""
        names = ", ".join(control.description for control in self.controls.values())
        action = ("choose an answer and " if self.question else "") + f"get the controls: {names}"
        notice = f"<p><em>A still picture. Run the notebook to {html.escape(action)}.</em></p>"
        still = self._still(self._values())
        if self.question:
            moved = self.question.setting and self._telling != self._values()
            still = self.question._around(notice, still, self._still(self._telling) if moved else "")
        else:
            still = notice + still
        data, metadata = bundle_for(self._widget, self._attendant)
        return data | {"text/html": still, "text/plain": f"<Explorer: {names}>"}, metadata
