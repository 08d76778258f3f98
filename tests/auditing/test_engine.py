import hashlib
import itertools

import numpy as np
import pytest
from detectors import planted
from detectors.planted import noise

import rngsdp
from rngsdp.detectors import DETECTORS, Entry
from rngsdp.detectors.base import Detector
from rngsdp.detectors.block import Layout
from rngsdp.errors import ProducerError
from rngsdp.result import SourceInfo
from rngsdp.running.blocks import LARGEST, block_size
from rngsdp.running.engine import run_audit
from rngsdp.running.intake import Intake
from rngsdp.running.packing import Words
from rngsdp.running.settings import Settings
from rngsdp.sources.base import Source

MIB = 1 << 20


class Dribble(Source):
    """Gives its bytes in reads of the sizes given, in turn; size None is a silence."""

    def __init__(self, data, sizes=(MIB,), word=None, bits=None, ending=None):
        self.info = SourceInfo("test", "raw", word, bits, finite=True)
        self.rest, self.sizes, self.ending = memoryview(data).cast("B"), itertools.cycle(sizes), ending

    def readinto(self, buffer):
        if not self.rest and self.ending:
            raise self.ending
        if (size := next(self.sizes)) is None:
            return None
        count = min(size, len(buffer), len(self.rest))
        buffer[:count], self.rest = self.rest[:count], self.rest[count:]
        return count


def test_blocks_end_at_every_power_of_two_and_stop_growing():
    stops = list(itertools.accumulate(range(100), lambda start, _: start + block_size(start), initial=0))
    assert {1 << power for power in range(8, 29)} <= set(stops)
    assert np.diff(stops).max() == LARGEST


@pytest.mark.parametrize(("word", "bits"), [(None, None), (32, 31)])
def test_the_same_bytes_give_the_same_report(word, bits):
    data = planted.sometimes(noise(600_001), 0.016, noise(600_001) | 4)
    first = run_audit(Dribble(data, word=word, bits=bits), Settings(threads=1))
    second = run_audit(Dribble(data, (7, None, 4093, 65536), word, bits), Settings(threads=3))
    assert first == second
    assert first.verdict == "fail" and first.bytes_read > MIB
    assert first.sha256 == hashlib.sha256(data.tobytes()[:MIB]).hexdigest()


class Parrot(Detector):
    """Proposes, and rates with, a witness that has learned the block by heart."""

    def learn(self, block):
        seen = block.stop

        class ByHeart:
            key, kind = seen, "statistical"

            def score(self, block):
                return 1e6 if block.start < seen else 0.0

            def p_values(self, block):
                return np.array([float(block.start >= seen)])

        self.best = ByHeart()
        return [self.best]


def test_no_witness_scores_what_it_learned_from(monkeypatch):
    monkeypatch.setitem(DETECTORS, "parrot", Entry("builtins:Parrot", ""))
    monkeypatch.setattr("builtins.Parrot", Parrot, raising=False)
    result = run_audit(Dribble(noise(10_000)), Settings(detectors=("parrot",)))
    assert result.verdict == "pass"
    assert result.detectors[0].images > 20 and result.detectors[0].rejections == 0


@pytest.mark.parametrize(
    ("word", "bits", "layout", "expected"),
    [
        (8, 1, Layout(), [0b10110001]),
        (16, 4, Layout(), [0x10, 0x11, 0x00, 0x01]),
        (32, 8, Layout(8), [0xF1, 0, 1, 1, 0, 0, 0, 1]),
    ],
)
def test_narrow_samples_are_packed(word, bits, layout, expected):
    words = Words(
        Intake(Dribble(np.array([0xF1, 0, 1, 1, 0, 0, 0, 1], f"u{word // 8}"), word=word, bits=bits), Settings())
    )
    out = np.zeros(64, np.uint8)
    assert (out[: words.fill(out)].tolist(), words.layout) == (expected, layout)


def test_other_widths_sit_above_noise():
    values = noise(4096, np.uint64)
    words, out = Words(Intake(Dribble(values, word=64, bits=13), Settings())), np.zeros(4096, np.uint16)
    assert words.fill(out.view(np.uint8)) == out.nbytes and words.layout == Layout(16, 3)
    assert np.array_equal(out >> 3, values % 2**13)
    assert np.bincount(out & 7).min() > 400


@pytest.mark.parametrize(
    ("size", "ending", "settings", "verdict", "reason"),
    [
        (0, None, {}, "inconclusive", "empty"),
        (1023, None, {}, "inconclusive", "1 KiB"),
        (1024, None, {}, "pass", "ended"),
        (2000, None, {"min_bytes": 2001}, "inconclusive", "--min-bytes"),
        (2000, None, {"max_bytes": 1500}, "pass", "limit"),
        (2000, ProducerError("it died"), {}, "inconclusive", "it died"),
        (2000, KeyboardInterrupt(), {}, "inconclusive", "interrupted"),
    ],
)
def test_verdicts_with_nothing_found(size, ending, settings, verdict, reason):
    result = run_audit(Dribble(noise(size, np.uint8), ending=ending), Settings(detectors=("frequency",), **settings))
    assert result.verdict == verdict and reason in result.reason
    assert bool(result) == (verdict == "pass")


@pytest.mark.parametrize("byte", [0, 0xFF, 0x5A])
def test_a_constant_stream_fails_at_once(byte):
    (finding,) = run_audit(Dribble(bytes([byte]) * MIB), Settings()).findings
    assert finding.detected_at == 256 and "always" in finding.description


def test_a_fault_in_the_last_block_is_caught():
    words = noise(MIB // 4)
    words[-8192:] = planted.sometimes(words[-8192:], 0.6, words[-8192:] | 8)
    assert run_audit(Dribble(words), Settings(detectors=("frequency",))).verdict == "fail"


def proven_after(good, bad, detector):
    result = run_audit(Dribble(np.concatenate([good, bad])), Settings(detectors=(detector,)))
    return result.findings[0].detected_at - good.nbytes


def test_faults_after_100_mib_are_caught():
    good, more = noise(25 * MIB), noise(5 * MIB, seed=1)
    assert 0 < proven_after(good, planted.sometimes(more, 0.01, more | 1), "frequency") <= 20 * MIB
    # Repeating a short stretch is quick, and the lattice detector cannot tell.
    assert 0 < proven_after(good, np.tile(planted.truncated_lcg(MIB // 16), 96), "lattice") <= 24 * MIB


def test_allowing_recurrences_passes_a_twister_but_not_a_poor_lcg():
    twister = rngsdp.audit(gen="mt19937", seed=3, allow=["algebraic"], max_bytes=1 << 18)
    assert twister.verdict == "pass" and all(finding.allowed for finding in twister.findings)
    assert "x[t-19937]" in twister.findings[0].description
    assert "stopped holding" in twister.findings[1].description  # numpy's seeding leaves parities in the first words
    assert rngsdp.audit(gen="lcg", allow=["algebraic"]).verdict == "fail"
