import os

import pytest
from lab_driver import CHROMIUM, NO_CHROMIUM, jupyterlab


@pytest.fixture(scope="module")  # no wider: Playwright holds the event loop, which other tests need
def lab():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("RBFLAB_NO_SKIP") == "1" else pytest.skip)(NO_CHROMIUM)
    with jupyterlab() as lab:
        yield lab
