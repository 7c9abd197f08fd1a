"""Tests of GPU code that need no GPU:

pip install -r requirements.txt
kctl cuda -- pytest
kctl check -- pytest
"""

import numpy as np
from histogram import BINS, histogram


def test_agrees_with_numpy() -> None:
    data = np.random.default_rng(0).integers(0, BINS, 100_003, np.uint8)
    np.testing.assert_array_equal(histogram(data), np.bincount(data, minlength=BINS))


def test_counts_one_byte() -> None:
    assert histogram(np.array([7], np.uint8)).nonzero()[0].tolist() == [7]
