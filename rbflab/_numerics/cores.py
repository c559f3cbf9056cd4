"""Share work among the processor's cores.

BLAS shares out only matrix products. Our own threads share the steps between them too, such as exp.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from functools import cache, partial
from typing import Any

from sklearn import get_config, set_config
from threadpoolctl import ThreadpoolController

_MOST = 4  # threads: each keeps tens of megabytes after it has ended

_holding = threading.Lock()
_blas = cache(lambda: ThreadpoolController().select(user_api="blas"))


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it had. While another caller holds it, that is 1.

    NumPy and SciPy each have their own BLAS, and work that changes between them is quicker on one thread.
    """
    if not _holding.acquire(blocking=False):
        yield 1
        return
    try:
        with _blas().limit(limits=1) as before:
            yield before.get_original_num_threads().get("blas") or 1
    finally:
        _holding.release()


@contextmanager
def shared_map(worth_sharing: bool = True) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a `map` that has BLAS's threads, so any limit that you set on those holds for it too."""
    with one_blas_thread() if worth_sharing else nullcontext(1) as threads:
        if threads == 1:
            yield map
            return
        context = copy_context()  # a new thread has neither NumPy's settings nor scikit-learn's
        pool = ThreadPoolExecutor(min(threads, _MOST), initializer=partial(set_config, **get_config()))
        with warnings.catch_warnings():  # scikit-learn sets filters, which threads put back out of order
            try:
                yield lambda function, items: pool.map(lambda x: context.copy().run(function, x), items)
            finally:
                pool.shutdown(cancel_futures=True)
