"""Run a rebuilt notebook, and give each code question the score of the student's best version of it."""

from dataclasses import asdict, dataclass, field

from nbformat import NotebookNode, from_dict, v4
from nbgrader.utils import is_grade, is_solution

from rbflab_teach.grading.explain import NOT_ATTEMPTED, SEE_THE_JUDGE, ErrorReport, own_name, sentence
from rbflab_teach.grading.masters import cell_name, migrated
from rbflab_teach.grading.running import Kernel, Process
from rbflab_teach.grading.scripts import read_script
from rbflab_teach.grading.submissions import Ungradable

MAX_RETRIES = 3
MACHINE_ERRORS = "ImportError", "ModuleNotFoundError", "OSError", "FileNotFoundError", "MemoryError"


@dataclass
class Outcome:
    """What a code question earned, and why. It is stored in its test cell, and all of it may be shown."""

    score: float
    # label, points, earned, what failed, and the student's line where it did
    parts: list[tuple[str, float, float, str, str]] = field(default_factory=list)
    failures: list[tuple[str, str]] = field(default_factory=list)  # outside any part: what, and the line
    notes: list[str] = field(default_factory=list)
    cells: list[int] = field(default_factory=list)  # those that were graded
    timed_out: bool = False
    missing: list[str] = field(default_factory=list)  # modules


