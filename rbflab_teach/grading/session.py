"""What the student's process and the judge both do: run a cell's statements, against a clock."""

import __future__

import _thread
import ast
import gc
import io
import linecache
import os
import re
import signal
import sys
import threading
import time
import traceback
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from rbflab_teach.hidden import Failed

CHARACTERS, PICTURES = 20_000, 10  # kept of a cell's output
STUDENT_FILE = re.compile(r"<your cell (\d+)>")


class OutOfTime(BaseException):
    """Not a KeyboardInterrupt, which scikit-learn's networks catch."""


class NotData(BaseException):
    """A test tried to hand the student's code something that cannot cross to it."""


def processor_seconds() -> float:
    """Return the time used by this process and by all that it started."""
    seconds = sum(os.times()[:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds


def stop_child_processes() -> None:
    """Left running, they would use up the time of later cells."""
    from multiprocessing.pool import Pool  # here, since few notebooks need it

    for each in gc.get_objects():
        if issubclass(type(each), Pool):  # a pool replaces the processes that are killed
            each.terminate()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()


class Clock:
    """Interrupts a cell that has used up its processor time, and again after each further sixth of it."""

    def __init__(self) -> None:
        self.seconds, self.deadline, self.running, self.alarms = 0.0, 0.0, False, 0
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self, seconds: float) -> None:
        self.seconds, self.deadline, self.alarms = seconds, processor_seconds() + seconds, 0
        signal.signal(signal.SIGINT, self._ring)

    def attempt(self, action: Callable[[], Any]) -> tuple[Any, BaseException | None]:
        """Return what the action returns, or what it raises."""
        alarms, running = self.alarms, self.running
        try:
            self.running = True
            return action(), None
        except BaseException as error:
            return None, error
        finally:
            self.running = running
            if self.alarms > alarms:
                stop_child_processes()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Hold alarms back while a message is under way. One that is due rings first."""
        if time.process_time() > self.deadline:
            self._ring()
        running, self.running = self.running, False
        try:
            yield
        finally:
            self.running = running

    def _watch(self) -> None:
        while True:
            time.sleep(0.2)
            if self.running and processor_seconds() > self.deadline:
                if sys.platform == "win32":
                    _thread.interrupt_main()
                else:  # only a real signal wakes code that waits for its pool
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def _ring(self, *_: object) -> None:
        if self.running and (now := processor_seconds()) > self.deadline:
            self.deadline = now + self.seconds / 6
            self.alarms += 1
            raise OutOfTime


class Output(io.TextIOBase):
    """What a cell shows, up to a fixed allowance."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""
        self.pictures: list[str] = []

    def write(self, text: str) -> int:
        self.text += text[: CHARACTERS - len(self.text)]
        return len(text)


class Publisher(DisplayPublisher):
    """Keeps text and pictures. HTML and scripts would run in the marker's browser."""

    output = Output()

    def publish(self, data: dict, *_: Any, **__: Any) -> None:
        if not (picture := data.get("image/png")):
            self.output.write(f"{data.get('text/plain', '')}\n")
        elif len(self.output.pictures) < PICTURES and len(picture) < 1e6:
            self.output.pictures.append(picture if isinstance(picture, str) else b64encode(picture).decode())

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    """IPython, with no shell commands and no windows."""

    def system(self, cmd: str) -> None:  # type: ignore[override]
        print("Shell commands are not run in grading.")

    def getoutput(self, *_: Any, **__: Any) -> SList:
        return SList()

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


class Session:
    """One notebook's state."""

    def __init__(self) -> None:
        self.clock = Clock()
        config = Config(HistoryManager={"enabled": False})
        self.shell = Shell.instance(config=config, display_pub_class=Publisher)
        for name in "pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "reset":
            self.shell.register_magic_function(lambda line: None, "line", name)
        self.assignment_names: dict[str, Any] = {"__name__": "__main__"}
        self.flags = 0  # as in Jupyter, `from __future__ import annotations` holds from there on

    def run_cell(
        self, kind: str, statements: list[ast.stmt], file: str, defines: list[str], answers: list[str]
    ) -> dict:
        """Return the cell's errors. It `defines` some names, and the master's answers define `answers`."""
        raise NotImplementedError

    def run(self, kind: str, index: int, code: str, skip: list[int], seconds: float, **names: list) -> dict:
        """Run a student's cell, a given cell or a test, less the statements at the lines in `skip`."""
        file = f"<your cell {index}>" if kind == "student" else f"<{kind} cell {index}>"
        linecache.cache[file] = len(code), None, code.splitlines(keepends=True), file
        statements = [each for each in ast.parse(code).body if each.lineno not in skip]
        output = self.capture()
        self.clock.start(seconds)
        reply = self.run_cell(kind, statements, file, **names)
        timed_out = self.clock.alarms > 0
        self.clock.attempt(lambda: self.shell.events.trigger("post_execute"))  # shows and closes figures
        return reply | {"text": output.text, "pictures": output.pictures, "timed_out": timed_out}

    def capture(self) -> Output:
        """Return what will be shown from now on."""
        output = Publisher.output = sys.stdout = sys.stderr = Output()  # type: ignore[assignment]
        return output

    def run_assignment(self, statements: list[ast.stmt], file: str) -> tuple[Any, BaseException | None]:
        """Return the last statement's value, or the first error."""
        value, error = None, None
        for statement in statements:
            value, error = self.execute(statement, file, self.assignment_names)
            if error is not None:
                break
        return value, error

    def execute(self, statement: ast.stmt, file: str, names: dict) -> tuple[Any, BaseException | None]:
        def action() -> Any:
            if isinstance(statement, ast.Expr):
                return eval(compile(ast.Expression(statement.value), file, "eval"), names)
            code = compile(ast.Module([statement], []), file, "exec", self.flags)
            self.flags |= code.co_flags & __future__.annotations.compiler_flag
            return exec(code, names)

        return self.clock.attempt(action)

    def describe(self, error: BaseException) -> dict:
        """Return the facts of an error: see explain.ErrorReport."""
        frames = traceback.extract_tb(error.__traceback__)
        places = [(int(m[1]), f.lineno) for f in frames if (m := STUDENT_FILE.fullmatch(f.filename))]
        known = (c for c in type(error).__mro__ if c.__module__.split(".")[0] in ("builtins", "numpy"))
        message = self.clock.attempt(lambda: str(error)[:500])[0] or ""
        cells = [f for f in frames if f.filename.startswith("<")]
        print(*traceback.format_list(cells[-8:]), f"{type(error).__name__}: {message}", sep="")
        return {
            "kind": (type(error) if isinstance(error, OutOfTime | NotData) else next(known)).__name__,
            "message": message,
            "safe": isinstance(error, Failed),
            "name": str(getattr(error, "name", None) or ""),
            "place": places[-1] if places else getattr(error, "place", None),  # as the other process found it
        }
