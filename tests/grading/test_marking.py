"""What the marker sees in the formgrader: all that may be an answer, and nothing that runs."""

import base64
import io
import json
import os
import sys

import pytest
from nbformat import v4
from PIL import Image

from . import tiny
from .tiny import QUESTION, grade, grades, solved, written, zipped

# isort: split
import nbgrader.server_extensions.formgrader as formgrader
from nbconvert import HTMLExporter

RUN = "window.ran=1"
ACTIVE = f"""\
Since $x^2 < 1$, it **shrinks**.

<script>{RUN}</script>

<img src=x onerror="{RUN}"> <svg onload="{RUN}"></svg> [link](javascript:{RUN})

$$</div><script>{RUN}</script>$$

```mermaid
<script>{RUN}</script>
```

<img src="attachment:image.png" width="40" onload="{RUN}">"""
OUTPUTS = f"""\
from IPython.display import HTML, Javascript, display
print("<script>{RUN}</script>")
display(HTML("<script>{RUN}</script>"), Javascript("{RUN}"))
display({{"image/png": 'x" onerror="{RUN}'}}, raw=True)"""


def picture():
    data = io.BytesIO()
    Image.new("RGB", (60, 30), "teal").save(data, "PNG")
    return data.getvalue()


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("marking")
    active = solved(why=ACTIVE, below=OUTPUTS)
    active.cells[-1].attachments = {"image.png": {"image/png": base64.b64encode(picture()).decode()}}
    active.cells[QUESTION].source += f"\n<script>{RUN}</script>"
    active.cells.insert(0, v4.new_raw_cell(f"At the top. <script>{RUN}</script>"))
    files = {
        "ann.ipynb": json.dumps(active),
        "bob_12_1_tiny.ipynb": json.dumps(solved(why=None)),
        "bob_12_2_photo.png": picture(),
        "cy.zip": zipped(
            {"tiny.ipynb": json.dumps(solved(why="![](my%20plot.png)")), "my plot.png": picture()}
        ),
        "di/tiny.ipynb": json.dumps(solved(why='<img src="figures/plot.png">')),
        "di/figures/plot.png": picture(),
    }
    with pytest.MonkeyPatch.context() as patch:
        _, out = tiny.set_up(root, patch, "results")
        grade("tiny", written(root / "all.zip", zipped(files)), out, jobs=2)
    return out


def formgrader_page(out, student):
    """Return the notebook as the formgrader's own template shows it."""
    templates = os.path.join(os.path.dirname(formgrader.__file__), "templates")
    exporter = HTMLExporter(template_name="formgrade", extra_template_basedirs=[templates])
    path = out / "autograded" / tiny.student_id(student) / "tiny/tiny.ipynb"
    return exporter.from_filename(str(path), resources={"index": 0, "total": 1, "base_url": ""})[0]


def test_students_text_and_outputs_are_inert_and_can_be_read(out):
    for page in formgrader_page(out, "ann"), (out / "feedback/ann.html").read_text(encoding="utf-8"):
        tags = [piece.partition(">")[0] for piece in page.split("<")]
        assert f"<script>{RUN}" not in page and not [tag for tag in tags if RUN in tag]
        assert "<strong>shrinks</strong>" in page and "<msup>" in page and "At the top." in page
        assert page.count("data:image/png;base64,iVBOR") == 1


@pytest.mark.parametrize(("student", "times"), [("bob_12_1_tiny", 1), ("cy.zip/tiny", 2), ("di/tiny", 2)])
def test_a_picture_sent_beside_the_notebook_is_shown_and_named(out, student, times):
    row = grades(out)[student]
    assert row["status"].startswith("awaiting marks: why; sent beside it: ") and len(grades(out)) == 4
    for page in formgrader_page(out, student), (out / row["feedback"]).read_text(encoding="utf-8"):
        assert page.count("data:image/png;base64,iVBOR") == times


@pytest.mark.slow
def test_nothing_runs_in_a_real_formgrader_and_a_mark_typed_there_counts(out, tmp_path, monkeypatch):
    from lab_driver import _OPTIONS, CHROMIUM, NO_CHROMIUM, PATIENCE, running
    from playwright.sync_api import sync_playwright

    if CHROMIUM is None:
        pytest.skip(NO_CHROMIUM)
    with tiny.Gradebook(f"sqlite:///{out / 'gradebook.db'}") as book:
        submission = book.find_submission_notebook("tiny", "tiny", tiny.student_id("ann")).id
    places = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"
    environment = os.environ | {place: str(tmp_path / place) for place in places}
    monkeypatch.chdir(out)
    command = [sys.executable, "-m", "jupyterlab", "--allow-root", *_OPTIONS]
    with (
        running(command, tmp_path, "JUPYTER_RUNTIME_DIR/jpserver-*.html", environment),
        sync_playwright() as tool,
        tool.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        server = json.loads(next(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")).read_bytes())
        page = browser.new_page()
        page.set_default_timeout(1000 * PATIENCE)
        page.route(lambda url: not url.startswith(server["url"]), lambda route: route.abort())
        page.request.get(f"{server['url']}lab?token={server['token']}")  # signs in
        address = f"{server['url']}formgrader/submissions/{submission}/"
        page.goto(address, wait_until="networkidle")
        assert page.evaluate("window.ran") is None and page.locator("math").first.is_visible()
        page.screenshot(path=tmp_path / "formgrader.png", full_page=True)
        page.locator("input#why").fill("1.5")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("input#why").blur()

        cookie = next(each["value"] for each in page.context.cookies() if each["name"] == "_xsrf")
        button = f"{server['url']}formgrader/api/assignment/tiny/generate_feedback"
        pages = set(out.rglob("*.html"))
        said = page.request.post(button, headers={"X-XSRFToken": cookie}).json()
        assert not said["success"] and "Run rbflab grade" in said["log"] and set(out.rglob("*.html")) == pages

        # The control: the same text, stored as the student typed it, does run.
        path = out / "autograded" / tiny.student_id("ann") / "tiny/tiny.ipynb"
        stored = path.read_bytes()
        tiny.save(json.loads(stored) | {"cells": [v4.new_markdown_cell(f"<script>{RUN}</script>")]}, path)
        page.goto(address)
        assert page.evaluate("window.ran") == 1
        path.write_bytes(stored)
    monkeypatch.chdir(out.parent)
    grade("tiny", out.parent / "all.zip", out)
    assert (grades(out)["ann"]["total"], grades(out)["ann"]["status"]) == ("9.5", "graded")
