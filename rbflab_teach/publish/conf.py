"""Sphinx's settings. The title comes on its command line."""

from typing import Any

extensions = ["myst_parser"]
smartquotes = False  # text is shown as it was written
suppress_warnings = ["myst.header", "misc.highlighting_failure"]  # Jupyter allows both, as in `kmeans??`

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_all_links_external = True  # the links already name the built files
myst_heading_anchors = 3
myst_update_mathjax = False

mathjax_path = "mathjax/tex-chtml-full.js"
mathjax_options = {"defer": "defer"}

html_theme = "furo"
pygments_style, pygments_dark_style = "a11y-high-contrast-light", "a11y-high-contrast-dark"
html_theme_options = {
    "top_of_page_buttons": [],
    "light_css_variables": {f"color-brand-{use}": "#00629b" for use in ("primary", "content", "visited")},
    "dark_css_variables": {f"color-brand-{use}": "#7cc4f0" for use in ("primary", "content", "visited")},
}
html_static_path = ["static"]
html_favicon = "static/icon.svg"
html_css_files = ["explorer.css", "book.css"]
html_js_files = ["maths.js", "explorer.js", "book.js"]
html_copy_source = html_show_copyright = html_use_index = False
html_show_search_summary = False  # it would fetch each page, which a browser refuses in a plain folder


def _add_scripts(app: Any, name: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if name == "search":
        app.add_js_file("terms.js")
        app.add_js_file("search.js")
    if '<div class="exercise"' in context.get("body", ""):
        app.add_js_file("python.js")
        app.add_js_file("exercise.js")
    if 'class="math' in context.get("body", ""):  # Sphinx does not see the formulas in an output
        context["has_maths_elements"] = True


def setup(app: Any) -> None:
    app.connect("html-page-context", _add_scripts, priority=100)
