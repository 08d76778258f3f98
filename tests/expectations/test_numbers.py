"""Ranges and floats must become exactly uniform words that keep the generator's leading bits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sources.reading import lines, read, words

from rngsdp.errors import RngsdpError
from rngsdp.expectations.dither import Dither

RAW = np.random.PCG64(1).random_raw(20_000)
DOUBLES = (RAW >> 11) / 2**53


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(2, 64).flatmap(lambda bits: st.integers(2, 2**bits - 1)), st.integers(1, 64))
def test_dither_is_the_exact_quotient(span, bits):
    values = np.append(RAW[:50] % np.uint64(span), np.array([0, span - 1], np.uint64))
    noise = Dither(span, bits, values)._noise.random_raw(values.size).tolist()
    expected = [(k << bits | r >> 64 - bits) // span for k, r in zip(values.tolist(), noise, strict=True)]
    assert Dither(span, bits, values)(values).tolist() == expected


def test_dice_become_uniform_bytes_that_keep_the_face():
    rolls = np.random.default_rng(1).integers(1, 7, 1 << 20)
    got, info = read(rolls, range="dice")
    assert (info.word, info.bits) == (8, 8)
    assert ((np.bincount(got) - 4096) ** 2 / 4096).sum() < 255 + 5 * 23
    assert np.abs((got + 0.5) * 6 / 256 - (rolls - 0.5)).max() < 0.52


def test_dither_is_keyed_by_the_data_and_not_by_the_batches():
    rolls = (RAW % 6 + 1).tolist()
    assert words(rolls, range="1..6") == words(np.array(rolls), range=range(1, 7), step=77)
    assert words(rolls, range="1..6")[1:] != words([7 - rolls[0], *rolls[1:]], range="1..6")[1:]


def test_a_power_of_two_range_needs_no_dither():
    got, info = read((RAW % 64).astype(int) - 10, range="-10..53")
    assert (got.tolist(), info.bits) == ((RAW % 64).tolist(), 6)


@pytest.mark.parametrize("bits", [1, 15, 16, 31, 32, 53, 63, 64])
def test_a_usual_width_is_inferred(bits):
    got, info = read((RAW >> 64 - bits).tolist())
    assert (got.tolist(), info.bits) == ((RAW >> 64 - bits).tolist(), bits)


@pytest.mark.parametrize("span", [6, 64, 100, 255, 10**9, 2 * 10**9, 2**30])
def test_any_other_range_is_asked_for(span):
    with pytest.raises(RngsdpError, match="as in range="):
        read((RAW % span).tolist())


def test_a_constant_needs_no_range():
    assert set(words([42] * 2000)) == {42}


def test_a_value_outside_the_range_names_its_line():
    with pytest.raises(RngsdpError, match=r"line 3001: 7 is outside range='1\.\.6'"):
        read(lines([*(RAW[:3000] % 6 + 1).tolist(), 7]), range="dice")


@pytest.mark.parametrize(
    ("bits", "floats", "pattern"),
    [
        (53, DOUBLES, "{!r}"),
        (53, DOUBLES, "{:.18e}"),
        (52, (RAW >> 12) / 2**52, "{:.17g}"),
        (52, ((RAW >> 12) + 0.5) / 2**52, "{!r}"),
        (48, (RAW >> 16) / 2**48, "{:.15g}"),
        (32, (RAW >> 32) / 2**32, "{:.10f}"),
        (32, (RAW >> 32) / (2**32 - 1), "{!r}"),
        (31, (RAW >> 33) / (2**31 - 1), "{:.12f}"),
        (24, (RAW >> 40) / 2**24, "{:.8f}"),
        (24, (RAW >> 40) / 2**24, "{!r}"),
        (15, (RAW >> 49) / 32767, "{:.6f}"),
    ],
)
def test_printed_floats_give_back_the_generators_own_bits(bits, floats, pattern):
    got, info = read(lines(floats, pattern))
    assert (info.bits, got.tolist()) == (bits, (RAW >> 64 - bits).tolist())


def test_float32_in_its_shortest_form():
    text = "\n".join(map(str, ((RAW >> 40) / 2**24).astype(np.float32)))
    assert words(text.encode()) == (RAW >> 40).tolist()


def test_an_odd_divisor_is_found():
    _, info = read((RAW % 4294967087 + 1) / 4294967088)
    assert "1/4294967088" in info.reading


@pytest.mark.parametrize("pattern", ["{:.1f}", "{:.2f}", "{:.2g}", "{:.6f}", "{:g}", "{:.10f}", "{:.15g}"])
def test_rounded_floats_are_uniform_at_both_ends(pattern):
    got, info = read(lines(np.random.default_rng(2).random(100_000), pattern))
    counts = np.bincount((got >> info.bits - 8).astype(int), minlength=256)
    assert ((counts - counts.mean()) ** 2 / counts.mean()).sum() < 255 + 5 * 23


def test_floats_with_few_bits_keep_that_flaw():
    got, _ = read((RAW >> 56) / 256)
    assert not (got & 127).any()


@pytest.mark.parametrize("bad", [1.5, -0.1, np.nan, np.inf])
def test_floats_outside_the_unit_interval_are_an_error(bad):
    with pytest.raises(RngsdpError, match=r"value 101: .* is not in \[0, 1\)"):
        read(np.append(DOUBLES[:100], bad))
