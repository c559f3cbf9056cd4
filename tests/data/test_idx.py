import gzip
import hashlib
import os
import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from rbflab import data
from rbflab.data import load_idx, load_mnist

FASHION = Path("/usr/share/datasets/fashion-mnist")
PUBLISHED_MD5 = {
    "train-images-idx3-ubyte": "6bbc9ace898e44ae57da46a324031adb",
    "train-labels-idx1-ubyte": "a25bea736e30d166cdddb491f175f624",
    "t10k-images-idx3-ubyte": "2646ac647ad5339dbf082846283269ea",
    "t10k-labels-idx1-ubyte": "27ae3e4e09519cfbb04c329615203637",
}


def idx(shape, values):
    return struct.pack(f">{1 + len(shape)}I", 0x800 + len(shape), *shape) + bytes(values)


def write(folder, joint="-", suffix=".gz"):
    for part, n in [("train", 3), ("t10k", 1)]:
        for name, content in [
            (f"{part}-images{joint}idx3", idx((n, 1, 2), [0, 255, 51, 102, 153, 204][: 2 * n])),
            (f"{part}-labels{joint}idx1", idx((n,), [7, 8, 9][:n])),
        ]:
            (folder / f"{name}-ubyte{suffix}").write_bytes(gzip.compress(content) if suffix else content)
    return folder


@pytest.mark.parametrize("name", PUBLISHED_MD5)
def test_shipped_mnist_is_the_published_one(name):
    packed = (Path(data.__file__).parent / "mnist" / f"{name}.gz").read_bytes()
    assert hashlib.md5(gzip.decompress(packed)).hexdigest() == PUBLISHED_MD5[name]


def test_mnist_parts():
    digits = load_mnist(5, 3, 4)
    assert digits.y_train.tolist() == [5, 0, 4, 1, 9]
    assert digits.y_val.tolist() == [5, 6, 8]
    assert digits.y_test.tolist() == [7, 2, 1, 0]
    assert (digits.X_train.shape, digits.X_train.min(), digits.X_train.max()) == ((5, 784), 0, 1)
    assert (digits.X_val.dtype, digits.y_val.dtype) == (np.float64, np.int64)


@pytest.mark.slow
def test_fashion_mnist():
    if not FASHION.is_dir() and not os.environ.get("RBFLAB_NO_SKIP"):
        pytest.skip("Debian's dataset-fashion-mnist is not installed")
    clothes = load_idx(FASHION, n_train=5)
    assert clothes.y_train.tolist() == [9, 0, 0, 3, 0]
    assert clothes.X_test.shape == (10_000, 784)
    assert np.bincount(clothes.y_test).tolist() == [1000] * 10


@pytest.mark.parametrize("joint", "-.")
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_either_spelling_packed_or_not(tmp_path, joint, suffix):
    images = load_idx(write(tmp_path, joint, suffix), n_val=1, n_test=0)
    assert images.X_train.tolist() == [[0, 1], [0.2, 0.4]]
    assert (images.X_val.tolist(), images.y_val.tolist()) == ([[0.6, 0.8]], [9])
    assert images.X_test.shape == (0, 2)


@pytest.mark.parametrize(
    "sizes", [{"n_train": 3, "n_val": 1}, {"n_train": -1}, {"n_val": 4}, {"n_test": 2}, {"n_train": 1.5}]
)
def test_impossible_sizes(tmp_path, sizes):
    with pytest.raises(ValueError, match=f"{next(iter(sizes))} must be a whole number"):
        load_idx(write(tmp_path), **sizes)


DAMAGED = {
    "cut short": gzip.compress(idx((3, 1, 2), range(6)))[:-12],
    "web page": b"<!DOCTYPE html><title>404</title>",
    "not an IDX file": gzip.compress(b"<!DOCTYPE html><title>404</title>"),
    "holds only 6": gzip.compress(idx((300_000, 28, 28), range(6))),
    "may hold": gzip.compress(idx((2**32 - 1,) * 3, range(6))),
    "holds more": gzip.compress(idx((3, 1, 2), 20_000_000)),
    "2 images but .* 3 labels": gzip.compress(idx((2, 1, 2), range(4))),
    "shape": gzip.compress(idx((3, 2, 1), range(6))),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_file_is_named_and_allocates_little(tmp_path, cause):
    (write(tmp_path) / "train-images-idx3-ubyte.gz").write_bytes(DAMAGED[cause])
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"train-images.*{cause}"):
            load_idx(tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_images_are_unpacked_only_if_some_are_asked_for(tmp_path):
    (write(tmp_path) / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx((3, 1, 2), [1])))
    images = load_idx(tmp_path, n_train=0, random_state=0)
    assert images.X_train.shape == (0, 2) and images.X_test.tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="holds only 1"):
        load_idx(tmp_path, n_train=0, n_val=1)


def test_a_missing_file_is_named(tmp_path):
    (write(tmp_path) / "t10k-labels-idx1-ubyte.gz").unlink()
    with pytest.raises(FileNotFoundError, match="t10k-labels"):
        load_idx(tmp_path)


def write_emnist(folder, name, label):
    """EMNIST stores an image column by column: these are the rows [0, 255] and [0, 0]."""
    for part in ["train", "test"]:
        for kind, content in [
            ("images-idx3", idx((1, 2, 2), [0, 0, 255, 0])),
            ("labels-idx1", idx((1,), [label])),
        ]:
            (folder / f"emnist-{name}-{part}-{kind}-ubyte.gz").write_bytes(gzip.compress(content))


def test_emnist_loads_under_its_own_names_and_upright(tmp_path):
    write_emnist(tmp_path, "digits", 7)
    images = load_idx(tmp_path)
    assert images.X_train.tolist() == images.X_test.tolist() == [[0, 1, 0, 0]]

    write_emnist(tmp_path, "letters", 26)
    with pytest.raises(ValueError, match="several data sets.*prefix='emnist-digits'"):
        load_idx(tmp_path)
    assert load_idx(tmp_path, prefix="emnist-letters").y_test.tolist() == [26]
    assert load_idx(write(tmp_path)).y_train.tolist() == [7, 8, 9]  # plain names come first, as they are


def test_a_random_draw_is_repeatable_keeps_labels_with_digits_and_never_overlaps():
    def rows(X, y):
        return [
            (image.tobytes(), label)
            for image, label in zip((255 * X).round().astype("uint8"), y, strict=True)
        ]

    def draw(seed, n_train=300):
        digits = data.load_mnist(n_train, 200, 5, random_state=seed)
        return rows(digits.X_train, digits.y_train), rows(digits.X_val, digits.y_val), digits.y_test.tolist()

    train, val, test = draw(1)
    assert (train, val, test) == draw(1) and test == [7, 2, 1, 0, 4]
    assert len({*train, *val}) == 500 and len({*val} & {*draw(2)[1]}) < 10
    assert draw(1, n_train=100)[:2] == (train[:100], val)  # so that training sizes can be compared
    folder = Path(data.__file__).parent / "mnist"
    images, labels = (gzip.decompress(file.read_bytes()) for file in sorted(folder.glob("train-*")))
    assert {*train, *val} <= {(images[16 + 784 * i : 800 + 784 * i], labels[8 + i]) for i in range(60_000)}
