"""Read a student's notebook, and rebuild it in the shape of the assignment."""

import json
import re
from copy import deepcopy
from textwrap import indent
from typing import NamedTuple

from nbformat import NotebookNode, from_dict, v4
from nbgrader.utils import is_grade, is_locked, is_solution

from rbflab_teach.grading.masters import PLAIN_CHECKSUM, cell_name, checksum
from rbflab_teach.grading.scripts import read_script
from rbflab_teach.grading.typeset import INLINE_PICTURE

NOT_FOUND = "This answer cell was deleted, and no text was found in its place."
ELSEWHERE = "*This answer cell was left blank. The student wrote this elsewhere, and it may hold the answer:*"
BESIDE = "*Sent beside the notebook, and listed at its end:*"
PICTURE_TYPES = "image/png", "image/jpeg", "image/gif"
OUTPUT_TYPES = *PICTURE_TYPES, "text/latex", "text/markdown", "text/plain", "text/html"  # the best first
OUTPUT_CHARACTERS = 5000


class Ungradable(Exception):
    """One submission cannot be graded. The message goes into its row."""


class SubmittedCell(NamedTuple):
    """What is kept of a submitted cell. None of it has a say in an automatic score but its source."""

    kind: str
    source: str
    name: str
    attachments: dict
    as_given: bool  # a read-only cell, just as it was handed out, though the master may have changed since
    origin: str = ""  # the start of the checksum that it was handed out with
    points: float = 0  # which that checksum covers
    untouched: bool = False  # the checksum still fits
    outputs: list[list[str]] = []  # each with its type


