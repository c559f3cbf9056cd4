import os

import firefox_driver
import pytest
from lab_driver import CHROMIUM, NO_CHROMIUM, browse, serve

missing = pytest.fail if os.environ.get("RBFLAB_NO_SKIP") == "1" else pytest.skip


def pytest_itemcollected(item):
    """pytest calls this for the tests in this folder alone."""
    item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="package")
def server():
    with serve() as server:
        yield server


@pytest.fixture(scope="package")  # no wider: Playwright holds the event loop, which other tests need
def lab(server):
    if CHROMIUM is None:
        missing(NO_CHROMIUM)
    with browse(server) as lab:
        yield lab


@pytest.fixture
def firefox():
    if firefox_driver.FIREFOX is None:
        missing(firefox_driver.NO_FIREFOX)
    with firefox_driver.firefox() as tab:
        yield tab
