"""Run several notebooks at once. The threads only wait for students' processes."""

import queue
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from copy import deepcopy
from functools import cache

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from rbflab_teach.grading.attempts import Attempt
from rbflab_teach.grading.confinement import Box
from rbflab_teach.grading.edition import Edition
from rbflab_teach.grading.explain import NOT_ATTEMPTED, SEE_THE_JUDGE
from rbflab_teach.grading.intake import Submission
from rbflab_teach.grading.masters import cell_name
from rbflab_teach.grading.running import Kernel, Process
from rbflab_teach.grading.submissions import Ungradable, rebuild

Result = tuple[Submission, NotebookNode | str]


def run_all(
    files: list[Submission],
    stored_result: Callable[[Submission], NotebookNode | None],
    edition: Edition,
    box: Box,
    seed: int,
    jobs: int,
) -> Generator[Result, None, None]:
    """Yield each file with its notebook as run, now or before, or with the reason why it cannot be."""
    stop = threading.Event()
    running: dict[Future, Submission] = {}
    idle: queue.SimpleQueue[Process] = queue.SimpleQueue()  # judges, kept since their imports are slow

    def run(attempt: Attempt) -> NotebookNode | str:
        started = []
        try:
            started.append(worker := Process(box, "worker"))
            try:
                judge = idle.get_nowait()
            except queue.Empty:
                judge = Process(box, "judge", RBFLAB_SEED=str(seed))
            started.append(judge)
            result = attempt.run(Kernel(worker, judge, stop))
            idle.put(started.pop())
            return result
        except Exception as error:
            return _problem(error)
        finally:
            for process in started:
                process.kill()

    @cache
    def failed_by_master() -> set[str]:
        return _failed_asserts(pool.submit(run, Attempt(_solved(edition), edition.master)).result())

    def confirmed(result: NotebookNode | str) -> NotebookNode | str:
        """Plain asserts may count on sharing a process with the answer. Then no answer can pass them."""
        if (failed := _failed_asserts(result)) and (unfair := failed & failed_by_master()):
            return f"the master's own solution fails {min(unfair)} too; {SEE_THE_JUDGE}"
        return result

    def collect(leave: int) -> Iterator[Result]:
        while len(running) > leave:
            # With no time-out, Windows would not notice Ctrl-C.
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), confirmed(future.result())

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for file in files:
                if known := file.problem or stored_result(file):
                    yield file, known
                    continue
                try:
                    attempt = Attempt(rebuild(file.cells, edition.blank), edition.master)
                except Exception as error:
                    yield file, _problem(error)
                    continue
                running[pool.submit(run, attempt)] = file
                yield from collect(leave=jobs)  # one waits its turn, so that no job is idle
            yield from collect(leave=0)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
            while not idle.empty():
                idle.get().kill()


def _solved(edition: Edition) -> NotebookNode:
    notebook = deepcopy(edition.blank)
    for cell, original in zip(notebook.cells, edition.master.cells, strict=True):
        if is_solution(cell):
            cell.source = original.source
    return notebook


def _failed_asserts(result: NotebookNode | str) -> set[str]:
    """Return the tests with no parts that were attempted, and failed."""
    cells = [] if isinstance(result, str) else result.cells
    outcomes = {str(cell_name(cell)): cell.metadata.outcome for cell in cells if "outcome" in cell.metadata}
    return {
        name
        for name, outcome in outcomes.items()
        if not outcome.parts and any(why != NOT_ATTEMPTED for why, _ in outcome.failures)
    }


def _problem(error: Exception) -> str:
    """Whatever one file does, the rest of the class is graded."""
    if isinstance(error, Ungradable):
        return str(error)
    return f"grading failed with {type(error).__name__}: {str(error)[:200]}"
