"""Read and check course.toml: the course's title, its lecturer and its lessons."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rbflab._course.checkout import PACKAGE

_EXAMPLES = {
    "title": '"Radial basis function networks"',
    "lecturer": '"Your name"',
    "lessons": '["00_start_here", "01_a_network_you_can_see"]',
    "repository": '"owner/name"',
}
_REPOSITORY = re.compile(r"(?:https://github\.com/)?([A-Za-z0-9-]+/[\w.-]+?)(?:\.git)?/?", re.ASCII)


@dataclass(frozen=True)
class Outline:
    """The title and the lecturer are plain text: escape them wherever they are written."""

    title: str
    lecturer: str  # may be empty
    lessons: tuple[str, ...]  # the notebooks' stems, in order
    repository: str  # on GitHub, as owner/name; may be empty
    notebooks: Path  # the folder that holds the lessons

    def path(self, stem: str) -> Path:
        return self.notebooks / f"{stem}.ipynb"

    @property
    def unlisted(self) -> list[str]:
        """The stems of the notebooks that are in the folder, but not in the course."""
        return [stem for stem in _stems(self.notebooks) if stem not in self.lessons]


class _Mistake(Exception):
    """Its arguments are the key, and what to say about it."""


def lesson_number(stem: str) -> int | None:
    digits = re.match("[0-9]+", stem)
    return int(digits[0]) if digits else None


def read_outline(checkout: Path | None = None) -> Outline:
    """The outline of a checkout or, with none given, the one that came with this package."""
    if checkout is None and (PACKAGE / "_notebooks").is_dir():  # a wheel
        file, notebooks = PACKAGE / "course.toml", PACKAGE / "_notebooks"
    else:
        root = checkout or PACKAGE.parent
        file, notebooks = root / "course.toml", root / "notebooks"
    if not file.exists():
        raise ValueError(f"{file} is missing. Restore it with `git restore course.toml`.")
    try:
        return _checked(tomllib.loads(_text_of(file)), notebooks)
    except tomllib.TOMLDecodeError as error:
        key = _key_at(_text_of(file), error)
        raise ValueError(
            f"{file}: `{key}` cannot be read: {error}. Write it once, with its text in straight quotes and "
            f"commas between the items of a list, as in: {key} = {_EXAMPLES[key]}"
        ) from None
    except _Mistake as mistake:
        raise ValueError("{}: `{}` {}".format(file, *mistake.args)) from None


def _text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{file} is not in UTF-8. Save it again, with that encoding.") from None


def _key_at(text: str, error: Exception) -> str:
    """The last key that begins on or before the line of the error."""
    line = re.search(r"at line (\d+)", str(error))
    before = text.splitlines()[: int(line[1]) if line else None]
    return ["title", *re.findall(rf"^\s*({'|'.join(_EXAMPLES)})\b", "\n".join(before), re.MULTILINE)][-1]


def _checked(table: dict[str, Any], notebooks: Path) -> Outline:
    for key in table:
        if key not in _EXAMPLES:
            raise _Mistake(key, f"is not a key.{_hint(key, _EXAMPLES)} The keys are {', '.join(_EXAMPLES)}.")
    for key in ("title", "lessons"):
        if not table.get(key) or not str(table[key]).strip():
            raise _Mistake(key, f"is missing or empty. Write it as in: {key} = {_EXAMPLES[key]}")
    title, lecturer, repository = (_line(table, key) for key in ("title", "lecturer", "repository"))
    address = _REPOSITORY.fullmatch(repository)
    if repository and not address:
        raise _Mistake("repository", 'must name a repository on GitHub, as in: repository = "owner/name"')
    return Outline(
        title, lecturer, _lessons(table["lessons"], notebooks), address[1] if address else "", notebooks
    )


def _line(table: dict[str, Any], key: str) -> str:
    value = table.get(key, "")
    if not isinstance(value, str) or re.search(r"[\x00-\x1f]", value.strip()):
        raise _Mistake(key, f"must be one line of text, in quotes, as in: {key} = {_EXAMPLES[key]}")
    return value.strip()


def _lessons(stems: Any, notebooks: Path) -> tuple[str, ...]:
    if not isinstance(stems, list) or not all(isinstance(stem, str) for stem in stems):
        raise _Mistake(
            "lessons", f"must be a list of names in quotes, as in: lessons = {_EXAMPLES['lessons']}"
        )
    present = _stems(notebooks)
    for stem in stems:
        if stem not in present:
            raise _Mistake(
                "lessons",
                f'has "{stem}", but there is no such notebook in {notebooks}.{_hint(stem, present)} '
                "Give the file's name without .ipynb, or take it off the list.",
            )
        if stems.count(stem) > 1:
            raise _Mistake("lessons", f'has "{stem}" twice. Take one off the list.')
        if not re.fullmatch(r"\w[\w.-]*", stem):
            raise _Mistake(
                "lessons",
                f'has "{stem}", which cannot be part of an address. '
                "Rename the notebook, with only letters, digits, hyphens and underscores.",
            )
    return tuple(stems)


def _hint(word: str, known: Iterable[str]) -> str:
    return "".join(f' Did you mean "{near}"?' for near in difflib.get_close_matches(word, list(known), n=1))


def _stems(notebooks: Path) -> list[str]:
    return sorted(path.stem for path in notebooks.glob("*.ipynb"))
