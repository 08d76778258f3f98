"""Exact uniformity by counting: every possible value, with every possible noise, gives each word equally often."""

from types import SimpleNamespace

import numpy as np
import pytest
from sources.reading import finished

from rngsdp.expectations.declared import Declared
from rngsdp.expectations.dither import Dither
from rngsdp.expectations.interpret import interpret
from rngsdp.expectations.values import Floats, Integers, batched


def counts(values, declared):
    """How often each word comes, by its counted bits."""
    words = finished(interpret(values, declared))
    data, buffer = bytearray(), memoryview(bytearray(1 << 16))
    while count := words.readinto(buffer):
        data += buffer[:count]
    size, bits = (words.word or 8) // 8, words.bits or 8
    return np.bincount(np.frombuffer(data, f"<u{size}").astype(int) % 2**bits, minlength=2**bits).tolist()


def shuffled(array):
    return batched([np.random.default_rng(1).permutation(array)])


@pytest.mark.parametrize(("span", "bits"), [(3, 1), (6, 8), (49, 8), (255, 8), (1000, 6)])
def test_dither_gives_each_word_equally_often(span, bits):
    values, noise = np.divmod(np.arange(span << bits, dtype=np.uint64), np.uint64(2**bits))
    dither = Dither(span, bits, values)
    dither._noise = SimpleNamespace(random_raw=lambda count: noise << np.uint64(64 - bits))
    assert np.bincount(dither(values).astype(int)).tolist() == [span] * 2**bits


@pytest.mark.parametrize(
    ("span", "width", "declared", "expected"),
    [
        (range(-10, 54), None, Declared(span=range(-10, 54)), [1] * 64),
        (range(2**64 - 8, 2**64), None, Declared(span=range(2**64 - 8, 2**64)), [1] * 8),
        (range(-128, 128), None, Declared(word=8), [1] * 256),
        (range(1024), None, Declared(bits=7), [8] * 128),
        (range(32), 5, Declared(), [1] * 32),
        (range(2**15), None, Declared(), [1] * 2**15),
        (range(-(2**15), 2**15), None, Declared(), [1] * 2**16),
    ],
    ids=lambda value: str(value) if isinstance(value, range) else "",
)
def test_all_the_integers_give_each_word_equally_often(span, width, declared, expected):
    values = np.array(span, np.int64 if span.start < 0 else np.uint64)
    assert counts(Integers("", shuffled(values), width), declared) == expected


@pytest.mark.parametrize(("steps", "offset"), [(2**15, 0), (2**15, 0.5), (2**15 - 1, 0)])
@pytest.mark.parametrize("bits", [None, 9])
def test_all_the_points_of_a_grid_give_each_word_equally_often(steps, offset, bits):
    got = counts(Floats("", shuffled((np.arange(2**15) + offset) / steps)), Declared(bits=bits))
    assert got == ([64] * 512 if bits else [1] * 2**15)
