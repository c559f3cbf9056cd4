"""Paint an explorer's frames quickly. What never moves is rendered once, and each frame goes on a copy."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from PIL import Image

from rbflab.explore._mechanism.figures import INK, dots_of
from rbflab.explore._mechanism.style import PALETTE

HEADLINE_HEIGHT = 44  # pixels
_HEADLINE_SIZE = 24  # points


class Painter:
    """Turns results into pictures. The first result shows which titles `draw` sets, and so need room."""

    def __init__(
        self, fig: Figure, draw: Callable[[Any], None], headline: Callable[[Any], str] | None, first: Any
    ) -> None:
        self._fig, self._draw, self._headline, self._dpi = fig, draw, headline, fig.dpi
        self._axes: list[Any] = [each for ax in fig.axes for each in (ax, *ax.child_axes)]
        for ax in self._axes:
            ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # which ends autoscaling
        self._fixed = set(self._artists())
        self._words = {text: text.get_text() for ax in self._axes for text in _labels(ax)}
        self._views = [(ax.get_xlim(), ax.get_ylim()) for ax in self._axes]
        self._backgrounds: dict[int, tuple[RendererAgg, Any]] = {}

        with self._drawn(first):
            reworded = {text: text.get_text() for text in self._reworded()}
        self._titles = self._fixed & set(reworded)  # an axis paints its own label, so those are not here
        for text, words in reworded.items():
            text.set_text(words)
        fig.draw_without_rendering()
        fig.set_layout_engine("none")
        self._reset()

    def paint(self, result: Any, scale: int) -> Image.Image:
        """The picture of a result, with `scale` dots to a pixel."""
        *_, picture = self.painting(result, scale)
        return picture

    def painting(self, result: Any, scale: int) -> Iterator[Any]:
        """Yield wherever the work may pause or be dropped, and last of all yield the picture."""
        self._fig.dpi = scale * self._dpi
        try:
            renderer, background = self._background(scale)
            with self._drawn(result):
                views = [(ax.get_xlim(), ax.get_ylim()) for ax in self._axes]
                if views == self._views and self._reworded() <= self._titles:
                    renderer.restore_region(background)
                    for artist in self._artists():
                        if artist not in self._fixed or artist in self._titles:
                            yield
                            artist.draw(renderer)
                else:  # draw has changed the background itself
                    renderer.clear()
                    self._fig.draw(renderer)
            picture = dots_of(renderer)
            if self._headline:
                yield
                picture = self._with_headline(picture, self._headline(result), scale)
        finally:
            self._fig.dpi = self._dpi
        yield picture

    def _background(self, scale: int) -> tuple[RendererAgg, Any]:
        if scale not in self._backgrounds:
            width, height = (scale * round(inches * self._dpi) for inches in self._fig.get_size_inches())
            renderer = RendererAgg(width, height, self._fig.dpi)
            for title in self._titles:
                title.set_text("")
            self._fig.draw(renderer)
            self._reset()
            self._backgrounds[scale] = renderer, renderer.copy_from_bbox(self._fig.bbox.padded(1))
        return self._backgrounds[scale]

    def _with_headline(self, picture: Image.Image, words: str, scale: int) -> Image.Image:
        """Put the words above the picture, as large as will fit."""
        width = picture.width
        renderer = RendererAgg(width, scale * HEADLINE_HEIGHT, self._fig.dpi)
        renderer.clear()
        font = FontProperties(size=_HEADLINE_SIZE, weight="bold")
        text = Text(width / 2, 0.28 * renderer.height, words, color=INK, ha="center", fontproperties=font)
        text.set_figure(self._fig)
        if (excess := text.get_window_extent(renderer).width / (0.98 * width)) > 1:
            text.set_fontsize(_HEADLINE_SIZE / excess)
        text.draw(renderer)
        ink = Image.frombuffer("RGBA", (width, int(renderer.height)), renderer.buffer_rgba())
        both = Image.new("RGB", (width, ink.height + picture.height), "white")
        both.paste(ink, mask=ink)
        both.paste(picture, (0, ink.height))
        return both

    @contextmanager
    def _drawn(self, result: Any) -> Iterator[None]:
        """Have a result on the figure for the length of the block."""
        aspects = [ax.get_aspect() for ax in self._axes]
        try:
            try:
                self._draw(result)
            finally:
                for ax, aspect in zip(self._axes, aspects, strict=True):
                    ax.set_aspect(aspect)  # imshow changes it
            yield
        finally:
            self._reset()

    def _reset(self) -> None:
        for artist in set(self._artists()) - self._fixed:
            artist.remove()
        for text in self._reworded():
            text.set_text(self._words[text])
        for ax, (xlim, ylim) in zip(self._axes, self._views, strict=True):
            if (ax.get_xlim(), ax.get_ylim()) != (xlim, ylim):
                ax.set(xlim=xlim, ylim=ylim)
            ax.containers.clear()  # bar() keeps its patches here too
            # Or a line with no colour of its own would change colour each frame.
            ax.set_prop_cycle(color=list(PALETTE.values()))

    def _reworded(self) -> set[Text]:
        return {text for text, words in self._words.items() if text.get_text() != words}

    def _artists(self) -> list[Any]:
        """Everything on the axes and on the figure, in the order of painting."""
        parents = [*self._axes, self._fig]
        return [a for parent in parents for a in sorted(parent.get_children(), key=lambda a: a.zorder)]


def _labels(ax: Axes) -> list[Text]:
    """The texts that an axes owns, its titles among them, and the labels of its two axes."""
    return [*(a for a in ax.get_children() if isinstance(a, Text)), ax.xaxis.label, ax.yaxis.label]
