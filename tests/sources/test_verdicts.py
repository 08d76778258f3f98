"""Whole audits: a format must neither add a flaw nor hide one."""

import numpy as np
import pytest
from sources.reading import lines

from rngsdp.running.engine import run_audit
from rngsdp.running.settings import Settings
from rngsdp.sources.catalogue import GENERATORS
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

COUNT = 50_000


def verdict(target=None, **options):
    settings = Settings(max_bytes=1 << 18, detectors=("frequency", "lattice", "repeat"), threads=1)
    return run_audit(open_source(SourceSpec(target, **options)), settings).verdict


def doubles(name):
    return (GENERATORS[name].start(1)(COUNT) >> 11) / 2**53


@pytest.mark.parametrize("pattern", ["{!r}", "{:.6f}", "{:.10f}"])
def test_printed_floats_keep_their_verdict(pattern):
    assert verdict(lines(doubles("splitmix64"), pattern)) == "pass"
    assert verdict(lines(doubles("lehmer64"), pattern)) == "fail"


def test_31_bit_decimal_lines_keep_their_verdict():
    assert verdict(lines(GENERATORS["splitmix64"].start(1)(COUNT) >> 33), bits=31) == "pass"
    assert verdict(lines(GENERATORS["lcg"].start(1)(COUNT))) == "fail"


def test_dice_keep_their_verdict():
    rolls = np.random.default_rng(1).integers(1, 7, 1 << 18)
    assert verdict(rolls, range="dice") == "pass"
    assert verdict(np.where(np.random.default_rng(2).random(rolls.size) < 0.02, 6, rolls), range="dice") == "fail"


def test_related_seeds_fail_and_spawned_streams_pass():
    assert verdict(gen="java", stream_mode="first") == "fail"
    assert verdict(gen="pcg64", streams=8, stream_mode="spawn") == "pass"
