"""Start the judge and a notebook's process, carry their messages, and stop them at a limit."""

import json
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import psutil

from rbflab_teach.grading import wire
from rbflab_teach.grading.confinement import Box
from rbflab_teach.grading.submissions import Ungradable

CELL_SECONDS = 30.0  # of processor time, so that a busy machine changes no grade
WALL_SECONDS = 600.0
GIGABYTES = 4.0
REPLY_BYTES = 20_000_000


class Process:
    """worker.py or judge.py, running in a box of its own."""

    def __init__(self, box: Box, module: str, **variables: str) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="rbflab-", ignore_cleanup_errors=True)
        self.process = box.start(["-m", f"{__package__}.{module}"], Path(self.scratch.name), variables)
        self.root = psutil.Process(self.process.pid)

    def exchange(self, kind: bytes, body: bytes) -> tuple[bytes, bytes]:
        assert self.process.stdin and self.process.stdout
        wire.send(self.process.stdin, kind, body)
        return wire.receive(self.process.stdout)

    def kill(self) -> None:
        for member in self._family():
            with suppress(psutil.Error):
                member.kill()
        self.process.wait()
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()
        self.scratch.cleanup()

    def _family(self) -> list[psutil.Process]:
        try:
            return [*self.root.children(recursive=True), self.root]
        except psutil.Error:
            return []

    def usage(self) -> tuple[float, int]:
        """Return the processor seconds of this and all that it started, and a bound on their memory."""
        seconds, size = 0.0, 0
        for member in self._family():
            with suppress(psutil.Error):
                seconds += sum(member.cpu_times()[:4])
                size += member.memory_info().rss
        return seconds, size

    def memory(self) -> int:
        """Return their bytes of memory, with the pages that they share counted once. This is slow."""
        size = 0
        for member in self._family():
            with suppress(psutil.Error):
                memory = member.memory_full_info()
                size += memory.pss if sys.platform == "linux" else memory.uss
        return size


class Kernel:
    """One notebook's process, and its judge. Setting `stop` abandons them."""

    def __init__(self, worker: Process, judge: Process, stop: threading.Event) -> None:
        self.worker, self.judge, self.stop = worker, judge, stop

    def run(self, process: Process, where: str, **request: object) -> dict:
        """Return one process's reply for one cell. `where` names the cell if there is no reply."""
        body = json.dumps(request | {"seconds": CELL_SECONDS}).encode()
        started, used = time.monotonic(), {each: each.usage()[0] for each in (self.worker, self.judge)}
        reply: Future[dict] = Future()
        threading.Thread(target=self._carry, args=[process, body, reply], daemon=True).start()
        while not self.stop.is_set():
            try:
                with suppress(TimeoutError):
                    return reply.result(timeout=0.25)
            except OverflowError:
                raise Ungradable(f"over {wire.MAX_MEGABYTES} MB was passed at once in {where}") from None
            except (EOFError, OSError, ValueError):
                raise Ungradable(f"the kernel died in {where}") from None
            for each, before in used.items():
                seconds, size = each.usage()
                if size > GIGABYTES * 1e9 and each.memory() > GIGABYTES * 1e9:
                    raise Ungradable(f"used over {GIGABYTES:g} GB of memory in {where}")
                if seconds - before > 3 * CELL_SECONDS:
                    raise Ungradable(f"timed out in {where} and could not be interrupted")
            if time.monotonic() - started > WALL_SECONDS:
                raise Ungradable(
                    f"timed out in {where} after {WALL_SECONDS:g} seconds by the clock; "
                    "the code waits for something, or the machine was too busy"
                )
        raise Ungradable("grading was stopped")

    def _carry(self, asked: Process, body: bytes, reply: Future) -> None:
        """Pass messages to and fro, unread, until the process that was asked replies. The other may not."""
        try:
            speaker = asked
            kind, body = speaker.exchange(wire.CELL, body)
            while kind != wire.CELL:
                speaker = self.judge if speaker is self.worker else self.worker
                kind, body = speaker.exchange(kind, body)
            if speaker is not asked or len(body) > REPLY_BYTES:
                raise ValueError
            reply.set_result(json.loads(body))
        except Exception as error:
            reply.set_exception(error)
