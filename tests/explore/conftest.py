import pytest


@pytest.fixture
def at():
    """Set some of an explorer's controls, and give its result."""

    def at(explorer, **values):
        for name, value in values.items():
            explorer.controls[name].value = value
        return explorer.result

    return at
