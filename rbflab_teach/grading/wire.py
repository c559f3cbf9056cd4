"""What crosses between the judge and the student's process: JSON and the bytes of arrays, never a pickle."""

import json
import numbers
import struct
from collections.abc import Callable
from typing import IO, Any

import numpy as np

HEADER = struct.Struct("!cQ")  # the kind of message, and its length
CELL, ASK, ANSWER = b"c", b"?", b"="  # to or from the command; to the other process; and its answer
MAX_MEGABYTES = 500
PLAIN_ARRAYS = "biufcmMSU"  # the kinds of dtype that hold no pointers


def send(pipe: IO[bytes], kind: bytes, body: bytes) -> None:
    pipe.write(HEADER.pack(kind, len(body)))
    pipe.write(body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[bytes, bytes]:
    header = pipe.read(HEADER.size)
    if len(header) < HEADER.size:
        raise EOFError
    kind, size = HEADER.unpack(header)
    if size > MAX_MEGABYTES * 1e6:
        raise OverflowError
    return kind, pipe.read(size)


class Parcel:
    """Packs and unpacks one call and its answer.

    Both sides number the arrays, lists and dicts in the same order, so the answer can point to an argument.
    Whatever is not data stays where it is: `lend` gives it a ticket, and `borrow` makes its stand-in.
    """

    def __init__(self, lend: Callable[[Any], Any], borrow: Callable[[Any], Any]) -> None:
        self.lend, self.borrow = lend, borrow
        self.objects: list[Any] = []
        self.numbers: dict[int, int] = {}

    def pack(self, value: Any) -> bytes:
        self.blobs: list[bytes] = []
        self.offset = 0
        text = json.dumps(self._encode(value)).encode()
        return b"".join([text, b"\n", *self.blobs])

    def unpack(self, body: bytes) -> Any:
        end = body.index(b"\n")
        return self._decode(json.loads(body[:end]), memoryview(body)[end + 1 :])

    def _number(self, value: Any) -> Any:
        self.numbers[id(value)] = len(self.objects)
        self.objects.append(value)
        return value

    def _encode_array(self, array: np.ndarray) -> list:
        self.blobs.append(array.tobytes())
        start, self.offset = self.offset, self.offset + array.nbytes
        return [array.dtype.str, array.shape, start, self.offset]

    def _encode(self, value: Any) -> Any:
        if id(value) in self.numbers:
            return ["again", self.numbers[id(value)]]
        match value:
            case np.generic() if value.dtype.kind in PLAIN_ARRAYS:
                return ["scalar", self._encode_array(np.asarray(value))]
            case None | int() | float() | str():
                return value
            case np.ndarray() if value.dtype.kind in PLAIN_ARRAYS:
                return ["array", self._encode_array(np.asarray(self._number(value))), value.flags.writeable]
            case np.ndarray() if value.dtype == object:
                return ["objects", value.shape, *map(self._encode, value.flat)]
            case list():
                return ["list", *map(self._encode, self._number(value))]
            case dict():
                return ["dict", *map(self._encode, self._number(value).items())]
            case tuple():
                return ["tuple", *map(self._encode, value)]
            case set() | frozenset():
                return ["set", *map(self._encode, value)]
            case range():
                return ["range", value.start, value.stop, value.step]
            case bytes():
                return ["bytes", value.hex()]
            case complex():
                return ["complex", value.real, value.imag]
            case numbers.Real():
                return float(value)
            case np.random.Generator(bit_generator=np.random.PCG64()):
                return ["generator", value.bit_generator.state]
        return ["ticket", self.lend(value)]

    def _decode(self, item: Any, blobs: memoryview) -> Any:
        def each(items: list) -> list:
            return [self._decode(inner, blobs) for inner in items]

        match item:
            case None | int() | float() | str():
                return item
            case ["again", number]:
                return self.objects[number]
            case ["scalar", layout]:
                return _decode_array(blobs, *layout)[()]
            case ["array", layout, writeable]:
                array = _decode_array(blobs, *layout)
                array.flags.writeable = writeable
                return self._number(array)
            case ["objects", shape, *items]:
                return np.fromiter(each(items), object).reshape(shape)
            case ["list", *items]:
                filled = self._number([])
                filled += each(items)
                return filled
            case ["dict", *items]:
                filled = self._number({})
                filled.update(each(items))
                return filled
            case ["tuple", *items]:
                return tuple(each(items))
            case ["set", *items]:
                return set(each(items))
            case ["range", *limits]:
                return range(*limits)
            case ["bytes", digits]:
                return bytes.fromhex(digits)
            case ["complex", real, imaginary]:
                return complex(real, imaginary)
            case ["generator", state]:
                rng = np.random.default_rng()
                rng.bit_generator.state = state
                return rng
            case ["ticket", ticket]:
                return self.borrow(ticket)
        raise ValueError("The message is not data.")


def _decode_array(blobs: memoryview, dtype: str, shape: list[int], start: int, end: int) -> np.ndarray:
    if np.dtype(dtype).kind not in PLAIN_ARRAYS:
        raise ValueError("The message is not data.")
    return np.frombuffer(blobs[start:end], dtype).reshape(shape).copy()


class Watch:
    """Notices which of a call's arrays, lists and dicts are changed in place."""

    def __init__(self, objects: list) -> None:
        self.before = [(each, each.copy()) for each in objects]

    def changes(self) -> tuple:
        """Return each changed object with a copy of what it now holds, for `apply_changes`."""
        return tuple((now, now.copy()) for now, then in self.before if _contents(now) != _contents(then))


def _contents(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tobytes()
    return list(map(id, [*value, *value.values()] if isinstance(value, dict) else value))


def apply_changes(changes: tuple) -> None:
    for old, new in changes:
        if isinstance(old, np.ndarray):
            old[...] = np.reshape(new, old.shape)
        elif isinstance(old, list):
            old[:] = new
        elif isinstance(old, dict):
            old.clear()
            old.update(new)
