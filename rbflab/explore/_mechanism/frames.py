"""An explorer's frames: the latest are kept, and the likely next ones are drawn ahead."""

import io
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from functools import lru_cache
from typing import Any

from PIL import Image

from rbflab._numerics.cores import one_blas_thread
from rbflab.explore._mechanism.figures import to_png
from rbflab.explore._mechanism.idle import idle
from rbflab.explore._mechanism.painter import Painter

Setting = dict[str, Any]  # each control's value, by name
Frame = tuple[bytes, str]  # a PNG and its caption

KEPT, AHEAD = 64, 40  # frames
QUICK = 0.1  # seconds: only a compute that is quicker than this is run ahead


class Frames:
    """`painter` makes the Painter from the first result, which is that of the setting `start`."""

    def __init__(
        self,
        compute: Callable[..., Any],
        painter: Callable[[Any], Painter],
        caption: Callable[[Any], str],
        start: Setting,
    ) -> None:
        self._compute, self._caption = compute, caption
        self._kept: dict[tuple[Any, ...], Frame] = {}  # from the least recently used to the most
        self._computing = threading.Lock()
        self._was_quick = False
        self._left_alone: set[str] = set()
        self._latest = lru_cache(maxsize=1)(self._timed)
        self.painter = painter(self.result(start))

    def __contains__(self, setting: Setting) -> bool:
        return tuple(setting.values()) in self._kept

    def result(self, setting: Setting) -> Any:
        idle.stop()  # it may be halfway through a picture
        with redirect_stdout(io.StringIO()):  # or a refit's progress bar lands in JupyterLab's log console
            return self._in_turn(setting)

    def get(self, setting: Setting, scale: int) -> Frame:
        if scale == 1 and setting in self:
            return self._keep(setting, self._kept.pop(tuple(setting.values())))
        result = self.result(setting)
        frame = self._frame(self.painter.paint(result, scale), result)
        return self._keep(setting, frame) if scale == 1 else frame

    def draw_ahead(self, setting: Setting, moves: list[tuple[str, Any]]) -> Iterator[Any]:
        """A job for an idle kernel. A move is a control's name, and another value for it."""
        for name, value in moves[:AHEAD]:
            there = setting | {name: value}
            if there in self:
                self.get(there, 1)  # so that it is not the next to go
            elif self._was_quick and name not in self._left_alone:
                try:
                    result = self._result_if_quick(there)
                    yield
                    for picture in self.painter.painting(result, 1):
                        yield picture
                    self._keep(there, self._frame(picture, result))
                    yield
                except Exception:  # too slow, or a fault that will show if the control goes there
                    self._left_alone.add(name)

    def _result_if_quick(self, setting: Setting) -> Any:
        """A compute cannot be paused. If it overruns, it ends on a thread, and the kernel does not wait."""
        results = []

        def compute() -> None:
            with suppress(Exception):
                results.append(self._in_turn(setting))

        thread = threading.Thread(target=compute, daemon=True)
        with one_blas_thread():  # which leaves a core to the browser
            thread.start()
            thread.join(QUICK)
        if not results:
            raise TimeoutError
        return results[0]

    def _in_turn(self, setting: Setting) -> Any:
        with self._computing:  # compute may refit one model again and again, so two must never overlap
            return self._latest(**setting)

    def _timed(self, **setting: Any) -> Any:
        self._was_quick, start = False, time.perf_counter()
        result = self._compute(**setting)
        self._was_quick = time.perf_counter() - start < QUICK
        return result

    def _frame(self, picture: Image.Image, result: Any) -> Frame:
        return to_png(picture, compress_level=1), self._caption(result)

    def _keep(self, setting: Setting, frame: Frame) -> Frame:
        self._kept[tuple(setting.values())] = frame
        if len(self._kept) > KEPT:
            del self._kept[next(iter(self._kept))]
        return frame
