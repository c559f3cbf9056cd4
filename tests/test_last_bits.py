"""No stored output depends on the processor. A trained network magnifies the last bits of its data.

test_sweep.py runs every lesson with the nudge of seed 1, and under .ci/colab with that of seed 3.
"""

from contextlib import chdir

import numpy as np
import pytest

import rbflab
from rbflab.explore import scaling

from .running import LESSONS, MASTERS, Run, nudged_data, short, sources


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "seed"),
    [
        pytest.param(path, seed, id=f"{short(path)}-{seed}")
        for paths, seeds in [(LESSONS, [2]), (MASTERS, [1, 2, 3])]
        for path in paths
        for seed in seeds
    ],
)
def test_a_notebook_shows_the_same_when_the_last_bits_of_its_data_change(path, seed, tmp_path):
    with chdir(tmp_path), nudged_data(seed):
        run = Run(sources(path))
    run.close()
    run.assert_shows_what_is_stored(path)


@pytest.mark.parametrize("load", [lambda: rbflab.load_mnist(20, 0, 1).X_train, lambda: scaling.penguins()[0]])
def test_the_nudge_reaches_the_data_and_moves_only_its_last_bits(load):
    exact = load()
    with nudged_data(1):
        nudged = load()
    is_bit = (exact == 0) | (exact == 1)
    assert np.mean(nudged[~is_bit] != exact[~is_bit]) > 0.5 and np.array_equal(nudged[is_bit], exact[is_bit])
    np.testing.assert_allclose(nudged, exact, rtol=2e-15)
