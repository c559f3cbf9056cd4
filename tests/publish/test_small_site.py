"""The small course's site, as files and in Chromium."""

import io
import re
import tomllib
import zipfile

import nbformat
import pypdf
import pytest
from playwright.sync_api import expect

BARS = "01_my-bars"
START, TOLD = "1 cm, r, False", "5 cm, b, False"  # the explorer's captions


@pytest.fixture
def site(small_site):
    return small_site


def prose(path):
    return "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")


def go_to(page, selector):
    page.evaluate(
        "(it) => Reveal.slide(Reveal.getSlides().findIndex((s) => s.querySelector(it)), 0, -1)", selector
    )
    return page.locator("section.present")


def test_the_title_and_the_lecturer_stay_text(visit, small_course):
    outline = tomllib.loads((small_course / "course.toml").read_text(encoding="utf-8"))
    for name in ("index", "search", "00_start", "playground", f"slides/{BARS}", "slides/plan-50"):
        page = visit(name)
        assert outline["title"] in page.title()
        assert outline["title"] in page.locator("h1" if name == "index" else "body").inner_text(), name
        if name == "index" or name.startswith("slides"):
            assert outline["lecturer"] in page.locator("body").inner_text()


def test_the_front_page_has_the_playground_the_motivation_and_the_parts(visit):
    page = visit("index")
    expect(page.locator("article a[href='playground.html']")).to_be_in_viewport()
    expect(page.locator(".lead em")).to_have_text("everywhere")
    parts = page.locator("article section:has(> h2)").all_inner_texts()
    assert [re.findall(r"[\w-]+", part) for part in parts] == [
        ["Bars", "1", "Bars", "All", "about", "my-bars"],
        ["Going", "further", "3", "Last", "All", "about", "last"],
    ]


def test_a_dropped_lesson_leaves_no_link_and_no_row(site, dead_links):
    assert dead_links == []
    files = {path.name: path.read_bytes() for path in site.rglob("*") if path.is_file()}
    with zipfile.ZipFile(next(site.glob("downloads/*.whl"))) as wheel:
        files |= {name: wheel.read(name) for name in wheel.namelist()}
    assert {"rbflab/course.toml", f"rbflab/_notebooks/{BARS}.ipynb", "rbflab/_notebooks/glossary.md"} <= set(
        files
    )
    assert [name for name, content in files.items() if b"02_dropped" in name.encode() + content] == []
    assert b"gone" not in files["00_start.html"] and b"bars</p></td>" in files["00_start.html"]
    assert b"[3. Last](03_last.ipynb)" in files[f"rbflab/_notebooks/{BARS}.ipynb"]


def test_a_downloaded_notebooks_links_lead_to_the_site(site, host):
    def addresses(name):
        found = re.findall(r"(?<!Pasted|Linked)(?<!code)\]\((.+?)\)", prose(site / "downloads" / name))
        return [address.replace(f"{host[1]}small", "") for address in found]

    assert addresses("00_start.ipynb") == [
        f"/{BARS}.html",
        "/downloads/homework/hw1.ipynb",
        "/glossary.html",
        "/downloads/scale.csv",
    ]
    assert addresses("homework/hw1.ipynb") == [f"/{BARS}.html"]
    assert addresses(f"{BARS}.ipynb") == ["/03_last.html"]
    assert prose(site / f"downloads/{BARS}.ipynb").count("data:image/") == 3  # it holds its pictures


def test_a_cell_can_be_for_the_notebook_alone_or_the_site_alone(visit, site):
    page, notebook = (
        visit("00_start").locator("article").inner_text(),
        prose(site / "downloads/00_start.ipynb"),
    )
    assert "Nothing to install here" in page and "Nothing to" not in notebook
    assert "Make live" in notebook and not re.search("Make live|set_up|All installed", page)


def test_an_authors_own_material_is_shown(visit, small_course):
    page = visit(BARS)
    colab = f"https://colab.research.google.com/github/owner/name/blob/main/downloads/{BARS}.ipynb"
    expect(page.get_by_role("link", name="Open in Colab")).to_have_attribute("href", colab)
    widths = "(pictures) => Promise.all(pictures.map((it) => it.decode().then(() => it.naturalWidth)))"
    assert page.locator("article img:visible").evaluate_all(widths) == [41, 42, 60, 60]
    words = page.locator("article").inner_text()
    assert "![code](none.png)" in words and "ZeroDivisionError: by zero" in words and "<Figure" not in words
    assert not (small_course / "notebooks/written.txt").exists()
    expect(visit("03_last").locator(".output mjx-container")).to_have_count(1)