class Attempt:
    """One notebook, read and ready to run. Making it parses code, so do that in the main thread."""

    def __init__(self, notebook: NotebookNode, master: NotebookNode) -> None:
        self.notebook, self.cells = notebook, notebook.cells
        self.visible = "\n".join(cell.source for cell in self.cells)
        originals = {cell_name(cell): cell for cell in master.cells if cell_name(cell)}
        self.kinds: dict[int, str] = {}
        self.slots: dict[int, list[int]] = {}  # each test's answer cells
        self.names: dict[int, set[str]] = {}  # and what they should define
        self.for_judge: dict[int, str] = {}  # what the tests may need of the cells that a student can change
        unnamed = {cell.source.rstrip() for cell in master.cells if not cell_name(cell)}
        slots: list[int] = []
        names: set[str] = set()
        for i, cell in enumerate(self.cells):
            original = originals.get(cell_name(cell))
            if original and not is_solution(cell):
                cell.source = migrated(original.source)  # with its hidden tests or mark scheme
            if cell.cell_type == "code":
                role = "test" if is_grade(cell) else "given"
                self.kinds[i] = role if original and not is_solution(cell) else "student"
                if original and is_solution(cell):
                    slots, names = [*slots, i], names | read_script(original.source).defines
                    self.for_judge[i] = read_script(original.source).import_code
                elif not original and cell.source in unnamed:
                    self.for_judge[i] = read_script(cell.source).code
            if is_grade(cell):
                if self.kinds.get(i) == "test":
                    self.slots[i], self.names[i] = slots, names
                slots, names = [], set()
        self.scripts = {i: read_script(self.cells[i].source) for i in self.kinds}
        self.student_cells = [i for i, kind in self.kinds.items() if kind == "student"]
        self.errors: dict[int, list[ErrorReport]] = {}

    def run(self, kernel: Kernel) -> NotebookNode:
        """Return the notebook with its outputs, and with an Outcome in each test cell."""
        self.kernel, results = kernel, {}
        self._send(kernel.judge, "the judge", "new notebook")
        for i, kind in self.kinds.items():
            if self.for_judge.get(i):
                self._send(kernel.judge, "the judge", "given", i, self.for_judge[i])
            if kind == "test":
                above = [v for v in self._defining(self.names[i]) if v < i]
                results[i] = self._test(i, above[-1] if above else None)
            else:
                self.cells[i].outputs = _outputs(self._run(i))
        for i, best in results.items():
            for version in self._retries(i):
                if best[0].score < _points(self.cells[i]):
                    self._run(version)
                    other = self._test(i, version)
                    best = max(other, best, key=lambda each: self._rank(i, each[0]))
            outcome, reply = best
            lines = [
                f"{earned:g} / {points:g}  {label}  {why}\n"
                for label, points, earned, why, _ in outcome.parts
            ]
            reply["text"] += "".join([*lines, *(f"{note}\n" for note in outcome.notes)])
            score = v4.new_output("execute_result", {"text/plain": f"{outcome.score:g}"})
            self.cells[i].outputs = [*_outputs(reply), score]
            self.cells[i].metadata.outcome = from_dict(asdict(outcome))
        return self.notebook

    def _defining(self, names: set[str]) -> list[int]:
        """Return the student's cells that define any of these names."""
        return [i for i in self.student_cells if names & (self.scripts[i].defines | self.scripts[i].imports)]

    def _rank(self, test: int, outcome: Outcome) -> tuple[float, bool, list[int]]:
        """Of equal scores, show a real attempt, and the last one."""
        return outcome.score, bool(set(outcome.cells) & set(self._defining(self.names[test]))), outcome.cells

    def _retries(self, test: int) -> list[int]:
        """Return the versions of an answer to try after the whole notebook has run, the last first."""
        versions = self._defining(self.names[test])
        above = [v for v in versions if v < test]
        if above:
            needed: set[str] = set()
            cells = above[-1:]
            while new := set().union(*(self.scripts[i].uses for i in cells)) - needed - self.names[test]:
                needed |= new
                cells = self._defining(needed)
            if not any(i > test for i in self._defining(needed)):
                versions.remove(above[-1])  # nothing that it uses has changed since its test
        return sorted(versions, key=lambda v: (v not in self.slots[test], -v))[:MAX_RETRIES]

    def _send(
        self, process: Process, where: str, kind: str, i: int = 0, code: str = "", **more: list
    ) -> dict:
        answers = sorted(set().union(*self.names.values()))
        request = {"skip": [], "defines": [], "answers": answers} | more
        return self.kernel.run(process, where, kind=kind, index=i, code=code, **request)

    def _run(self, i: int) -> dict:
        """The student's process runs their cells, the judge runs the tests, and both run the given cells."""
        script, kind, worker = self.scripts[i], self.kinds[i], self.kernel.worker
        where = cell_name(self.cells[i]) or f"a cell that the student added ({script.lines[0][:40]!r})"
        if kind != "student" and script.bad_lines:
            raise Ungradable(f"the assignment's own cell {where} has a syntax error")
        if kind == "test":
            self._send(worker, where, kind)
        else:
            # A stub that was left in must not take the place of an answer written elsewhere.
            skip = [line for line, name in script.stubs.items() if self._defining({name})]
            defines = sorted(script.defines | script.imports)
            reply = self._send(worker, where, kind, i, script.code, skip=skip, defines=defines)
            self.errors[i] = [ErrorReport("SyntaxError", place=(i, line)) for line in script.bad_lines[:1]]
            self.errors[i] += [ErrorReport(**error | {"safe": False}) for error in reply["errors"]]
        if script.bad_lines:
            reply["text"] += f"Syntax error in line {script.bad_lines[0]}\n"
        if kind == "student":
            return reply
        judged = self._send(self.kernel.judge, where, kind, i, script.code)
        errors = [ErrorReport(**error) for error in judged["errors"]]
        if kind == "test":
            reply, self.errors[i] = judged, errors
        in_parts = [ErrorReport(**part[3]) for part in judged.get("parts", []) if part[3]]
        # A failure of the assignment or of this machine must not pass for a wrong answer.
        set_up = kind == "given" and not any(is_solution(cell) for cell in self.cells[:i])
        for error in self.errors[i] + errors + in_parts:
            if error.kind == "NotData" and kind == "test":
                raise Ungradable(f"the test {where} hands the answer a {error.message}; {SEE_THE_JUDGE}")
            if error.place is None and (set_up or error.kind in MACHINE_ERRORS):
                raise Ungradable(f"the assignment's own cell {where} failed ({error.kind})")
        return reply

    def _test(self, i: int, version: int | None) -> tuple[Outcome, dict]:
        reply, points = self._run(i), _points(self.cells[i])
        errors, parts = list(self.errors[i]), reply.get("parts", [])
        outcome = Outcome(0, notes=reply.get("notes", []), cells=self.slots[i])
        if version is not None and version not in self.slots[i]:
            outcome.cells = [version]
        outcome.failures = [self._explain(error) for error in errors]
        # Parts are in proportion, so that changing a cell's points needs no other change.
        scale = 1 if errors or not parts else points / sum(part[1] for part in parts)
        for label, worth, earned, error in parts:
            errors = [*errors, ErrorReport(**error)] if error else errors
            why = self._explain(errors[-1]) if error else ("", "")
            outcome.parts.append((label, round(scale * worth, 2), round(scale * earned, 2), *why))
        if parts:
            score = scale * sum(part[2] for part in parts)
        else:
            score = 0 if errors else reply.get("value", points)
        outcome.score = round(min(max(0, score), points), 2)
        if outcome.score < points:
            self._add_causes(outcome, errors, answered=version is not None)
            outcome.timed_out = reply["timed_out"] or any(e.kind == "OutOfTime" for e in errors)
        return outcome, reply

    def _add_causes(self, outcome: Outcome, errors: list[ErrorReport], answered: bool) -> None:
        """Add the statements that failed before the test, where they may be why it failed."""
        kinds = {error.kind for error in errors}
        earlier = [error for i in outcome.cells for error in self.errors.get(i, [])]
        undefined = {error.name for error in errors if error.kind == "NameError"}
        if undefined:
            broken = {i for i in self.student_cells if undefined & self.scripts[i].broken}
            suspects = (set(self._defining(undefined | {"*"})) | broken) - set(outcome.cells)
            earlier += [error for i in sorted(suspects) for error in self.errors.get(i, [])]
        if not answered and "NotImplementedError" in kinds and not outcome.score:
            outcome.parts, outcome.notes, outcome.failures = [], [], [(NOT_ATTEMPTED, "")]
        elif kinds & {"NameError", "NotImplementedError"}:
            outcome.failures += [self._explain(error) for error in earlier[:3]]
            errors += earlier
        lost = [e for e in errors if e.kind == "ModuleNotFoundError" and own_name(e, self.visible)]
        outcome.missing = sorted({error.name for error in lost})

    def _explain(self, error: ErrorReport) -> tuple[str, str]:
        cell, number = error.place or (-1, 0)
        lines = self.scripts[cell].lines if cell in self.student_cells else []
        line = f"Line {number}: {lines[number - 1].strip()}" if 0 < (number or 0) <= len(lines) else ""
        return sentence(error, self.visible), line


def _points(cell: NotebookNode) -> float:
    return float(cell.metadata.nbgrader.points)


def _outputs(reply: dict) -> list[NotebookNode]:
    text = reply["text"].encode(errors="replace").decode()
    printed = [v4.new_output("stream", text=text)] if text else []
    return printed + [v4.new_output("display_data", {"image/png": png}) for png in reply["pictures"]]
