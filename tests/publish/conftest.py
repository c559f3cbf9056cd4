"""A small course that uses every feature of publishing, and a browser to read a site in."""

import base64
import functools
import io
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pypdf
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from lab_driver import CHROMIUM, NO_CHROMIUM
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from rbflab._course.cli import main
from rbflab.explore import Playground, show_table
from rbflab_teach.publish import runtime

ROOT = Path(__file__).parents[2]

OUTLINE = r"""
title = 'Bumps <img src=x> & *stars*: "$5 -- \(x\)$" {{ 1 }} [a](b)'
lecturer = "Dr <b>Zoë</b>"
lessons = ["00_start", "01_my-bars", "03_last"]
repository = "owner/name"
"""
GUIDE = """### 50 minutes: bars

| Minutes | Lesson | Sections | Leave them knowing |
|---:|---:|---|---|
| 10 | 3 | 1 | a |
| 10 | 2 | 1 | b |
| 20 | 1 | 2, 3 | c |
| 10 | | questions | |
"""
GLOSSARY = f"""# Glossary

- **Ablation**: leaving out the ridge, or k-means.
  Lesson [2](02_dropped.ipynb).
- **Centre** (prototype): a point.{" Words." * 600}
- **Competitive learning** (online k-means): a rule.
- **k-means**: a way to cluster.
  Lessons [1](01_my-bars.ipynb#2.-Longer-bars) and [2](02_dropped.ipynb).
- **Ridge regression** (weight decay): least squares with a penalty.{" Words." * 600}
"""
BARS = """from pathlib import Path
from helper import UNIT
from rbflab.explore import Explorer, Question, choice, figure, slider, switch

fig, ax = figure(height=300)
ax.set(xlim=(0, 9), ylim=(0, 1))
Path("written.txt").write_text("by the lesson")
scale = float(Path("scale.csv").read_text())
colour = choice("Colour", {"red": "r", "blue": "b"}, "r")
Explorer(
    {"n": slider("N", range(1, 9), 1), "c": colour, "on": switch("On", False)},
    lambda n, c, on: (n * scale, c, on), fig, lambda it: ax.axvspan(0, it[0], color=it[1]),
    lambda it: f"{it[0]:g} {UNIT}, {it[1]}, {it[2]}", "A bar.", coarse={"n": [8]},
).ask(Question("Longer?", ["No", "Yes"], 1, "It grows.", setting={"n": 5, "c": "b"}))"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="30"><circle cx="30" cy="15" r="9"/></svg>'


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


def text(source, **metadata):
    return new_markdown_cell(source, metadata=metadata)


def code(source, shown=None, **metadata):
    """shown is an output, or the data of one."""
    outputs = [shown if "output_type" in shown else new_output("display_data", shown)] if shown else []
    return new_code_cell(source, metadata=metadata, outputs=outputs, execution_count=1)


def png(width):
    file = io.BytesIO()
    Image.new("RGB", (width, 20), "teal").save(file, "png")
    return file.getvalue()


def small_lessons():
    pasted = text("![Pasted](attachment:image.png) ![Linked](<art/a b.png>)", slide="Pictures")
    pasted.attachments = {"image.png": {"image/png": base64.b64encode(png(41)).decode()}}
    table = show_table(["Kernel", "Right"], [["narrow", 0.1], ["wide", 0.89]], "{:.0%}")
    printed = "name" + "    a long column" * 6 + "\n"
    return {
        "00_start": [
            text("# Start"),
            text("## Why\n\nBumps are *everywhere*.", tags=["front-page"]),
            text("Press Make live.", tags=["notebook-only"]),
            code("set_up = 1", {"text/plain": "All installed"}, tags=["notebook-only"]),
            text("<!--\nNothing to **install** here.\n-->", tags=["site-only"]),
            text("| A | B |\n|-|-|\n| [1](01_my-bars.ipynb) | bars |\n| [2](02_dropped.ipynb) | gone |"),
            text("See [homework](homework/hw1.ipynb), [words](glossary.md) and [the data](scale.csv)."),
        ],
        "01_my-bars": [
            text("# 1. Bars\n\nAs in [lesson 2](02_dropped.ipynb).\n\n## 1. Material"),
            pasted,
            text('Some <img alt="Drawn" src="art/dot.svg" width="90"> and `![code](none.png)`.'),
            code("fig = 1", {"image/svg+xml": SVG, "text/plain": "<Figure size 60x30>"}, slide="A drawing"),
            text("Prose.\n\n- First $x$\n  goes on\n- Second\n\n## 2. Longer bars", slide="A list"),
            code("from rbflab import kmeans\nkmeans??\n%matplotlib inline\n%time size = 3"),
            code("1 / 0", new_output("error", ename="ZeroDivisionError", evalue="by zero", traceback=[])),
            code(BARS, {"text/plain": "<Explorer: N, Colour, On>"}, slide="Bars grow"),
            text(
                "## 3. Steps\n\n$$\\begin{aligned} a &= b\n+ c \\\\ &= d \\\\ &= e \\end{aligned}$$",
                slide="Steps",
            ),
            code(
                "table",
                {"text/html": table._repr_html_(), "text/plain": repr(table)},
                slide="Wide wins",
                points=[f"Point {i}" for i in range(10)],
            ),
            code("print(columns)", new_output("stream", name="stdout", text=printed)),
            text("<details><summary>Solution</summary>\n\n```python\nreturn 1\n```\n</details>"),
            text("**Next:** [2. Gone](02_dropped.ipynb)"),
        ],
        "02_dropped": [text("# 2. Gone\n\n## 1. One\n\n$$x$$", slide="Gone")],
        "03_last": [
            text("# 3. Last\n\n## 1. Play"),
            code("Playground()", Playground()._repr_mimebundle_()[0], slide="Play"),
            code("Math('y')", {"text/latex": "$y^2$", "text/plain": "<IPython.core.display.Math object>"}),
        ],
        "homework/hw1": [text("After [lesson 1](../01_my-bars.ipynb) and [lesson 2](../02_dropped.ipynb).")],
    }


@pytest.fixture(scope="session")
def small_course(tmp_path_factory):
    """The checkout, with only as much of the package as a wheel needs. Copy it before you change it."""
    root = tmp_path_factory.mktemp("course")
    files = {"course.toml": OUTLINE, "docs/teaching.md": GUIDE, "notebooks/glossary.md": GLOSSARY}
    files |= {"notebooks/scale.csv": "1", "notebooks/helper.py": "UNIT = 'cm'", "notebooks/art/dot.svg": SVG}
    for name in (
        "pyproject.toml",
        "README.md",
        "LICENSE",
        "rbflab/data/NOTICE.md",
        "rbflab/_course/__init__.py",
    ):
        files[name] = (ROOT / name).read_text(encoding="utf-8")
    for stem, cells in small_lessons().items():
        about = {"summary": f"All about {stem[3:]}", "part": "Bars" if "bars" in stem else "Going further"}
        notebook = new_notebook(cells=cells, metadata={"rbflab": about})
        files[f"notebooks/{stem}.ipynb"] = nbformat.writes(notebook)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    (root / "notebooks/art/a b.png").write_bytes(png(42))
    return root


@pytest.fixture
def checkout(small_course, tmp_path, monkeypatch):
    """A copy of the small course, as the current folder."""
    monkeypatch.chdir(shutil.copytree(small_course, tmp_path / "course"))
    return Path.cwd()


class QuietHandler(SimpleHTTPRequestHandler):
    extensions_map = dict.fromkeys([".mjs", ".wasm"], "application/octet-stream")  # as on many hosts

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """A folder, and the address at which it is served."""
    root = tmp_path_factory.mktemp("host")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield root, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="session")
def small_site(small_course, host):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(small_course)
        main(["publish", str(host[0] / "small"), "--url", f"{host[1]}small/"])
    return host[0] / "small"


@pytest.fixture(scope="session")
def lacking():
    """Call it with what this computer lacks."""
    return pytest.fail if os.environ.get("RBFLAB_NO_SKIP") == "1" else pytest.skip


@pytest.fixture(scope="session")
def real_runtime(lacking):
    try:
        return [runtime.fetch(name) for name in runtime.SHA256]
    except OSError as error:
        lacking(str(error))


@pytest.fixture(scope="module")
def browser(lacking):
    if CHROMIUM is None:
        lacking(NO_CHROMIUM)
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)
    expect.set_options(timeout=None)


@pytest.fixture(scope="module")
def tab(browser):
    """One for the module: a new tab compiles MathJax and the checker again, which nearly doubles the time."""
    with browser.new_page(has_touch=True) as page:
        page.faults = faults = []
        page.set_default_timeout(60_000)
        page.add_init_script("document.addEventListener('typeset', () => window.typeset = true)")
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda it: it.type == "error" and faults.append(f"{it.text} {it.location}"))
        page.on(
            "request", lambda r: (page.requested if r.url.startswith(page.base) else faults).append(r.url)
        )
        yield page


@pytest.fixture
def visit(site, tab):
    """Open a page of the module's site. The test fails on an error, or on a request to anywhere else."""
    page = tab
    page.faults.clear()
    page.emulate_media(color_scheme="light")

    def visit(name, width=1280, base=None, query=""):
        page.base = base = base or site.as_uri() + "/"
        page.requested = []
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(f"{base}{name}.html{query}")
        page.wait_for_function("window.typeset || !document.querySelector('script[src*=mathjax]')")
        page.wait_for_function("!window.Reveal || Reveal.isReady()")
        return page

    yield visit
    for popup in page.context.pages[1:]:
        popup.close()
    page.evaluate("location.protocol === 'about:' || localStorage.clear()")
    page.goto("about:blank")
    assert page.faults == []


