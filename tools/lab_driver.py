"""Drive real JupyterLab in Chromium. The browser tests, the benchmark and the animation all use this."""

import ast
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import psutil
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
NO_CHROMIUM = "There is no Chromium on the PATH. Install it, for example with `apt install chromium`."
CONTROLS = ".noUi-handle, select, input[type=checkbox]"  # what takes the keyboard's focus
PATIENCE = 90  # seconds that one step may take, on however slow a machine. Run All gets five times as long.

_OPTIONS = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.expose_app_in_browser=True",
    "--LanguageServerManager.autodetect=False",  # the search is slow
    # These three keep JupyterLab off the network.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


class Notebook:
    """A notebook open in a browser tab."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.script_errors: list[str] = []
        page.on("pageerror", lambda error: self.script_errors.append(error.stack or error.message))
        page.on("console", lambda line: line.type == "error" and self.script_errors.append(line.text))

    def js(self, expression: str, seconds: float = PATIENCE) -> Any:
        """Await a JavaScript expression, in which `app`, the notebook's `panel` and `kernel` are defined."""
        return self.page.evaluate(f"""() => {{
            const app = window.jupyterapp, panel = app.shell.currentWidget;
            const kernel = panel.sessionContext.session?.kernel;
            const late = new Promise((_, fail) => setTimeout(fail, {1000 * seconds}, "JupyterLab timed out"));
            return Promise.race([(async () => ({expression}))(), late]);
        }}""")

    def python(self, expression: str) -> Any:
        """Evaluate an expression that gives a literal in the kernel, once it has done all it was asked to."""
        request = json.dumps({"code": "", "silent": True, "user_expressions": {"it": f"repr({expression})"}})
        reply = self.js(f"(await kernel.requestExecute({request}).done).content.user_expressions.it")
        if reply["status"] != "ok":
            raise RuntimeError(f"{expression} raised {reply['ename']}: {reply['evalue']}")
        return ast.literal_eval(ast.literal_eval(reply["data"]["text/plain"]))

    def command(self, name: str, **arguments: Any) -> None:
        """Carry out one of JupyterLab's commands, such as "docmanager:save", and wait for it to end."""
        self.js(f"void await app.commands.execute('{name}', {json.dumps(arguments)})", 5 * PATIENCE)

    def run_all(self) -> None:
        self.command("notebook:run-all-cells")

    def run(self, cell: int) -> None:
        self.js(f"panel.content.activeCellIndex = {cell}")
        self.command("notebook:run-cell")

    def click_title(self) -> None:
        """Go back to the top. After a dialog, JupyterLab returns to the cell that was last clicked."""
        self.js("panel.content.scrollToItem(0)")
        self.page.locator(".jp-Notebook h1").click()

    def make_live(self) -> None:
        """Press the toolbar's button, agree to the restart, and wait until every cell has run."""
        last = "jupyterapp.shell.currentWidget.content.widgets.findLast(cell => cell.outputArea).model"
        self.js(f"{last}.executionCount = null")
        running = self.js("Boolean(kernel)")
        self.page.get_by_role("toolbar").get_by_text("Make live").click()
        if running:
            self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.page.wait_for_function(f"{last}.executionCount", timeout=5000 * PATIENCE)

    def cells(self) -> list[dict[str, Any]]:
        """The cells as they would be saved now, less their HTML, whose pictures are slow to fetch."""
        light = "(key, value) => key === 'text/html' ? undefined : value"
        return json.loads(self.js(f"JSON.stringify(panel.model.toJSON().cells, {light})"))

    def errors(self) -> list[dict[str, Any]]:
        outputs = [output for cell in self.cells() for output in cell.get("outputs", [])]
        return [out for out in outputs if out["output_type"] == "error" or out.get("name") == "stderr"]

    def explorer_cells(self) -> list[int]:
        """The positions of the cells that show an explorer, live or still."""
        return [
            i
            for i, cell in enumerate(self.cells())
            for output in cell.get("outputs", [])
            if "".join(output.get("data", {}).get("text/plain", "")).startswith("<Explorer")
        ]

    def output(self, cell: int) -> Locator:
        """Scroll to a cell's output, since JupyterLab draws only what is on screen, and return it."""
        self.js(f"panel.content.scrollToItem({cell})")
        self.js(f"panel.content.widgets[{cell}].node.dataset.position = {cell}")
        output = self.page.locator(f".jp-Cell[data-position='{cell}'] .jp-Cell-outputArea")
        output.scroll_into_view_if_needed()
        return output

    def explorer(self, cell: int, press: str | None = "Skip") -> Locator:
        """Return a cell's live explorer, on screen and loaded. If it is asking, press that button first."""
        explorer = self.output(cell).locator(".rbflab-explorer")
        picture = explorer.locator(".rbflab-picture")
        expect(picture).to_have_attribute("alt", re.compile("."))  # so its script has started
        expect(picture).not_to_have_js_property("naturalWidth", 0)
        if press and explorer.locator(".rbflab-options").is_visible():
            explorer.get_by_role("button", name=re.compile(f"^{re.escape(press)}")).click()
            expect(picture).to_be_visible()
        explorer.evaluate("node => node.scrollIntoView()")
        return explorer