def test_a_phone_shows_printed_results_at_a_size_to_read(visit):
    page = visit(BARS, width=390)
    sizes = "(all) => all.map((it) => parseFloat(getComputedStyle(it).fontSize))"
    assert min(page.locator(".output :is(pre, td)").evaluate_all(sizes)) >= 12
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.get_by_role("link", name="Glossary")).to_be_hidden()
    page.get_by_role("button", name="navigation").press("Space")
    expect(page.get_by_role("link", name="3. Last").first).to_be_in_viewport()


def test_a_lesson_is_accessible_on_a_laptop_and_its_solution_unfolds_by_keyboard(visit, violations):
    page = visit(BARS, width=1440)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_function("document.getAnimations().length === 0")
        assert violations(page) == []
    expect(page.locator("details pre")).to_be_hidden()
    page.locator("summary").press("Enter")
    expect(page.locator("details pre")).to_be_visible()


def test_a_search_for_a_term_lands_on_its_definition(visit):
    searches = {"Ridge": "Ridge regression", "k-means": "k-means", "kmeans": "k-means", "centers": "Centre"}
    for query, term in (searches | {"weight decay": "Ridge regression"}).items():
        page = visit("search", query=f"?q={query}")
        expect(page.locator(".search-summary")).not_to_be_empty()
        page.locator(".search a").first.click()
        expect(page.locator(":target")).to_have_text(term)
        expect(page.locator(":target")).to_be_in_viewport()
    expect(visit("search", query="?q=longer").locator(f".search a[href^='{BARS}']").first).to_be_visible()


def test_on_a_phone_the_results_have_a_box_with_the_query(visit, violations):
    page = visit("search", width=390, query="?q=<u1>zebra")
    expect(page.locator(".search-summary")).to_contain_text("“<u1>zebra”")
    box = page.get_by_role("searchbox")
    expect(box).to_have_value("<u1>zebra")
    expect(box).to_be_in_viewport()
    assert violations(page) == []
    box.fill("ridge")
    box.press("Enter")
    expect(page.locator(".search a").first).to_have_text("Ridge regression")


@pytest.mark.parametrize(
    ("pick", "opening"),
    [
        ("B. Yes", "✓ Your prediction held"),
        ("A. No", "✗ Your prediction did not"),
        ("Skip", "The answer is B"),
    ],
)
def test_an_answer_comes_only_on_request_and_sets_the_controls(visit, host, pick, opening):
    explorer = visit(BARS, base=f"{host[1]}small/" if pick == "Skip" else None).locator(".explorer")
    slider, caption, verdict = (
        explorer.get_by_role("slider"),
        explorer.locator(".caption"),
        explorer.locator(".verdict"),
    )
    expect(explorer.locator("img")).to_be_hidden()
    explorer.get_by_role("button", name=pick).press("Enter")
    expect(caption).to_have_text(START)
    expect(slider).to_be_focused()

    slider.press("End")
    explorer.get_by_role("combobox").select_option("blue")
    explorer.get_by_role("checkbox").check()
    expect(caption).to_have_text("8 cm, b, True")
    expect(verdict).to_be_empty()

    explorer.get_by_role("button", name="Show the answer").click()
    expect(verdict).to_have_text(re.compile(f"^{opening}.* It grows.$"))
    expect(caption).to_have_text(TOLD)
    expect(slider).to_have_attribute("aria-valuetext", "5")  # which `coarse` left out
    expect(explorer.get_by_role("checkbox")).not_to_be_checked()


def test_a_slide_asks_first_then_has_working_controls_then_answers(visit, violations):
    page = visit(f"slides/{BARS}")
    slide = go_to(page, ".poll")
    expect(slide).to_contain_text("Longer?")
    page.keyboard.press("PageDown")
    slide.get_by_role("slider").press("End")
    expect(slide.locator(".caption")).to_have_text("8 cm, r, False")
    expect(slide.locator(".answer")).to_be_hidden()
    expect(slide.locator("h2")).to_be_hidden()
    assert violations(page) == []
    page.keyboard.press("Space")
    expect(slide.locator(".answer")).to_be_visible()
    expect(slide.locator(".caption")).to_have_text(TOLD)


def test_the_decks_keys_work_after_a_control_is_used(visit):
    page = visit(f"slides/{BARS}")
    for role, key in [("slider", "ArrowLeft"), ("checkbox", "ArrowLeft"), ("combobox", "PageUp")]:
        slide = go_to(page, ".explorer")
        control = slide.get_by_role(role)
        control.focus() if role == "combobox" else control.click()
        page.keyboard.press(key)
        expect(slide.locator(".poll")).to_be_visible()