# Most of a page is formulas and coloured code, which are slow to check. Keep the words that a screen reader
# gets from each formula's MathML, and one sample of each colour.
THIN_OUT = """() => {
    document.querySelectorAll("mjx-math[aria-hidden]").forEach((it) => it.replaceChildren());
    document.querySelectorAll("mjx-assistive-mml").forEach((it) => it.replaceChildren(it.textContent));
    const colours = new Set();
    for (const it of document.querySelectorAll(".highlight span")) {
        colours.has(it.className) ? it.replaceWith(it.textContent) : colours.add(it.className);
    }
    document.body.normalize();
    window.fitToWidth?.(); // since the widths of tables have changed
}"""


@pytest.fixture
def violations():
    def violations(page):
        page.evaluate(THIN_OUT)
        found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response
        return [(rule["id"], node["html"][:200]) for rule in found["violations"] for node in rule["nodes"]]

    return violations


@pytest.fixture
def dead_links(site):
    pages = {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in site.rglob("*.html")}
    dead = []
    for path, page in pages.items():
        for link in [tag.get("href") or tag["src"] for tag in page.select("[href], [src]")]:
            parts = urlsplit(link)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            there = target.is_file() and target.is_relative_to(site)
            if not parts.scheme and not (
                there and (not parts.fragment or pages[target].find(id=parts.fragment))
            ):
                dead.append((path.name, link))
    return dead


