"""The one type alias that the package shares."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
