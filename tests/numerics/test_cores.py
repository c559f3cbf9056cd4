"""Work that is shared among threads behaves as it does on one."""

import threading
import time
import warnings

import numpy as np
import pytest
from sklearn import config_context, get_config
from sklearn.datasets import load_wine
from threadpoolctl import threadpool_info, threadpool_limits

from rbflab import RBFNetwork
from rbflab._numerics import limits

ROWS = np.arange(200.0)[:, None]


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_FLOATS", 10)
    with threadpool_limits(3, "blas"):
        if blas_threads() != {3}:
            pytest.skip("this BLAS does not say how many threads it has")
        yield
        assert blas_threads() == {3}


def test_a_network_gives_the_same_outputs():
    X, y = load_wine(return_X_y=True, as_frame=True)
    network = RBFNetwork(9, shape="full", ridge=0.1, standardize=True)
    shared = network.fit(X, y).decision_function(X)
    with threadpool_limits(1):
        np.testing.assert_allclose(network.fit(X, y).decision_function(X), shared, atol=1e-9)


@pytest.mark.parametrize("limit", [1, 2])
def test_no_more_threads_are_used_than_blas_may_have(limit):
    meeting, used = threading.Barrier(limit, timeout=60), set()

    def double(x):
        meeting.wait()
        used.add(threading.get_ident())
        return 2 * x

    with threadpool_limits(limit):
        np.testing.assert_array_equal(limits.by_rows(double, ROWS, 1), 2 * ROWS)
    assert len(used) == limit


def test_the_callers_settings_hold_in_every_thread():
    with config_context(assume_finite=True):
        assert limits.by_rows(lambda x: np.full(len(x), get_config()["assume_finite"]), ROWS, 1).all()
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        limits.by_rows(lambda x: 1 / (x - 150), ROWS, 1)


def test_the_callers_warning_filters_are_left_as_they_were():
    meeting, before = threading.Barrier(2, timeout=60), list(warnings.filters)

    def overlap(x):
        if x[0] == 0:
            with warnings.catch_warnings(action="error"):
                meeting.wait()
                meeting.wait()
            meeting.wait()
        else:  # this one starts inside the other's block, and ends after it
            meeting.wait()
            with warnings.catch_warnings():
                meeting.wait()
                meeting.wait()
        return x

    limits.by_rows(overlap, ROWS[:20], 1)
    assert warnings.filters == before


def test_an_error_ends_the_work_and_its_threads():
    begun, before = [], threading.active_count()

    def fail_at_once(x):
        begun.append(x)
        if x[0] == 0:
            raise KeyboardInterrupt
        time.sleep(0.05)
        return x

    with pytest.raises(KeyboardInterrupt):
        limits.by_rows(fail_at_once, np.arange(20_000.0)[:, None], 1)
    assert len(begun) < 1000 and threading.active_count() == before
