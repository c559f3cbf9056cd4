"""The one mechanism behind every explorer: controls -> result -> picture and a line of numbers."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Self

import ipywidgets
from matplotlib.figure import Figure

from rbflab.explore._mechanism.controls import Slider, likely_moves, offered
from rbflab.explore._mechanism.figures import SHARP, WIDTH, Picture
from rbflab.explore._mechanism.frames import Frames
from rbflab.explore._mechanism.idle import idle
from rbflab.explore._mechanism.pad import Pad
from rbflab.explore._mechanism.painter import Painter
from rbflab.explore._mechanism.question import Prediction, Question
from rbflab.explore._mechanism.screen import Attendant, screen
from rbflab.explore._mechanism.scripted import bundle_for, or_still


class Explorer:
    """A picture that follows its controls. End a cell with one to display it.

    controls     widgets, by the name of compute's argument that each one sets
    compute      a pure function from the controls' values to a result. An idle kernel also calls it ahead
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
        self._frames = Frames(compute, partial(Painter, fig, draw, headline), caption, self._values())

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
        self._stage.layout.observe(lambda _: idle.add(self._draw_ahead), "display")  # it will be moved next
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
        return self._frames.get(self._values() | values, scale)

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _draw_ahead(self) -> Iterator[Any]:
        return self._frames.draw_ahead(self._values(), likely_moves(self.controls, self._in_hand))

    def _update(self, change: Any = None) -> None:
        if self._moving:
            return
        self._in_hand = change.owner if change else None
        idle.add(self._draw_ahead)
        is_dragged = getattr(self._in_hand, "continuous_update", False)
        if change and not is_dragged and self._values() not in self._frames:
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
        result = self._frames.result(values)
        picture = Picture.of(self._frames.painter.paint(result, SHARP), self.description)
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