@contextmanager
def new_picture(explorer: Locator) -> Iterator[None]:
    """Wait until what the block does has put a different picture on the screen."""
    picture = explorer.locator("img")
    before = picture.get_attribute("src") or ""
    yield
    expect(picture).not_to_have_attribute("src", before)  # the kernel sends a picture only if it differs
    expect(picture).to_have_js_property("complete", True)


class Finger:
    """A finger on a touch screen. Its moves are stamped 8 ms apart, so they are as quick on every machine."""

    def __init__(self, page: Page) -> None:
        self.screen = page.context.new_cdp_session(page)

    def flick(self, first: dict[str, float], *rest: dict[str, float]) -> None:
        """Touch the first point, move through the rest, and lift. With one point, this is a tap."""
        events = [("touchStart", [first]), *(("touchMove", [point]) for point in rest), ("touchEnd", [])]
        start = time.time() - 0.008 * len(events)
        for i, (kind, points) in enumerate(events):
            event = {"type": kind, "touchPoints": points, "timestamp": start + 0.008 * i}
            self.screen.send("Input.dispatchTouchEvent", event)

    def tap(self, target: Locator) -> None:
        box = target.bounding_box()
        assert box is not None, f"{target} is not on the page"
        self.flick({"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2})


@dataclass
class Server:
    """A running `rbflab lab`, and the folder that it serves."""

    folder: Path
    details: dict[str, Any]

    def write(self, name: str, sources: list[Any]) -> None:
        """Make a notebook of cells. A string is a code cell."""
        cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in sources]
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), self.folder / name)

    def address(self, name: str) -> str:
        """Where a notebook opens in a workspace of its own."""
        workspace = f"{self.details['url']}lab/workspaces/w{time.monotonic_ns()}"
        return f"{workspace}/tree/{name}?token={self.details['token']}"


@dataclass
class Lab(Server):
    """A server and a browser."""

    browser: Browser
    _idle: dict[str, Notebook] = field(default_factory=dict)  # by device: JupyterLab takes seconds to load

    @contextmanager
    def open(self, name: str, **device: Any) -> Iterator[Notebook]:
        """Open a notebook with a new kernel, which is shut down afterwards.

        The window is 1280 x 720. device holds Playwright's options, such as has_touch.
        """
        if notebook := self._idle.pop(str(device), None):
            notebook.script_errors.clear()
            notebook.page.evaluate(
                "path => void jupyterapp.commands.execute('docmanager:open', {path})", name
            )
        else:
            notebook = Notebook(self.browser.new_page(viewport={"width": 1280, "height": 720}, **device))
            notebook.page.set_default_timeout(1000 * PATIENCE)
            notebook.page.goto(self.address(name))
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        notebook.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
        notebook.js("void await Promise.all([app.restored, panel.revealed, kernel.info])")
        expect(notebook.page.locator("#jupyterlab-splash")).to_have_count(0)
        try:
            yield notebook
        finally:
            notebook.js("kernel && panel.sessionContext.shutdown()")
        notebook.js("panel.dispose()")
        expect(notebook.page.locator(".jp-NotebookPanel")).to_have_count(0)
        self._idle[str(device)] = notebook


@contextmanager
def jupyterlab() -> Iterator[Lab]:
    """Serve the lessons to Chromium."""
    with serve() as server, browse(server) as lab:
        yield lab


@contextmanager
def browse(server: Server) -> Iterator[Lab]:
    if CHROMIUM is None:
        raise FileNotFoundError(NO_CHROMIUM)
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as tool, tool.chromium.launch(executable_path=CHROMIUM) as browser:
        yield Lab(**vars(server), browser=browser)


@contextmanager
def serve(*jupyter: str) -> Iterator[Server]:
    """Serve a temporary copy of the lessons, with none of the user's settings.

    Given the command of another Jupyter, serve an empty folder with that instead.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        root = Path(name)
        places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
        # Whether a progress bar appears depends on the machine's speed.
        environment = os.environ | {place: str(root / place) for place in places} | {"TQDM_DISABLE": "1"}
        (root / "lessons").mkdir()
        command = [*(jupyter or [sys.executable, "-m", "rbflab", "lab"]), str(root / "lessons"), *_OPTIONS]
        # The .html is written after the .json.
        with running(command, root, "JUPYTER_RUNTIME_DIR/jpserver-*.html", environment):
            details = json.loads(next(root.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")).read_bytes())
            _wait_for_port(details["port"])
            yield Server(root / "lessons", details)


def _wait_for_port(port: int) -> None:
    """Jupyter writes its files a moment before it listens."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


@contextmanager
def running(command: list[str], folder: Path, sign: str, environment: dict[str, str]) -> Iterator[None]:
    """Run a program for the length of the block, which starts once the file `sign` is in the folder."""
    log, deadline = folder / "program.log", time.monotonic() + PATIENCE
    with log.open("wb") as file:
        program = psutil.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        while not any(path.stat().st_size for path in folder.glob(sign)):
            if program.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command} did not start:\n{log.read_text('utf-8', 'replace')}")
            time.sleep(0.05)
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*program.children(recursive=True), program]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        program.wait(PATIENCE)
