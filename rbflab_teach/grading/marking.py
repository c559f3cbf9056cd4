"""Prepare a notebook for the marker: its written answers in place, and nothing of the student's able to run.

The formgrader puts a cell's Markdown and outputs into a signed-in page as they are. So the student's text is
stored already typeset, and of the outputs only text and pictures are kept.
"""

import hashlib
import json
import re
from urllib.parse import quote

from nbformat import NotebookNode, v4
from nbgrader.utils import is_grade, is_locked, is_solution

from rbflab_teach.grading.edition import Edition
from rbflab_teach.grading.gradebook import Grounds
from rbflab_teach.grading.masters import cell_name
from rbflab_teach.grading.senders import Entry
from rbflab_teach.grading.submissions import SubmittedCell, is_written, own_words, saved_outputs
from rbflab_teach.grading.typeset import typeset
from rbflab_teach.grading.wording import OtherWording, fingerprint

OTHER_WORDING = "**This student's copy sets the question otherwise. Mark their work on this:**"
SAVED = "*When the student saved the notebook, one of their cells showed this:*"
LACKING = "**This question is not in this student's copy.**"


def for_marker(
    notebook: NotebookNode,
    rebuilt: NotebookNode,
    edition: Edition,
    wording: dict[str, OtherWording],
    entry: Entry,
) -> None:
    """Give a notebook that has been run the answers of `rebuilt`, its student's wordings and their files."""
    answers = {cell_name(cell): cell for cell in rebuilt.cells if is_written(cell)}
    originals = {cell_name(cell): cell.source for cell in edition.master.cells}
    prompts = {cell_name(q.prompt): name for name, q in edition.questions.items() if q.prompt}
    beside = entry.pictures
    notebook.cells = [cell for cell in notebook.cells if "beside" not in cell.metadata]
    for cell in notebook.cells:
        if cell.cell_type != "markdown" or not (name := cell_name(cell)):
            continue
        if name in answers:
            _set_text(cell, answers[name].source, answers[name].get("attachments"))
        elif name in prompts:
            cell.source = originals[name]
            if other := wording.get(prompts[name]):
                notice = f"{OTHER_WORDING}\n\n{other.text}" if other.text else LACKING
                cell.source += f"\n\n---\n\n{_as_html(notice)}"
    for i, (file, picture) in enumerate(beside.items()):
        cell = v4.new_markdown_cell(id=f"beside-{i}", metadata={"beside": True})
        shown = f"![](<{quote(file, errors='replace')}>)" if picture else "It is not shown here."
        _set_text(cell, f"`{file}` was sent beside the notebook.\n\n{shown}", beside)
        notebook.cells.append(cell)
    for i, output in enumerate(_lost_outputs(notebook, entry, edition)):
        cell = v4.new_markdown_cell(id=f"saved-{i}", metadata={"beside": True})
        _set_text(cell, f"{SAVED}\n\n{output.source}", output.attachments)
        notebook.cells.append(cell)
    make_inert(notebook)


def make_inert(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [kept for output in cell.outputs if (kept := _inert_output(output))]
        elif (is_solution(cell) or not cell_name(cell)) and not cell.metadata.get("typeset"):
            cell.cell_type = "markdown"
            _set_text(cell, cell.source, cell.get("attachments"))


def find_grounds(
    notebook: NotebookNode,
    rebuilt: NotebookNode,
    edition: Edition,
    wording: dict[str, OtherWording],
    entry: Entry,
) -> dict[str, Grounds]:
    """Return each question's automatic score, and all else that a mark by hand rests on."""
    answers = {cell_name(cell): cell for cell in rebuilt.cells if is_written(cell)}
    stubs = {cell_name(cell): cell.source for cell in edition.blank.cells}
    grounds = {}
    for cell in filter(is_grade, notebook.cells):
        name, points = str(cell_name(cell)), float(cell.metadata.nbgrader.points)
        prompt = fingerprint(edition.questions[name].text)
        now = Grounds(notebook.metadata.graded.work, None, points, prompt, other_wording=name in wording)
        if not (answer := answers.get(name)):
            now.score = cell.metadata.outcome.score
        elif not answer.metadata.left_blank:
            now.answer = answer_digest(answer)
        else:
            now.score = 0 if answer.source == stubs[name] else None
            now.elsewhere = digests(own_words(entry.file.cells, edition.blank), entry)
            now.outputs = digests(_lost_outputs(notebook, entry, edition))
        grounds[name] = now
    return grounds


def answer_digest(cell: NotebookNode) -> str:
    return _digest(cell.source, cell.get("attachments", {}))


def digests(pieces: list[SubmittedCell], entry: Entry | None = None) -> list[str]:
    """Name each piece of a student's work, and each file that is beside the entry."""
    files = [_digest(file.student, file.checksum) for file in entry.beside] if entry else []
    return [_digest(piece.source, piece.attachments) for piece in pieces] + files


def _digest(*shown: object) -> str:
    return hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:16]


def _lost_outputs(notebook: NotebookNode, entry: Entry, edition: Edition) -> list[SubmittedCell]:
    """Return the saved outputs that running the student's cells here did not bring back."""
    outputs = [out for cell in notebook.cells if not is_locked(cell) for out in cell.get("outputs", [])]
    known = [out.get("text") or out.get("data", {}).get("image/png", "") for out in outputs]
    return saved_outputs(entry.file.cells, edition.blank, "\n".join(known))


def _set_text(cell: NotebookNode, text: str, pictures: dict | None) -> None:
    cell.source, cell.metadata.typeset = _as_html(text, pictures), True
    cell.pop("attachments", None)


def _as_html(text: str, pictures: dict | None = None) -> str:
    """Return one line of HTML, which Markdown and MathJax leave as it is."""
    page = re.sub(r"[\n\r$\\`]", lambda found: f"&#{ord(found[0])};", typeset(text, pictures))
    return f'<div class="tex2jax_ignore">{page}</div>'


def _inert_output(output: NotebookNode) -> NotebookNode | None:
    if "data" not in output:  # printed text or an error, which the formgrader escapes
        return output
    kept = {kind: output.data[kind] for kind in ("text/plain", "image/png") if kind in output.data}
    if not re.fullmatch(r"[A-Za-z0-9+/=\s]*", kept.get("image/png", "")):
        del kept["image/png"]
    output.data, output.metadata = kept, {}
    return output if kept else None
