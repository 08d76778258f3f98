"""Faults that begin after sound data."""

import numpy as np
import planted
import pytest
from planted import noise, sometimes

import rngsdp
from rngsdp.sources.catalogue import GENERATORS

MIB = 1 << 20
GOOD = noise(27 * MIB, seed=5)


def twister(count):
    return np.random.MT19937(1).random_raw(count).astype(np.uint32)


def combined(count):
    return GENERATORS["mrg32k3a"].start(1)(count)


@pytest.mark.parametrize(
    ("detector", "make", "start"),
    [
        ("lattice", combined, 40_000),
        ("lattice", combined, 12 * MIB),
        ("lattice", combined, 30 * MIB),
        ("lattice", planted.multiply_with_carry, 333_332),
        ("parity", planted.add_rotate_xor, 500_000),
        ("parity", twister, 5 * MIB),
        ("difference", planted.hashed_counter, 3 * MIB + 4),
        ("spectrum", lambda count: planted.humming(count, 6, 41.3, 0.1), 2 * MIB),
    ],
)
def test_a_fault_is_found_before_the_stream_has_doubled(detector, make, start):
    words = np.concatenate([GOOD[: start // 4], make(start // 4)])
    assert start < rngsdp.audit(words, detectors=detector).findings[0].detected_at <= 2 * start


FAULTS = {
    "glitch value": ("repeat", lambda words: sometimes(words, 1 / 50_000, 0xDEADBEEF)),
    "stale word": ("repeat", lambda words: sometimes(words, 1 / 5000, np.roll(words, 1))),
    "short cycle": ("repeat", lambda words: np.resize(words[:1000], len(words))),
    "weak bit": ("frequency", lambda words: sometimes(words, 0.03, words | 1 << 9)),
    "stuck bit": ("frequency", lambda words: words | 4),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_the_counts_is_found_at_the_very_end_in_four_times_its_usual_bytes(name):
    detector, spoil = FAULTS[name]
    usual = rngsdp.audit(spoil(noise(MIB)), detectors=detector).findings[0].detected_at
    words = np.concatenate([GOOD[: 25 * MIB + 12_345], spoil(noise(usual, seed=1))])
    assert rngsdp.audit(words, detectors=detector).verdict == "fail"


def test_a_glitch_value_in_mid_stream_is_found_as_soon():
    words = np.concatenate([GOOD[: 20 * MIB], FAULTS["glitch value"][1](GOOD[20 * MIB :])])
    (finding,) = rngsdp.audit(words, detectors="repeat").findings
    assert str(0xDEADBEEF) in finding.description and finding.detected_at <= 85 * MIB
