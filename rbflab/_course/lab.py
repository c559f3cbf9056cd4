"""Open JupyterLab on the notebooks."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rbflab._course import handout
from rbflab._course.checkout import find_checkout
from rbflab._course.outline import read_outline

DEFAULT_FOLDER = "~/rbflab-lessons"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
KERNEL_DEFAULTS = {
    "OPENBLAS_THREAD_TIMEOUT": "18",  # idle threads sleep after 2^18 cycles, and leave the cores free
    "MALLOC_ARENA_MAX": "1",  # on Linux, each thread would keep tens of megabytes of its own
}


def prepare(folder: Path | None) -> Path:
    """Return the folder to work in, having brought its notebooks up to date as far as they can be written."""
    if folder is None:
        if (root := find_checkout()) and (root / "notebooks").is_dir():
            return root / "notebooks"
        folder = Path(DEFAULT_FOLDER).expanduser()
    outline = read_outline()
    print(handout.hand_out(outline.notebooks, folder, outline), flush=True)
    if not any(folder.glob("*.ipynb")):
        raise OSError(f"Cannot copy the notebooks to {folder}. Name a folder you can write to.")
    return folder.resolve()


def join_values(words: list[str]) -> list[str]:
    """Write JupyterLab's `--port 8890` as `--port=8890`, so that 8890 is not taken for the folder."""
    from jupyter_server.serverapp import aliases
    from jupyterlab.labapp import LabApp

    takes_value = {f"--{name}" for name in (*aliases, *LabApp.aliases)}
    joined: list[str] = []
    for word in words:
        last = joined[-1] if joined else ""
        if last in takes_value or (last.startswith("--") and "." in last and "=" not in last):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def launch(folder: Path, options: list[str], hub: bool = False) -> None:
    """Serve the folder until the server is stopped. The options are JupyterLab's, and override ours."""
    start = f"/lab/tree/{read_outline().lessons[0]}.ipynb"
    defaults = {
        "--ServerApp.root_dir": folder,
        "--ServerApp.allow_root": True,
        "--ServerApp.kernel_websocket_connection_class": "rbflab._course.connection.PromptConnection",
        "--LabApp.default_url": start,
        "--ContentsManager.pre_save_hook": f"{__name__}.before_save",
    }
    given = {option.partition("=")[0] for option in options}
    argv = [f"{name}={value}" for name, value in defaults.items() if name not in given] + options

    # Put this environment's kernel ahead of any other that the user has installed under the name python3.
    _search_first("JUPYTER_PATH", Path(sys.prefix, "share", "jupyter"))
    # labconfig/ turns the news prompt off, and labels a button "Make live". A user's own settings win.
    _search_first("JUPYTER_CONFIG_PATH", Path(__file__).parent)
    # labextensions/ makes Run All work after the kernel has been shut down.
    _search_first("JUPYTER_PATH", Path(__file__).parent)

    for name, value in KERNEL_DEFAULTS.items():
        os.environ.setdefault(name, value)

    if hub:
        if find_spec("jupyterhub") is None or "JUPYTERHUB_SERVICE_URL" not in os.environ:
            raise ValueError("--hub is for a JupyterHub installed beside the course to run. Leave it out.")
        os.environ.setdefault("JUPYTERHUB_DEFAULT_URL", start)
        from jupyterhub.singleuser import main
    else:
        from jupyterlab.labapp import main
    sys.argv[1:] = argv
    main()


def _search_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Jupyter's pre-save hook."""
    if model.get("type") == "notebook" and model.get("content"):
        strip_widgets(model["content"])


def strip_widgets(notebook: dict[str, Any]) -> None:
    """Make a notebook reopen on its still pictures, by deleting its references to live widgets in place.

    A widget dies with its kernel, and JupyterLab would show "model not found" in preference to the picture.
    """
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            if "text/html" in output.get("data", {}):
                output["data"].pop(WIDGET_VIEW, None)
