"""Lesson 8's drawing pad on the site: a small network is fitted here, and runs in the reader's browser."""

import base64
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from rbflab import RBFNetwork, StrokeFeatures
from rbflab._types import Array
from rbflab.data import load_mnist
from rbflab.explore._mechanism import pad
from rbflab_teach.publish.playground import LIVE, classic_script

_DIGITS, _KERNELS = 6000, 300


def is_shown_by(output: Any) -> bool:
    return output.get("data", {}).get("text/plain", "") == f"<Explorer: {pad.Pad.description}>"


def embed(site: Path, root: str = "") -> str:
    """Return the pad's HTML, for a page from which root leads to the site. The first call exports it."""
    if not (site / "pad" / "network.js").exists():
        export(site / "pad")
    return (
        f'<link rel="stylesheet" href="{root}pad/pad.css">'
        '<div class="rbf-pad" data-prevent-swipe><noscript>The drawing pad needs JavaScript.</noscript></div>'
        f'<script defer src="{root}pad/network.js"></script><script defer src="{root}pad/pad.js"></script>'
    )


def export(folder: Path) -> RBFNetwork:
    """Fit the network on stroke features, and write it and the pad's other files in the folder."""
    digits = load_mnist(_DIGITS, n_test=0, random_state=0)
    F = StrokeFeatures().transform(digits.X_train)
    network = RBFNetwork(_KERNELS, standardize=False, n_components=50, ridge=1e-5).fit(F, digits.y_train)
    layer = network.layer_
    c = layer.kernels_.centers
    portraits = digits.X_train[pairwise_distances_argmin(c, layer.project(F))]  # a centre is not a picture
    arrays = {
        "mean": layer.mean_,
        "P": np.transpose(np.asarray(layer.projection_)),
        "c": c,
        "sigma": layer.sigma_,
    }
    arrays |= {"W": network.W_.T, "w0": network.w0_}
    packed = {name: _text(array, "<f4") for name, array in arrays.items()}
    packed["portraits"] = _text(np.round(255 * portraits), "u1")

    folder.mkdir(parents=True, exist_ok=True)
    parts = [(LIVE / name).read_text(encoding="utf-8") for name in ("reader.js", "pad.js")]
    (folder / "pad.js").write_text(classic_script(pad.SCRIPT, *parts), encoding="utf-8")
    shutil.copyfile(LIVE / "pad.css", folder / "pad.css")
    # A script, since a page in a plain folder may not fetch data.
    (folder / "network.js").write_text(f"window.rbfPadNetwork = {json.dumps(packed)};\n", encoding="utf-8")
    return network


def _text(array: Any, dtype: str) -> str:
    numbers: Array = np.asarray(array, dtype=dtype)
    return base64.b64encode(numbers.tobytes()).decode()
