"""An explorer's controls: sliders, menus and boxes to tick."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

import ipywidgets
import numpy as np
import traitlets

_LABEL = {"description_width": "initial"}
_BOX = {"width": "calc(50% - 16px)", "min_width": "330px", "margin": "2px 16px 2px 0"}  # two to a row


class _Menu(ipywidgets.Dropdown):
    """A Dropdown in which None can be an option. The plain one takes None to mean that nothing is chosen."""

    @traitlets.observe("value")
    def _propagate_value(self, change: Any) -> None:
        self.index = self._options_values.index(change.new)


class Slider(ipywidgets.SelectionSlider):
    """A SelectionSlider that takes a typed number, and the inexact positions that Colab sends."""

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.add_class("rbflab-slider")

    def set_state(self, sync_data: dict[str, Any]) -> None:
        inexact = isinstance(sync_data.get("index"), float)  # such as 4.000000000000001
        super().set_state(sync_data | {"index": round(sync_data["index"])} if inexact else sync_data)
        if inexact:
            self.send_state("index")  # or the number beside the slider stays blank

    def enter(self, text: str) -> None:
        """Go to the value that has this label, or else to the one nearest to this number."""
        labels = list(self._options_labels)
        if text in labels:
            self.index = labels.index(text)
            return
        shown = np.array([_number(label) for label in labels])
        distances = abs(shown - _number(text))
        if np.isfinite(distances).any():
            self.index = int(np.nanargmin(distances))


def _number(text: str) -> float:
    """The number in a label such as "1,000", "0.3 mm" or "1e-06", or NaN. "0,3" has a decimal comma."""
    plain = re.sub(r"(?<!^0),(?=\d{3}\b)", "", text).replace(",", ".").replace("−", "-")
    found = re.search(r"-?\d*\.?\d+(e[-+]?\d+)?", plain)
    return float(found[0]) if found else np.nan


def slider(label: str, values: Iterable[Any], start: Any, slow: bool = False, fmt: str = "{:g}") -> Any:
    """A slider over the values, from the one nearest to start. A slow one updates on release, not on drag."""
    values = list(values)
    return Slider(
        description=label,
        options=[(value if isinstance(value, str) else fmt.format(value), value) for value in values],
        value=nearest(label, values, start),
        continuous_update=not slow,
        style=_LABEL,
        layout=_BOX,
    )


def nearest(label: str, values: list[Any], start: Any) -> Any:
    if start in values:
        return values[values.index(start)]
    numbers: list[Any] = [value for value in values if isinstance(value, Real)]
    if numbers and isinstance(start, Real):
        slack = 1e-6 * (max(numbers) - min(numbers))  # the ends, too, may be off by round-off
        if min(numbers) - slack <= start <= max(numbers) + slack:
            return min(numbers, key=lambda value: abs(value - start))
    raise ValueError(f"The control {label!r} cannot start at {start!r}. Give a start within its values.")


def offered(control: Any, value: Any) -> Any:
    """The control's own value for this one, which may be off by round-off."""
    values = getattr(control, "_options_values", None)
    return value if values is None else nearest(control.description, list(values), value)


def likely_moves(controls: dict[str, Any], in_hand: Any) -> list[tuple[str, Any]]:
    """Where the controls may go next, as (name, value), from the most likely.

    The control in hand may go anywhere, and each other one a step. With none in hand, all may go anywhere.
    """
    moves = []
    for name, control in controls.items():
        values = getattr(control, "_options_values", (False, True) if isinstance(control.value, bool) else ())
        for i, value in enumerate(values):
            steps = 1 if isinstance(control, _Menu) else abs(i - values.index(control.value))
            if steps == 1 or in_hand in (control, None):
                moves.append(((control is not in_hand, steps), (name, value)))
    return [move for _, move in sorted(moves, key=lambda pair: pair[0])]


def choice(label: str, options: dict[str, Any], start: Any) -> Any:
    """A menu that maps words to values."""
    index = list(options.values()).index(start)
    return _Menu(description=label, options=options, index=index, style=_LABEL, layout=_BOX)


def switch(label: str, start: bool) -> Any:
    """A box to tick."""
    return ipywidgets.Checkbox(description=label, value=start, indent=False, layout=_BOX)
