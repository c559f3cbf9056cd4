"""Widgets that run a script of ours. A kernel cannot tell whether the Jupyter in front of it can run them.

That takes anywidget where the server runs, which may be another environment. So the page decides, by CSS.
"""

from pathlib import Path
from typing import Any

import anywidget
import ipywidgets

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_REMEDY = (
    "it needs anywidget, which this Jupyter lacks. Ask whoever runs the server to run "
    "<code>pip install anywidget</code> in the server's own environment, and then reload this page. "
    "Or use the course's site, or <code>rbflab lab</code> on your own computer."
)


def or_still(widget: anywidget.AnyWidget, name: str, still: str = "") -> ipywidgets.VBox:
    """The widget or, in a Jupyter that cannot run it, the remedy and a still in HTML."""
    instead = ipywidgets.HTML(f"<style>{_STYLE}</style><p>The {name} cannot start: {_REMEDY}</p>{still}")
    instead.add_class("rbflab-instead")
    box = ipywidgets.VBox([widget, instead])
    box.add_class("rbflab-scripted")
    return box


def bundle_for(box: Any, widget: anywidget.AnyWidget) -> tuple[dict[str, Any], dict[str, Any]]:
    """The data and metadata that display a box with this widget somewhere in it.

    anywidget's own bundle suits ipywidgets 7 as well as 8, and has the metadata that Colab needs.
    """
    bundle: Any = anywidget.AnyWidget._repr_mimebundle_(widget)
    data, metadata = bundle
    return {WIDGET_VIEW: data[WIDGET_VIEW] | {"model_id": box.model_id}}, metadata
