"""Work that a kernel does while it has nothing else to do, and drops as soon as it has.

A job is a generator function. Wherever it yields, the kernel looks for a cell to run or a control's move.
"""

import asyncio
import io
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from IPython.core.getipython import get_ipython

Job = Callable[[], Iterator[Any]]

QUIET = 0.015  # seconds to wait after a cell or a move, so that its reply goes out first
TURN = 0.002  # seconds for which the job and the kernel each go on, in turn


class _Idle:
    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._steps: Generator[Any, None, None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def add(self, job: Job) -> None:
        """Put a job ahead of the others. After an interruption, it is started again."""
        if shell := get_ipython():
            shell.events.register("pre_execute", self.stop)  # a widget's message sets off these two as well
            shell.events.register("post_execute", self._start)
            self._jobs = [job, *(other for other in self._jobs if other != job)]

    def stop(self) -> None:
        if self._timer and self._steps:
            self._timer.cancel()
            self._steps.close()

    def _start(self) -> None:
        self.stop()
        self._steps = self._all_steps()
        with suppress(RuntimeError):  # IPython in a terminal has no event loop
            self._timer = asyncio.get_running_loop().call_later(QUIET, self._take_a_turn, self._steps)

    def _all_steps(self) -> Generator[Any, None, None]:
        while self._jobs:
            yield from self._jobs[0]()
            del self._jobs[0]

    def _take_a_turn(self, steps: Iterator[Any]) -> None:
        end = time.perf_counter() + TURN
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # no cell asked for any output
            for _ in steps:
                if time.perf_counter() > end:
                    self._timer = asyncio.get_running_loop().call_later(TURN, self._take_a_turn, steps)
                    return


idle = _Idle()
