"""Calls between the judge and the student's process, made to look like ordinary calls on either side."""

import builtins
import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from rbflab_teach.grading import wire
from rbflab_teach.grading.session import NotData, OutOfTime, Session
from rbflab_teach.hidden import Failed

ERRORS = vars(builtins) | {
    each.__name__: each for each in (np.linalg.LinAlgError, np.exceptions.AxisError, OutOfTime, NotData)
}


@contextmanager
def _untraced() -> Iterator[None]:
    """The watch for borrowed code would make every message several times slower."""
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(tracer)


class Peer(Session):
    """A process that runs cells for the command, and asks and answers the other one through it."""

    def __init__(self) -> None:
        # The pipes move out of the way of input(), and of libraries that print from C.
        self.incoming, self.outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in 0, 1, 2:
            os.dup2(nowhere, descriptor)
        super().__init__()
        self.pid, self.turn = os.getpid(), threading.RLock()
        self.lent: list[Any] = []  # the objects and errors that the other side has tickets for

    def stand_in(self, number: int, name: str) -> Any:
        """Return what takes the place of an object that stays on the other side."""
        raise NotImplementedError

    def perform(self, verb: str, args: tuple, keywords: dict, **checks: bool) -> tuple[Any, Any, dict]:
        """Do what the other side asks. Return the result, the error, and facts about the call."""
        raise NotImplementedError

    def serve(self) -> None:
        with suppress(EOFError):
            while (message := wire.receive(self.incoming))[0] != wire.ANSWER:
                if message[0] == wire.ASK:
                    self._answer(message[1])
                else:
                    reply = self.run(**json.loads(message[1]))
                    self._send(wire.CELL, json.dumps(reply, default=float).encode())
        os._exit(0)

    def ask(self, verb: str, args: tuple, keywords: dict, **checks: bool) -> tuple[Any, Any, dict]:
        """Have the other side `perform` something, and answer its calls back until it has."""
        with self.turn, self.clock.paused(), _untraced():
            parcel = wire.Parcel(self.lend, self._borrow)
            settings = np.geterr(), np.geterrcall()
            self._send(wire.ASK, parcel.pack((verb, args, keywords, checks, settings)))
            while (message := wire.receive(self.incoming))[0] == wire.ASK:
                self._answer(message[1])
            changes, result, error, facts = parcel.unpack(message[1])
            wire.apply_changes(changes)
            return result, error and self._rebuild(**error), facts

    def lend(self, value: Any) -> list:
        if (number := getattr(value, "__dict__", {}).get("_ticket")) is not None:
            return ["yours", number, ""]
        self.lent.append(value)
        return ["mine", len(self.lent) - 1, str(getattr(value, "__name__", ""))]

    def _borrow(self, ticket: list) -> Any:
        owner, number, name = ticket
        return self.lent[number] if owner == "yours" else self.stand_in(number, name)

    def _answer(self, body: bytes) -> None:
        parcel = wire.Parcel(self.lend, self._borrow)
        verb, args, keywords, checks, (modes, on_error) = parcel.unpack(body)
        watch = wire.Watch(parcel.objects)
        with np.errstate(**modes, call=on_error):
            result, error, facts = self.perform(verb, args, keywords, **checks)
        report = None if error is None else self._report(error)
        self._send(wire.ANSWER, parcel.pack((watch.changes(), result, report, facts)))

    def _send(self, kind: bytes, body: bytes) -> None:
        if os.getpid() != self.pid:  # a fork must not answer too
            os._exit(0)
        wire.send(self.outgoing, kind, body)

    def _report(self, error: BaseException) -> dict:
        facts = self.describe(error)
        return {key: facts[key] for key in ("message", "name", "place")} | {
            "kinds": [each.__name__ for each in type(error).__mro__],
            "ticket": Peer.lend(self, error),
        }

    def _rebuild(self, kinds: list[str], message: str, name: str, place: Any, ticket: list) -> BaseException:
        """Return an error like the other side's; or our own, if it has only passed through there."""
        error: Any = self.lent[ticket[1]] if ticket[0] == "yours" else None
        if not isinstance(error, BaseException):
            error = next(filter(None, (self._make_error(kind, message) for kind in [*kinds, "Exception"])))
            vars(error)["_ticket"], error.name = ticket[1], name
        error.place = place
        return error

    def _make_error(self, kind: str, message: str) -> BaseException | None:
        known = ERRORS.get(kind) or self.assignment_names.get(kind)
        # Students read the message of a Failed, so the other side may not write one.
        if isinstance(known, type) and issubclass(known, BaseException) and not issubclass(known, Failed):
            with suppress(TypeError):  # it takes other arguments
                return known(message)
        return None
