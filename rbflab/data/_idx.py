"""Images in MNIST's file format, IDX: a type code, the array's shape, then one byte a value."""

import gzip
import math
import struct
import zlib
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import numpy as np

from rbflab._types import Array

MAX_VALUES = 250_000_000  # in one file: five times MNIST's training images, and 2 GB as float64


@dataclass(frozen=True, repr=False, eq=False)
class Images:
    """Flat images X (n, pixels) in [0, 1] and their integer labels y (n,), in three separate parts."""

    X_train: Array
    y_train: Array
    X_val: Array
    y_val: Array
    X_test: Array
    y_test: Array

    def __repr__(self) -> str:
        return (
            f"{len(self.y_train):,} training, {len(self.y_val):,} validation and {len(self.y_test):,} test "
            f"images of {self.X_train.shape[1]} pixels"
        )


def load_mnist(
    n_train: int | None = None, n_val: int = 0, n_test: int | None = None, random_state: int | None = None
) -> Images:
    """Return MNIST's digits as .X_train (n, 784) in [0, 1] and .y_train (n,), and the same for val and test.

    Training digits are the first n_train of the 60,000 and validation digits the last n_val, so the two
    never overlap. Test digits are the first n_test of the 10,000. None means all that are left.

    With a random_state, the 60,000 are shuffled first. Prefer that: MNIST's last digits are unusually easy.
    """
    return load_idx(Path(__file__).parent / "mnist", n_train, n_val, n_test, random_state=random_state)


def load_idx(
    folder: str | Path,
    n_train: int | None = None,
    n_val: int = 0,
    n_test: int | None = None,
    *,
    prefix: str | None = None,
    random_state: int | None = None,
) -> Images:
    """Return the images in a folder of four MNIST-format files, split as load_mnist splits them.

    The files are named as MNIST's are (train-images-idx3-ubyte or train-images.idx3-ubyte, and so on), with
    "test" or "t10k", and .gz at the end if they are packed. If the names have several prefixes, as EMNIST's
    do, choose one: prefix="emnist-digits". EMNIST stores its images transposed; they come back upright.
    """
    folder = Path(folder).expanduser()
    prefix = _prefix(folder) if prefix is None else prefix.rstrip("-") + "-"
    X, y = _read_part(folder, prefix, ["train"], is_wanted=n_train != 0 or bool(n_val))
    X_test, y_test = _read_part(folder, prefix, ["t10k", "test"], is_wanted=n_test != 0)
    if X.shape[1:] != X_test.shape[1:]:
        raise ValueError(
            f"In {folder}, train-images holds images of shape {X.shape[1:]} but the test images "
            f"{X_test.shape[1:]}. Take all four files from one data set."
        )
    first_val = len(y) - _count("n_val", n_val or 0, len(y))
    n_train = _count("n_train", n_train, first_val, " that n_val leaves" if n_val else "")
    n_test = _count("n_test", n_test, len(y_test))
    order = (
        np.arange(len(y)) if random_state is None else np.random.default_rng(random_state).permutation(len(y))
    )
    train, val = order[:n_train], order[first_val:]
    return Images(
        *_as_rows(X[train], y[train]),
        *_as_rows(X[val], y[val]),
        *_as_rows(X_test[:n_test], y_test[:n_test]),
    )


def _count(name: str, asked: int | None, available: int, why: str = "") -> int:
    if asked is None:
        return available
    if not isinstance(asked, Integral) or not 0 <= asked <= available:
        raise ValueError(
            f"{name} must be a whole number from 0 to the {available:,} images{why}, not {asked!r}."
        )
    return asked


def _as_rows(images: Array, labels: Array) -> tuple[Array, Array]:
    n, height, width = images.shape
    return images.reshape(n, height * width) / 255, labels.astype(np.int64)


def _prefix(folder: Path) -> str:
    found = sorted({path.name.partition("train-images")[0] for path in folder.glob("[!.]*train-images*")})
    if any(folder.glob("train-images*")) or not found:
        return ""
    if len(found) > 1:
        names = [prefix.rstrip("-") for prefix in found]
        raise ValueError(f"{folder} holds several data sets, {names}. Choose one, as in prefix={names[0]!r}.")
    return found[0]


def _read_part(folder: Path, prefix: str, parts: list[str], is_wanted: bool) -> tuple[Array, Array]:
    image_file = _find(folder, [f"{prefix}{part}-images" for part in parts], 3)
    label_file = _find(folder, [f"{prefix}{part}-labels" for part in parts], 1)
    images, labels = _read(image_file, 3, is_wanted), _read(label_file, 1, is_wanted)
    if len(images) != len(labels):
        raise ValueError(
            f"{image_file} holds {len(images):,} images but {label_file.name} holds {len(labels):,} labels. "
            "Take all four files from one data set."
        )
    return images.swapaxes(1, 2) if prefix.lower().startswith("emnist") else images, labels


def _find(folder: Path, stems: list[str], ndim: int) -> Path:
    names = [f"{stem}{joint}idx{ndim}-ubyte{gz}" for stem in stems for joint in "-." for gz in ("", ".gz")]
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(
        f"Found none of {', '.join(names)} in {folder}. Give the folder that holds the four files."
    )


def _read(path: Path, ndim: int, is_wanted: bool) -> Array:
    """Return the bytes in an IDX file as an array with ndim axes. If they are not wanted, it holds zeros."""
    remedy = "Download it again."
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            magic, *shape = struct.unpack(f">{1 + ndim}I", file.read(4 + 4 * ndim))
            if magic != 0x800 + ndim:
                raise ValueError(
                    f"{path} is not an IDX file of {'images' if ndim == 3 else 'labels'}, one byte a value. "
                    "If it is packed, its name must end in .gz; otherwise download it again."
                )
            size = math.prod(shape)
            if not 0 < size <= MAX_VALUES:
                raise ValueError(
                    f"The header of {path} promises {size:,} values; a file may hold 1 to {MAX_VALUES:,}. "
                    "If the data set is not that size, download the file again."
                )
            if not is_wanted:
                return np.broadcast_to(np.uint8(0), shape)
            data = bytearray()  # grown piece by piece, so that a false header allocates nothing
            while len(data) <= size and (piece := file.read(2**20)):
                data += piece
    except (EOFError, struct.error) as error:
        raise ValueError(f"{path} is cut short. {remedy}") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(
            f"{path} is not a sound gzip file: {error}. If it is already unpacked, drop .gz from its name. "
            "If it is damaged, or a web page saved by mistake, download it again."
        ) from error
    if len(data) != size:
        found = f"only {len(data):,}" if len(data) < size else "more"
        raise ValueError(f"The header of {path} promises {size:,} values, but it holds {found}. {remedy}")
    return np.frombuffer(data, np.uint8).reshape(shape)
