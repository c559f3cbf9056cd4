"""What shows an explorer's picture. It is a plain widget, so it works even where our script cannot run."""

from collections.abc import Callable
from pathlib import Path

import anywidget
import ipywidgets
import traitlets

from rbflab.explore._mechanism.figures import WIDTH

_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")


class Attendant(anywidget.AnyWidget):
    """A script that looks after the explorer around it, and draws nothing.

    on_rest   is called when a picture has stayed a while on a screen that has finer dots
    on_entry  is called with a slider's position among the sliders, and the text entered beside it
    """

    # Given as text: anywidget would watch a Path for edits, on a thread of its own.
    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    width = traitlets.Int(WIDTH).tag(sync=True)
    description = traitlets.Unicode().tag(sync=True)

    def __init__(
        self, description: str, on_rest: Callable[[], None], on_entry: Callable[[int, str], None]
    ) -> None:
        super().__init__(description=description)
        self.on_msg(lambda _, sent, __: on_rest() if sent == "rest" else on_entry(*sent))


class _Image(ipywidgets.Image):
    description = traitlets.Unicode().tag(sync=True)  # without one, the browser's half fails on a tooltip


def screen(attendant: Attendant) -> tuple[ipywidgets.Image, ipywidgets.Box]:
    """Return the picture, and a hidden box for the style and the attendant, which may thus fail unseen."""
    picture = _Image(width=WIDTH)
    picture.tooltip = attendant.description  # an Image has no alt text until the attendant gives it one
    picture.add_class("rbflab-picture")
    style = ipywidgets.HTML(f"<style>{_STYLE}</style>")
    return picture, ipywidgets.Box([style, attendant], layout={"display": "none"})
