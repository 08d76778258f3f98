"""Streams of a batch that are identical or overlap."""

import re

import numpy as np
import pytest

import rngsdp
from rngsdp.proof import sharing

QUICK = {"detectors": "repeat", "effort": 0.01, "threads": 1}
DATA = np.random.default_rng(3).integers(256, size=90_000, dtype=np.uint8)


def test_the_keys_match_their_twin():
    def key(window):
        return sum((value + 1) * int(sharing.SCRAMBLE) << age for age, value in enumerate(window[::-1])) % 2**64

    keys = [key(DATA[start : start + 70].tolist()) for start in range(431)]
    found = sharing.keyed_windows(DATA[:500], 70, np.uint64(2**62), np.uint64(3 * 2**62))
    assert [*zip(*found, strict=True)] == [(one, at) for at, one in enumerate(keys) if 2**62 <= one <= 3 * 2**62]


@pytest.mark.parametrize("options", [{}, {"bits": 1}, {"bits": 5}, {"range": "dice"}])
def test_streams_that_overlap_fail_and_name_each_other(options):
    data = np.random.default_rng(4).integers(1, 7, 90_000, np.uint8) if "range" in options else DATA
    streams = [data[:30_000], data[60_000:], data[29_001:60_000]]
    batch = rngsdp.audit_many(streams, **QUICK, **options)
    assert [row.verdict for row in batch.rows] == ["fail", "pass", "fail"]
    result = batch.rows[2].result
    here, there = re.search(
        r"with item 0.*offset (\d+) on.*offset 29,(\d+) there", result.findings[0].description
    ).groups()
    assert int(there) - int(here) == 1
    verdicts = [rngsdp.verify(result, stream, **options).verdict for stream in streams[:2]]
    assert verdicts[0] == "fail" != verdicts[1]


def test_copies_fail_in_worker_processes_too(tmp_path):
    paths = [tmp_path / "a.bin", tmp_path / "b.bin"]
    for path in paths:
        path.write_bytes(DATA[:5000].tobytes())
    batch = rngsdp.audit_many(paths, **QUICK | {"threads": 2})
    assert batch == rngsdp.audit_many(paths, **QUICK)
    assert f"identical to {paths[0]}" in batch.rows[1].result.findings[0].description
    assert rngsdp.audit_many(paths, allow="statistical", **QUICK)


def test_the_same_path_or_seed_twice_is_a_mistake():
    with pytest.raises(rngsdp.RngsdpError, match=r"given twice, also as a\.bin"):
        rngsdp.audit_many(["a.bin", "./a.bin"])
    with pytest.raises(rngsdp.RngsdpError, match="`seeds` has 2 twice"):
        rngsdp.audit_many(gen="pcg64", seeds="0..3,2")