def test_the_decks_keys_work_after_a_click_in_the_playground(visit):
    page = visit("slides/plan-50")
    for control in (".pg-shapes label >> nth=2", ".pg-choice label >> nth=-1", ".pg-slider input >> nth=0"):
        playground = go_to(page, ".rbf-playground").locator(".rbf-playground")
        playground.locator(control).click()
        before = playground.evaluate("(it) => it.playground.link()")
        page.keyboard.press("ArrowRight")
        expect(playground).to_have_count(0)
        assert page.locator(".rbf-playground").evaluate("(it) => it.playground.link()") == before


def test_a_touch_drag_moves_the_slider_and_not_the_slide(visit):
    page = visit(f"slides/{BARS}")
    slide = go_to(page, ".explorer")
    touch = page.context.new_cdp_session(page)

    def drag(box):
        for step in range(12):
            point = {"x": box["x"] + 8 + step * box["width"] / 11, "y": box["y"] + box["height"] / 2}
            kind = "touchMove" if step else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    drag(slide.get_by_role("slider").bounding_box())
    expect(slide.locator(".caption")).to_have_text("8 cm, r, False")
    drag(slide.locator(".place").bounding_box())  # anywhere else, it is a swipe
    expect(slide.locator(".poll")).to_be_visible()


def test_the_speakers_window_and_the_projector_move_together(visit):
    page = visit("slides/plan-50")
    projected = go_to(page, ".explorer")
    projected.get_by_role("checkbox").check()
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    spoken = popup.value.frame_locator("#current-slide iframe").locator("section.present")
    expect(spoken.locator(".caption")).to_have_text("1 cm, r, True")
    spoken.get_by_role("slider").press("End")
    expect(projected.locator(".caption")).to_have_text("8 cm, r, True")

    go_to(page, ".rbf-playground")
    spoken.get_by_role("slider", name="Kernels K").press("End")
    expect(projected.get_by_role("slider", name="Kernels K")).to_have_value("100")
    go_to(page, ".notes math")
    expect(popup.value.locator(".speaker-controls-notes math").first).to_be_visible()


def test_a_derivation_comes_a_row_at_a_time(visit):
    page = visit(f"slides/{BARS}")
    steps = go_to(page, "mjx-mtr").locator(".fragment").all()
    assert len(steps) == 2
    for step in steps:
        expect(step).to_be_hidden()
        page.keyboard.press("ArrowRight")
        expect(step).to_be_visible()


def test_a_deck_prints_a_page_a_slide_with_each_explorer_at_its_answer(printed):
    page, sides = printed(BARS)
    assert len(sides) == 8
    assert "goes on" in sides[3] and "Second" in sides[3] and "Prose" not in sides[3]
    assert "Section 1. Material" in sides[3]  # where its list is, though its cell begins section 2
    assert TOLD in sides[5] and "Bars grow" in sides[5] and "B. Yes" in sides[5]
    assert "wide 89%" in sides[7] and "Point 9" in sides[7]  # taller than the page, until it is scaled


def test_the_browsers_own_menu_prints_the_same_pages_and_leaves_the_deck_as_it_was(visit):
    page = visit(f"slides/{BARS}")
    slide = go_to(page, ".explorer")
    slide.get_by_role("slider").press("End")
    expect(slide.locator(".caption")).to_have_text("8 cm, r, False")
    pages = pypdf.PdfReader(io.BytesIO(page.pdf())).pages
    sides = [" ".join(side.extract_text().split()) for side in pages]
    assert len(sides) == 8 and all("Lesson 1" in side for side in sides)
    assert TOLD in sides[5] and "Bars grow" in sides[5] and "B. Yes" in sides[5] and "Point 9" in sides[7]
    assert len(pages[1].images) == 2 and len(pages[5].images) == 1
    expect(slide.locator(".caption")).to_have_text("8 cm, r, False")
    expect(slide.locator(".answer")).to_be_hidden()
    expect(slide.locator("img")).to_be_in_viewport()


def test_a_plans_deck_has_its_sections_in_its_order(printed, site):
    assert 'href="plan-50.html?print-pdf"' in (site / "slides/index.html").read_text(encoding="utf-8")
    page, _ = printed("plan-50")
    assert page.locator(".place").all_inner_texts() == [
        "Lesson 3 · Lesson 1",
        "Lesson 3 · Introduction",
        "Lesson 3 · Section 1. Play",
        "Lesson 1 · Introduction",
        *["Lesson 1 · Section 2. Longer bars"] * 2,
        *["Lesson 1 · Section 3. Steps"] * 2,
    ]
