"""Make a printable exam paper from the bank, and its answers as a second file.

Usage, from the checkout: .uv/bin/uv run --extra teach python tools/exam.py OUT [NUMBER ...] [--seed N]
"""

import argparse
import math
import sys
from html import escape
from pathlib import Path

from exam_bank import BANK, TAGS, Item, items, read, worked

from rbflab._course.outline import lesson_number, read_outline
from rbflab_teach.grading.typeset import typeset

MINUTES_A_MARK = 1.5
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font: 11pt/1.5 serif; max-width: 42em; margin: auto }}
h2 {{ font-size: 1.1em; margin-top: 1.5em }}
section {{ break-inside: avoid }}
.name {{ border-bottom: 1px solid; padding-top: 1.5em }}
mtd {{ padding: 0.1em 0.4em }}
/* Brackets grow to fit a matrix only in a font made for maths. Chromium ignores mathvariant. */
math {{ font-family: "Cambria Math", "STIX Two Math", "Latin Modern Math", "DejaVu Math TeX Gyre", math }}
[mathvariant=bold] {{ font-weight: bold }}
</style>
<h1>{title}</h1>
{heading}
{body}
</html>
"""


def chosen(numbers: list[int]) -> list[Item]:
    """These questions or, with none named, all those on the course's lessons."""
    bank = items(BANK)
    if unknown := set(numbers) - set(bank):
        raise ValueError(f"There is no question {min(unknown)}. The bank has 1 to {max(bank)}.")
    if twice := [n for n in numbers if numbers.count(n) > 1]:
        raise ValueError(f"Question {twice[0]} is named twice. Name each question once.")
    taught = set(map(lesson_number, read_outline(BANK.parents[1]).lessons))
    untaught = {
        n for n, item in bank.items() if any(int(tag) not in taught for tag, _ in TAGS.findall(item.question))
    }
    for n in numbers:
        if n in untaught:
            print(f"Question {n} is on a lesson that course.toml leaves out.", file=sys.stderr)
    return [bank[n] for n in numbers or bank if numbers or n not in untaught]


def pages(numbers: list[int], seed: int | None = None, minutes: int | None = None) -> dict[str, str]:
    """Return both pages by file name. Titles and tags are left out, since they can hint at an answer."""
    outline, paper = read_outline(BANK.parents[1]), [worked(item, seed) for item in chosen(numbers)]
    for item in paper:
        if item.is_unchecked:
            print(f"Question {item.number} has no working, so its numbers are as written.", file=sys.stderr)
    marks = sum(item.marks for item in paper)
    facts = [
        outline.lecturer,
        f"{marks} marks in all",
        f"{minutes or 5 * math.ceil(marks * MINUTES_A_MARK / 5)} minutes",
    ]
    facts.append("" if seed is None else f"Version {seed}")
    line = f"<p>{escape(' · '.join(filter(None, facts)))}</p>"

    def page(name: str, title: str, heading: str, texts: list[str]) -> str:
        body = [typeset(read(BANK / f"{name}.md")[0].partition("\n")[2].strip())]
        for place, (item, text) in enumerate(zip(paper, texts, strict=True), start=1):
            body.append(f"<section><h2>Question {place} ({item.marks} marks)</h2>{typeset(text)}</section>")
        return PAGE.format(title=escape(title), heading=heading, body="\n".join(body))

    questions = [TAGS.sub("", item.question) for item in paper]
    return {
        "questions.html": page("questions", outline.title, f'{line}<p class="name">Name:</p>', questions),
        "answers.html": page("answers", f"{outline.title}: answers", line, [item.answer for item in paper]),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Write OUT/questions.html and OUT/answers.html.")
    parser.add_argument("out", type=Path, metavar="OUT", help="a new folder")
    parser.add_argument("numbers", type=int, nargs="*", metavar="NUMBER", help="questions; all by default")
    parser.add_argument(
        "--seed", type=int, metavar="N", help="draw new numbers; the same N gives the same paper"
    )
    parser.add_argument("--minutes", type=int, metavar="N", help=f"default: {MINUTES_A_MARK} for each mark")
    args = parser.parse_intermixed_args(arguments)
    if args.minutes is not None and args.minutes < 1:
        parser.error("--minutes must be 1 or more.")
    try:
        made = pages(args.numbers, args.seed, args.minutes)
        args.out.mkdir(parents=True)
    except FileExistsError:
        parser.error(f"{args.out} exists already. Name a new folder.")
    except ValueError as error:
        parser.error(str(error))
    for name, page in made.items():
        (args.out / name).write_text(page, encoding="utf-8")
        print(f"Wrote {args.out / name}")


if __name__ == "__main__":
    main()
