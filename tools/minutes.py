"""Estimate the minutes that lessons take, from their words, cells and explorers.

Usage: python tools/minutes.py [LESSON [SECTION ...]]
With no arguments it lists the lessons. With a lesson's number it lists the sections, and adds up those named.
"""

import argparse
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
WORDS_A_MINUTE, CODE_CELL, EXPLORER, EXERCISE = 100, 1, 3, 4  # the last two are added to their cell's


@dataclass
class Section:
    """What stands under one `##` heading. The number is None if the heading has none."""

    number: int | None
    title: str
    teaching: float = 0
    exercises: float = 0  # their cells, and the words of their questions, hints and solutions


def lessons() -> dict[int, Path]:
    return {int(path.name[:2]): path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))}


def sections(path: Path) -> list[Section]:
    found, in_exercise = [Section(None, "Opening")], False
    for text, minutes in _pieces(path):
        if heading := re.match(r"## (?:(\d+)\. )?(.*)", text):
            found.append(Section(int(heading[1]) if heading[1] else None, heading[2]))
        if text.startswith("##"):
            in_exercise = text.startswith("### Exercise")
        if in_exercise:
            found[-1].exercises += minutes
        else:
            found[-1].teaching += minutes
        if "<summary>Solution" in text:
            in_exercise = False
    return found


def _pieces(path: Path) -> Iterator[tuple[str, float]]:
    """Yield the prose, cut before each heading, with its minutes. A code cell has minutes and no prose."""
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            for text in re.split(r"^(?=###? )", cell.source, flags=re.M):
                yield text, len(text.split()) / WORDS_A_MINUTE
        elif "exercise" in cell.metadata.get("tags", []):
            yield "", CODE_CELL + EXERCISE
        elif cell.cell_type == "code":
            shown = [output.get("data", {}).get("text/plain", "") for output in cell.outputs]
            yield "", CODE_CELL + EXPLORER * sum(text.startswith("<Explorer") for text in shown)


def alone(path: Path) -> int:
    """The minutes for a student who reads the whole lesson and does its exercises, rounded up to five."""
    return 5 * _up(sum(section.teaching + section.exercises for section in sections(path)) / 5)


def in_class(path: Path, numbers: Iterable[int] = ()) -> int:
    """The minutes to teach these sections, or the lesson up to its appendix, without the exercises."""
    found, wanted = sections(path), set(numbers)
    if unknown := wanted - {section.number for section in found}:
        raise ValueError(f"{path.name} has no section {min(unknown)}.")
    if wanted:
        return _up(sum(section.teaching for section in found if section.number in wanted))
    return _up(sum(section.teaching for section in found if section.title != "Appendix"))


def _up(minutes: float) -> int:
    return math.ceil(round(minutes, 6))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lesson", type=int, nargs="?", choices=list(lessons()), help="its number")
    parser.add_argument("sections", type=int, nargs="*", help="their numbers; by default, all")
    args = parser.parse_args(arguments)
    if args.lesson is None:
        print("Alone  In class")
        for path in lessons().values():
            print(f"{alone(path):5}  {in_class(path):8}  {path.name}")
        return
    path = lessons()[args.lesson]
    try:
        total = in_class(path, args.sections)
    except ValueError as error:
        parser.error(str(error))
    print("In class  Exercises")
    for section in sections(path):
        if not args.sections or section.number in args.sections:
            print(
                f"{section.teaching:8.1f}  {section.exercises:9.1f}  {section.number or '':2} {section.title}"
            )
    print(f"{total:6}  {'':13} minutes in class")


if __name__ == "__main__":
    main()
