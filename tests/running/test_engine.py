import hashlib
import itertools
import math
import threading

import numpy as np
import planted
import pytest
from dribble import Dribble
from planted import noise

import rngsdp
from rngsdp.errors import ProducerError
from rngsdp.learners import roster
from rngsdp.learners.base import Proposal
from rngsdp.learners.watching import Watcher
from rngsdp.proof.block import HISTORY, LARGEST, Layout, block_size
from rngsdp.proof.witnesses.census import CensusWitness
from rngsdp.result import Ending
from rngsdp.running.blocks import BlockReader
from rngsdp.running.engine import run_audit
from rngsdp.running.intake import Intake
from rngsdp.running.settings import Settings

MIB = 1 << 20


def test_blocks_end_at_every_power_of_two_and_stop_growing():
    stops = list(itertools.accumulate(range(200), lambda start, _: start + block_size(start, math.inf), initial=0))
    assert {1 << power for power in range(8, 29)} <= set(stops)
    assert np.diff(stops).max() == LARGEST


@pytest.mark.parametrize("size", [1, 300, 4097, 70 * MIB + 5])
def test_blocks_tile_the_stream_carry_its_past_and_halve_at_its_end(size):
    data, stop = noise(size // 8 + 1, np.uint64).view(np.uint8)[:size], 0
    reader = BlockReader(Intake(Dribble(data, (None, 300_007)), Settings()))
    while block := reader.next():
        reader.read_ahead(lambda: False)  # which must leave this block alone
        assert (block.start, block.start % 64, block.origin) == (stop, 0, max(stop - HISTORY, 0))
        assert np.array_equal(block.data[::61], data[block.origin : block.stop : 61])
        assert len(block.fresh) <= max(size - block.stop, 256)
        stop = block.stop
    assert stop == size


@pytest.mark.parametrize(("word", "bits"), [(None, None), (32, 31)])
def test_the_same_bytes_give_the_same_report(word, bits):
    data = planted.sometimes(noise(600_001), 0.016, noise(600_001) | 4)
    first = run_audit(Dribble(data, word=word, bits=bits), Settings(threads=1))
    second = run_audit(Dribble(data, (7, None, 4093, 65536), word, bits), Settings(threads=3))
    assert first == second
    assert first.verdict == "fail" and first.bytes_read > MIB
    assert first.sha256 == hashlib.sha256(data.tobytes()[:MIB]).hexdigest()


class ByHeart(CensusWitness):
    """Wins on any block that it has seen, and notes the threads that it runs on."""

    threads = set()  # noqa: RUF012

    def __init__(self, seen):
        self.seen = seen

    key = property(lambda self: self.seen)

    def score(self, block):
        self.threads.add(threading.current_thread())
        return 1e6 if block.start < self.seen else 0.0

    def p_values(self, block):
        return np.array([float(block.start >= self.seen)])


class Parrot(Watcher):
    watch = None

    def learn(self, block, work):
        ByHeart.threads.add(threading.current_thread())
        return [Proposal(ByHeart(block.stop), block.stop)]


@pytest.mark.parametrize("threads", [1, 2])
def test_no_witness_scores_what_it_learned_from_and_no_task_runs_on_the_main_thread(monkeypatch, threads):
    monkeypatch.setattr(roster, "LADDERS", {})
    monkeypatch.setattr(roster, "WATCHERS", [("parity", Parrot)])
    result = run_audit(Dribble(noise(10_000)), Settings(detectors=("parity",), threads=threads))
    assert result.verdict == "pass"
    assert result.detectors[0].images > 20 and result.detectors[0].rejections == 0
    assert ByHeart.threads and threading.main_thread() not in ByHeart.threads


@pytest.mark.parametrize(
    ("word", "bits", "layout", "expected"),
    [
        (8, 1, Layout(), [0b10110001]),
        (16, 4, Layout(), [0x10, 0x11, 0x00, 0x01]),
        (32, 8, Layout(8), [0xF1, 0, 1, 1, 0, 0, 0, 1]),
    ],
)
def test_narrow_samples_are_packed(word, bits, layout, expected):
    samples = np.array([0xF1, 0, 1, 1, 0, 0, 0, 1], f"u{word // 8}")
    block = BlockReader(Intake(Dribble(samples, word=word, bits=bits), Settings())).next()
    assert (block.data.tolist(), block.layout) == (expected, layout)


def test_other_widths_sit_above_noise():
    values = noise(4096, np.uint64)
    *_, block = iter(BlockReader(Intake(Dribble(values, word=64, bits=13), Settings())).next, None)
    assert block.layout == Layout(16, 3)
    assert np.array_equal(block.data.view(np.uint16) >> 3, values % 2**13)
    assert np.bincount(block.data.view(np.uint16) & 7).min() > 400


@pytest.mark.parametrize(
    ("size", "ending", "settings", "verdict", "reason", "why"),
    [
        (0, None, {}, "inconclusive", "empty", Ending.STREAM_ENDED),
        (1023, None, {}, "inconclusive", "1 KiB", Ending.STREAM_ENDED),
        (1024, None, {}, "pass", "ended", Ending.STREAM_ENDED),
        (2000, None, {"min_bytes": 2001}, "inconclusive", "--min-bytes", Ending.STREAM_ENDED),
        (2000, None, {"max_bytes": 1500}, "pass", "limit", Ending.BYTE_LIMIT),
        (2000, ProducerError("it died"), {}, "inconclusive", "it died", Ending.PRODUCER_FAILED),
        (2000, KeyboardInterrupt(), {}, "inconclusive", "interrupted", Ending.INTERRUPTED),
    ],
)
def test_verdicts_with_nothing_found(size, ending, settings, verdict, reason, why):
    result = run_audit(Dribble(noise(size, np.uint8), ending=ending), Settings(detectors=("frequency",), **settings))
    assert result.verdict == verdict and reason in result.reason and result.ending is why
    assert bool(result) == (verdict == "pass")


@pytest.mark.parametrize("byte", [0, 0xFF, 0x5A])
def test_a_constant_stream_fails_at_once(byte):
    (finding,) = run_audit(Dribble(bytes([byte]) * MIB), Settings()).findings
    assert finding.detected_at == 256 and "always" in finding.description


def test_a_fault_in_the_last_block_is_caught():
    words = noise(MIB // 4)
    words[-8192:] = planted.sometimes(words[-8192:], 0.6, words[-8192:] | 8)
    assert run_audit(Dribble(words), Settings(detectors=("frequency",))).verdict == "fail"


def test_allowing_recurrences_passes_a_twister_but_not_a_poor_lcg():
    twister = rngsdp.audit(gen="mt19937", seed=3, allow=["algebraic"], max_bytes=1 << 18)
    assert twister.verdict == "pass" and all(finding.allowed for finding in twister.findings)
    assert "x[t-19937]" in twister.findings[0].description
    assert "stopped holding" in twister.findings[1].description  # numpy's seeding leaves parities in the first words
    assert rngsdp.audit(gen="lcg", allow=["algebraic"]).verdict == "fail"