# The slides whose contents are missing, too small to read, or outside the room between heading and footer.
UNFIT = """() => [...document.querySelectorAll(".pdf-page .body")].filter((body) => {
    const room = body.parentElement.getBoundingClientRect();
    const boxes = [...body.children].map((it) => it.getBoundingClientRect()).filter((box) => box.height);
    const inside = (it) => it.left > room.left - 2 && it.right < room.right + 2
        && it.top > room.top - 2 && it.bottom < room.bottom + 2;
    const loaded = [...body.querySelectorAll("img")].every((picture) => picture.naturalWidth);
    return !(boxes.length && boxes.every(inside) && loaded && body.style.scale >= 0.7);
}).map((body) => body.closest("section").querySelector("h2").textContent)"""


@pytest.fixture
def printed(visit):
    """Print a deck, and check that each slide is one whole page. Return the tab, and the pages' text."""

    def printed(deck):
        page = visit(f"slides/{deck}", query="?print-pdf")
        expect(page.get_by_role("button", name="Print", exact=True)).to_be_visible()
        assert page.evaluate(UNFIT) == []
        assert page.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
        sides = pypdf.PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
        words = [" ".join(side.extract_text().split()) for side in sides]
        assert len(words) == page.locator(".slides section").count()
        assert all("Lesson" in side for side in words)
        return page, words

    return printed