def read_cells(data: bytes) -> list[SubmittedCell]:
    """Read a notebook without validating it: editors leave flaws that do not matter here."""
    try:
        try:
            notebook = json.loads(data)
        except UnicodeDecodeError:
            notebook = json.loads(data.decode("cp1252", errors="replace"))
        sheets = notebook.get("worksheets") or [notebook]  # format 3 has worksheets
        return [_read_cell(cell) for sheet in sheets for cell in sheet["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Ungradable("the file is truncated or is not a notebook; it must be sent again") from error


def _read_cell(cell: dict) -> SubmittedCell:
    text = "".join(cell.get("source") or cell.get("input") or "")
    source = text.replace("\r\n", "\n").rstrip().encode(errors="replace").decode()
    metadata = cell.get("metadata") or {}
    role = metadata.get("nbgrader") or {}
    plain = from_dict({"cell_type": cell["cell_type"], "source": source, "metadata": {"nbgrader": role}})
    origin = str(role.get("checksum") or metadata.get(PLAIN_CHECKSUM))
    try:
        untouched, points = origin == checksum(plain), float(role.get("points") or 0)
    except (KeyError, TypeError, ValueError):
        untouched, points = False, 0
    as_given = untouched and is_locked(plain)
    outputs = [] if untouched else list(filter(None, map(_read_output, cell.get("outputs") or [])))
    attachments = {
        name: {kind: "".join(data) for kind, data in bundle.items() if kind in PICTURE_TYPES}
        for name, bundle in (cell.get("attachments") or {}).items()
    }
    name = role.get("grade_id") or cell.get("id") or metadata.get("id")  # Colab moves the id
    origin = origin[:8] if re.match("[0-9a-f]{8}", origin) else ""
    return SubmittedCell(
        plain.cell_type, source, str(name), attachments, as_given, origin, points, untouched, outputs
    )


def _read_output(output: dict) -> list[str] | None:
    """Return the type and the contents of what an output shows. An error shows nothing of the student's."""
    data = dict(output.get("data") or {"text/plain": output.get("text", "")})
    if len(data) > 1 and "".join(data.get("text/plain", "")).startswith("<"):
        del data["text/plain"]  # only the name of an object
    kind = next((kind for kind in OUTPUT_TYPES if kind in data), None)
    if kind is None:
        return ["text/plain", f"An output of type {min(data)}. To see it, open the student's own file."]
    contents = "".join(data[kind]).strip().encode(errors="replace").decode()
    words = contents if kind == "text/plain" else INLINE_PICTURE.sub("", contents)
    whole = kind in PICTURE_TYPES or len(words) <= OUTPUT_CHARACTERS  # half a photograph shows nothing
    return [kind, contents if whole else words[:OUTPUT_CHARACTERS]] if contents else None


def rebuild(
    cells: list[SubmittedCell], blank: NotebookNode, beside: dict[str, dict] | None = None
) -> NotebookNode:
    """Return the blank assignment with the student's answers in it.

    Every cell of the assignment appears once and in order, whatever was copied, edited or deleted. A cell
    that the student added stays behind the assignment's cell that it followed. A written answer is left
    blank only if nothing could be the answer. `beside` names the files sent with it, with their pictures.
    """
    if not is_assignment(cells, blank):
        raise Ungradable("wrong assignment: the notebook has none of this assignment's questions")
    notebook, beside = deepcopy(blank), beside or {}
    slots = notebook.cells
    answers, added, seen = _sort_cells(cells, slots)
    texts = {i: [cell for cell in added[i] if cell.kind != "code"] for i in added}
    files = [_text(f"{BESIDE} {', '.join(f'`{name}`' for name in beside)}", beside)] if beside else []

    used: list[SubmittedCell] = []
    for i, slot in enumerate(slots):
        own = [answers[i]] if i in answers else []
        if is_written(slot):
            # The answer may be in a new cell just above or below the one provided, or may go on in one.
            own += texts[i] if own else texts[i - 1] + texts[i]
            used += own
            slot.metadata.left_blank = not own
            if not own and (elsewhere := own_words(cells, blank) + saved_outputs(cells, blank)):
                own = [_text(ELSEWHERE), *elsewhere]
            if not own and i not in seen:
                own = [_text(NOT_FOUND)]
            own += files
        if own:
            _fill(slot, own)

    notebook.cells = []
    for i in added:
        notebook.cells += [slots[i]] if i >= 0 else []
        notebook.cells += [_plain(cell) for cell in added[i] if cell.kind == "code" or cell not in used]
    for i, cell in enumerate(notebook.cells):
        cell.id = f"cell-{i}"
    return notebook


def is_written(cell: NotebookNode) -> bool:
    """Return whether a cell is an answer that a person marks."""
    return is_solution(cell) and is_grade(cell)


def is_assignment(cells: list[SubmittedCell], blank: NotebookNode) -> bool:
    names = {cell_name(slot) or slot.id for slot in blank.cells}
    given = {slot.source for slot in blank.cells if not is_solution(slot)}
    return (
        any(cell.name in names for cell in cells)
        or len(given & {cell.source for cell in cells}) > len(given) / 3
        or any(_answers_something(cell, blank.cells) for cell in cells)
    )


def own_cells(cells: list[SubmittedCell], blank: NotebookNode) -> list[SubmittedCell]:
    """Return the cells that the student has added or changed."""
    given = {slot.source for slot in blank.cells} - {""}
    return [
        cell
        for cell in cells
        if (cell.source or cell.outputs) and not (cell.untouched or cell.as_given or cell.source in given)
    ]


def own_words(cells: list[SubmittedCell], blank: NotebookNode) -> list[SubmittedCell]:
    """Return all that the student typed, as text. Only imports and bare definitions cannot be an answer."""
    handed_out = {line.strip() for slot in blank.cells for line in slot.source.splitlines()} | {""}
    prompts = {cell_name(slot) or slot.id for slot in blank.cells if not is_solution(slot)}
    found = []
    for cell in own_cells(cells, blank):
        text = cell.source
        if cell.kind == "code":
            script = read_script(cell.source)
            lines = [line for n, line in enumerate(script.lines, start=1) if n not in script.wordless]
            text = "\n".join(line for line in lines if line.strip() not in handed_out)
            text = text and f"```\n{text}\n```"
        elif cell.name in prompts:
            text = "\n".join(line for line in text.splitlines() if line.strip() not in handed_out)
        found += [cell._replace(kind="markdown", source=text)] if text else []
    return found


def saved_outputs(cells: list[SubmittedCell], blank: NotebookNode, known: str = "") -> list[SubmittedCell]:
    """Return what the student's own cells showed when the file was saved, less what is in `known`."""
    found = []
    for cell in own_cells(cells, blank):
        for kind, contents in (output for output in cell.outputs if output[1] not in known):
            if kind in PICTURE_TYPES:
                found.append(_text("![](attachment:output)", {"output": {kind: contents}}))
            else:
                found.append(_text(f"```\n{contents}\n```" if kind == "text/plain" else contents))
    return found


def _answers_something(cell: SubmittedCell, slots: list[NotebookNode]) -> bool:
    asked = {name for slot in slots if is_solution(slot) for name in read_script(slot.source).stubs.values()}
    return cell.kind == "code" and bool(asked & read_script(cell.source).defines)


def _sort_cells(
    cells: list[SubmittedCell], slots: list[NotebookNode]
) -> tuple[dict[int, SubmittedCell], dict[int, list[SubmittedCell]], set[int]]:
    """Return each slot's answer, the added cells that follow each (-1 is the top), and the slots found."""
    by_name = {cell_name(slot) or slot.id: i for i, slot in enumerate(slots)}
    by_source = {slot.source: i for i, slot in enumerate(slots) if not is_solution(slot)}
    stubs = {slot.source for slot in slots if is_solution(slot)}
    answers: dict[int, SubmittedCell] = {}
    added: dict[int, list[SubmittedCell]] = {i: [] for i in range(-1, len(slots))}
    seen, place = set(), -1
    for cell in cells:
        i = by_name.get(cell.name, by_source.get(cell.source))
        if i is None and place + 1 < len(slots) and slots[place + 1].source == cell.source:
            seen.add(place + 1)  # a blank answer that has lost its name
        if i is not None and i not in seen:
            seen.add(i)
            place = i
        if not cell.source or cell.source in stubs or cell.source in by_source:
            continue
        if (cell.as_given or cell.untouched) and cell.kind != "code":
            continue  # a prompt that the instructor has since reworded or removed
        if i is not None and is_solution(slots[i]):
            if answers.setdefault(i, cell).source != cell.source:
                added[place].append(cell)  # a second version runs where it stands, as it did for the student
        elif i is not None and cell.kind != "code":  # an edited prompt may hold the answer
            given = set(slots[i].source.splitlines())
            if new := [line for line in cell.source.splitlines() if line not in given]:
                added[place].append(cell._replace(source="\n".join(new)))
        elif i is None or not is_grade(slots[i]):
            added[place].append(cell)  # an edited set-up cell may import something
        elif not cell.as_given and (_answers_something(cell, slots) or read_script(cell.source).imports):
            added[i - 1].append(cell)  # typed into the self-check
    return answers, added, seen


def _text(source: str, attachments: dict | None = None) -> SubmittedCell:
    return SubmittedCell("markdown", source, "", attachments or {}, False)


def _fill(slot: NotebookNode, cells: list[SubmittedCell]) -> None:
    sources = []
    for i, cell in enumerate(cells):
        source = cell.source
        if slot.cell_type == "code":
            source = source if cell.kind == "code" else indent(source, "# ")
        elif cell.kind == "code":
            source = f"```\n{source}\n```"
        elif cell.attachments:
            # Jupyter calls every pasted picture image.png.
            prefix = f"{i}/" if i else ""
            source = source.replace("attachment:", f"attachment:{prefix}")
            pictures = {prefix + name: picture for name, picture in cell.attachments.items()}
            slot.setdefault("attachments", {}).update(from_dict(pictures))
        sources.append(source)
    slot.source = "\n\n".join(sources)


def _plain(cell: SubmittedCell) -> NotebookNode:
    plain = v4.new_code_cell() if cell.kind == "code" else v4.new_markdown_cell()
    _fill(plain, [cell])
    return plain
