"""Markdown with LaTeX, as HTML that needs no script, font or network. A student's text stays text."""

import html
import re
import secrets
from functools import lru_cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

MAX_CHARACTERS = 50_000
CODE_OR_MATHS = re.compile(
    r"```.*?```|`[^`\n]*`|\\\$|(?P<tag><img\b[^<>]*>)"
    r"|\$\$(?P<display>.+?)\$\$|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})"
    r"|\\\\?\[(?P<bracket>.+?)\\\\?\]|\\\\?\((?P<round>.+?)\\\\?\)|\$(?P<inline>(?:\\.|(?!\n\n)[^$\\])+)\$",
    re.DOTALL,
)
INLINE_PICTURE = re.compile(r"data:(image/(?:png|jpeg|gif));base64,([A-Za-z0-9+/=]+)")  # as Colab pastes one
ATTRIBUTES = re.compile(
    "accent|column(align|spacing)|depth|display(style)?|fence|form|height|linethickness|[lr]space|"
    "mathvariant|(max|min)size|movablelimits|rowspacing|scriptlevel|stretchy|width"
)


class Renderer(mistune.HTMLRenderer):
    def __init__(self, pictures: dict[str, dict[str, str]], escape: bool) -> None:
        super().__init__(escape=escape)
        self.pictures = pictures

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return _picture(url, self.pictures)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, url, title) if url.startswith(("https://", "http://")) else text

    def heading(self, text: str, level: int, **_: object) -> str:
        return f"<p><strong>{text}</strong></p>\n"  # the page has headings of its own


def typeset(text: str, pictures: dict | None = None, trusted: bool = False) -> Markup:
    """Return HTML. Only `trusted` text, which is the instructor's, may hold tags of its own."""
    known = dict(pictures or {})

    def attach(found: re.Match) -> str:
        name = f"pasted-{secrets.token_hex(8)}"
        known[name] = {found[1]: found[2]}
        return name

    text = INLINE_PICTURE.sub(attach, text)
    if len(text) > MAX_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    key, formulas = f"x{secrets.token_hex(8)}x", []

    def set_aside(found: re.Match) -> str:
        display = found["display"] or found["environment"] or found["bracket"]
        if latex := display or found["inline"] or found["round"]:
            formulas.append(_formula(latex, bool(display)) or f"<code>{html.escape(found[0])}</code>")
        elif source := re.search(r"""\bsrc\s*=\s*(?:"([^"]*)|'([^']*)|([^\s>]+))""", found["tag"] or ""):
            width = re.search(r"""\bwidth\s*[=:]\s*["']?(\d{2,4}%?)""", found["tag"])
            formulas.append(_picture("".join(source.groups("")), known, width[1] if width else ""))
        else:
            return found[0]
        return f"{key}{len(formulas) - 1}x"

    markdown = mistune.create_markdown(renderer=Renderer(known, not trusted), plugins=["table"])
    page = str(markdown(CODE_OR_MATHS.sub(set_aside, text)))
    # A formula inside a tag, as in a link's address, is dropped.
    pieces = re.split(r"(<[^>]*>)", page)
    return Markup("".join(
        re.sub(rf"{key}(\d+)x", lambda found: formulas[int(found[1])], piece) if i % 2 == 0
        else re.sub(rf"{key}\d+x", "", piece)
        for i, piece in enumerate(pieces)
    ))  # fmt: skip


def _picture(address: str, pictures: dict[str, dict[str, str]], width: str = "") -> str:
    """Return a pasted picture, or one from a file, whose name a course site may have added to."""
    name = html.unescape(unquote(address.removeprefix("attachment:")))
    file = re.split(r"[/\\]", name)[-1]
    fitting = [name] if name in pictures else [n for n in pictures if n.endswith((f"/{file}", f"_{file}"))]
    for kind, data in pictures[fitting[0]].items() if len(fitting) == 1 else ():
        source, size = html.escape(f"data:{kind};base64,{data}"), f' width="{width}"' if width else ""
        return f'<img alt="A picture in the answer" src="{source}"{size}>'
    why = "cannot be shown here. Open the student's own file" if fitting else "is not in the notebook"
    return f"<em>[The picture {html.escape(file[:80])} {why}.]</em>"


@lru_cache(maxsize=4096)
def _formula(latex: str, display: bool) -> str:
    """Return MathML, or nothing if the LaTeX cannot be read."""
    if re.search(r"\\(def|newcommand|newenvironment)\b", latex):
        return ""  # a macro can expand without end
    latex = re.sub(r"\\(begin|end)\{equation\*?\}", "", latex)
    latex = re.sub(r"\\(begin|end)\{(aligned|align|eqnarray\*?|gather\*?|gathered)\}", r"\\\1{align*}", latex)
    try:
        return _safe(convert_to_element(latex, display="block" if display else "inline"))
    except Exception:  # the converter has many errors of its own, with no common base
        return ""


def _safe(element: Element) -> str:
    """Write MathML with its text escaped and no links or styles, as the converter's own writer does not."""
    if not re.fullmatch(r"m[a-z]+", element.tag):
        raise ValueError(element.tag)
    kept = "".join(f' {k}="{html.escape(v)}"' for k, v in element.attrib.items() if ATTRIBUTES.fullmatch(k))
    inside = html.escape(html.unescape(element.text or "")) + "".join(map(_safe, element))
    return f"<{element.tag}{kept}>{inside}</{element.tag}>"
