"""Local faults, live sources and restarts."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from dribble import Dribble
from planted import noise

import rngsdp
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.health import bursts, copies, lanes
from rngsdp.proof.health.roster import health_witnesses
from rngsdp.result import SourceInfo
from rngsdp.running import lookout
from rngsdp.running.engine import run_audit
from rngsdp.running.settings import Settings

QUICK = {"detectors": ("frequency", "repeat"), "effort": 0.01, "threads": 1}


def samples(count, word=8, seed=0):
    return np.random.default_rng(seed).integers(2**word, size=count, dtype=f"u{word // 8}")


def slow_copies(data, lags, least):
    found = set()
    for lag in lags:
        at = lag
        for same, run in itertools.groupby((data[lag:] == data[:-lag]).tolist()):
            length = len(list(run))
            found |= {(at, at + length, lag)} if same and length >= least else set()
            at += length
    return found


def test_the_copy_kernels_match_their_twin():
    data = samples(20_001) | 128
    for index, lag in enumerate((*copies.SHORT_LAGS, 100, 333)):
        start = 2000 * index + 501
        data[start : start + lag + 40] = np.resize(data[start : start + lag], lag + 40)
    assert set(copies.short_copies(data, 1, 20)) == slow_copies(data, copies.SHORT_LAGS, 20)
    far = set(copies.far_copies(data, len(data), 1, 20))
    assert slow_copies(data, (100, 333), 20) <= far <= slow_copies(data, range(1, 334), 20)


def test_the_window_kernels_match_their_twins():
    data = samples(1 << 14)
    data[5000:5400] |= samples(400, seed=1)
    ones, expected = np.unpackbits(data).reshape(-1, 128).sum(axis=1, dtype=int), []
    for size in range(10):
        cells = ones.reshape(-1, 1 << size).sum(axis=1)
        excess = abs(cells[1:] + cells[:-1] - (128 << size))
        if excess.max() ** 2 > 24 * 128 << size:
            expected.append((size, excess.argmax(), cells[excess.argmax() :][:2].sum()))
    assert bursts.uneven_windows(data.view(np.uint64), 128) == expected != []
    rows = data.reshape(-1, 512)
    crowded = ((rows == rows[:, :1]).sum(axis=1) > 3) | ((rows[:, :448] == rows[:, 1:449]).sum(axis=1) >= 3)
    assert bursts.crowded_windows(rows, 3).tolist() == np.flatnonzero(crowded).tolist()


@pytest.mark.parametrize(("word", "bits", "length"), [(8, 8, 12), (16, 16, 7), (16, 12, 9), (32, 32, 4), (64, 64, 3)])
@pytest.mark.parametrize("at_end", [False, True])
def test_a_stuck_run_is_placed_and_replayed(word, bits, length, at_end):
    data = samples(50_001, word)
    start = len(data) - length if at_end else 33_333
    data[start : start + length] = data[start]
    result = rngsdp.audit(data, word=word, bits=bits, **QUICK)
    (finding,) = result.findings
    assert "stuck" in finding.description and f" {length} samples" in finding.description
    assert f"offset {start * word // 8:,} " in finding.description and not result.hints
    assert rngsdp.verify(result, data, word=word, bits=bits).verdict == "fail"


@pytest.mark.parametrize(("start", "length"), [(70_001, 21), (4_500_003, 64), (4_500_003, 5001)])
def test_a_repeated_buffer_is_placed(start, length):
    data = samples(start + 20_000)
    data[start : start + length] = data[start - length : start]
    description = rngsdp.audit(data, **QUICK).findings[0].description
    assert f"repeated: {length:,} samples, from offset {start:,} " in description


def test_raw_bytes_are_seen_to_stick_at_a_word():
    data = samples(30_000, 32)
    data[20_000:20_006] = 0xDEADBEEF
    description = rngsdp.audit(data.tobytes(), **QUICK).findings[0].description
    assert "32-bit word (bytes ef be ad de) for 24 samples, from offset 80,000 " in description


def test_bursts_are_placed():
    biased, crowded = samples(300_000), samples(300_000)
    biased[204_800:204_928] |= samples(128, seed=1)
    crowded[204_800:205_312:12] = 0x55
    for data, kind in ((biased, "bias"), (crowded, "one value")):
        description = rngsdp.audit(data, **QUICK).findings[0].description
        assert f"burst of {kind}" in description and "offset 204,800 " in description


@pytest.mark.parametrize("word", [None, 32])
def test_a_stuck_bit_is_placed(word):
    data = samples(60_000, 32)
    data[40_000:40_150] |= 1 << 19
    runs = [(same, len(list(run))) for same, run in itertools.groupby((data >> 19 & 1).tolist())]
    longest = max(range(len(runs)), key=lambda index: runs[index][1])
    start = 4 * sum(length for _, length in runs[:longest])
    stop = start + 4 * runs[longest][1]
    assert lanes.stuck_bits(data.view(np.uint8), np.uint64(2**64 - 1), 4) == [(start, stop, 19)]
    description = rngsdp.audit(data.tobytes(), word=word, **QUICK).findings[0].description
    assert "Bit 19 " in description and "stuck at 1" in description and f"offset {start:,} " in description


def test_what_is_won_does_not_depend_on_blocks():
    data = samples(300_000)
    data[131_066:131_078] = 7
    data[65_000:66_000:4] |= 2
    data[196_500:196_700] |= samples(200, seed=1)
    data[204_800:205_312:12] = 0x55

    def won(step):
        stops = [*range(step, len(data), step), len(data)]
        blocks = [Block(data[:stop], start, stop, Layout(), b"") for start, stop in itertools.pairwise([0, *stops])]
        return [sum(map(witness.score, blocks)) for witness in health_witnesses(8)]

    assert won(1 << 16) == pytest.approx(won(9973)) == won(1 << 20)
    assert min(won(1 << 16)) > 25


def live(data, monkeypatch, **options):
    """It is looked at after every read, and must not be read past its end."""
    monkeypatch.setattr(lookout, "_timer", lambda _: itertools.chain([False], itertools.repeat(True)).__next__)
    source = Dribble(data, (3001, None), **options)
    source.info = SourceInfo("test", "raw", source.info.word, source.info.bits)
    return source


@pytest.mark.parametrize("bits", [None, 1, 5])
def test_a_live_source_fails_without_waiting_for_its_block(monkeypatch, bits):
    data = np.append(samples(300_000), np.full(400, 255, np.uint8))
    source = live(data, monkeypatch, word=bits and 8, bits=bits, ending=AssertionError("it waited"))
    (finding,) = run_audit(source, Settings(**QUICK)).findings
    assert "stuck" in finding.description and "offset 300,000 " in finding.description


def test_live_dice_fail_without_waiting_for_their_block(monkeypatch):
    rolls = np.append(np.random.default_rng(0).integers(1, 7, 50_000, np.uint8), np.full(60, 6, np.uint8))
    reads = iter([rolls.tobytes(), *[None] * 100])
    device = SimpleNamespace(read=lambda _: next(reads))
    monkeypatch.setattr(lookout, "_timer", lambda _: iter([False, True]).__next__)
    result = rngsdp.audit(device, range="dice", format="raw", **QUICK)
    assert "stuck at 6" in result.findings[0].description and list(reads)


def test_a_run_is_followed_past_the_block_that_proves_it():
    data = samples(3 << 20)
    data[(2 << 20) - 500 : (2 << 20) + 500] = 0
    assert "for 1,000 samples" in rngsdp.audit(data, **QUICK).findings[0].description


def test_looking_changes_nothing_in_a_pass(monkeypatch):
    data, settings = noise(30_000), Settings(**QUICK)
    watched = run_audit(live(data, monkeypatch), settings)
    assert watched and watched.trace == run_audit(Dribble(data), settings).trace


def spoiled_boots(how, word):
    boots = samples(200 * 300, word).reshape(200, 300)
    if how == "place":
        boots[:, 17] = boots[0, 17]
    elif how == "start":
        boots[150, :128] = boots[20, :128]
    elif how == "memory":
        for boot in range(1, 200):
            boots[boot] = np.where(samples(300, seed=boot) < 20, boots[boot - 1], boots[boot])
    return boots.tobytes()


@pytest.mark.parametrize(("word", "bits"), [(8, 1), (8, 8), (32, 32)])
@pytest.mark.parametrize(("how", "says"), [("place", "sample 18 of a boot"), ("start", "boot 151"), ("memory", "boot")])
def test_boots_are_compared(word, bits, how, says):
    options = {"word": word, "bits": bits, "restart_every": 300, **QUICK}
    result = rngsdp.audit(spoiled_boots(how, word), **options)
    assert says in result.findings[0].description
    assert rngsdp.verify(result, spoiled_boots(how, word), **options).verdict == "fail"
    assert how != "place" or rngsdp.audit(spoiled_boots(None, word), **options)


def test_only_what_may_be_raw_noise_is_pointed_to_entropy():
    biased = samples(100_000) | samples(100_000, seed=1)
    assert "rngsdp entropy" in rngsdp.audit(biased, bits=1, **QUICK).hints[0]
    assert not rngsdp.audit(np.append(samples(100_000), biased[:500]), **QUICK).hints
    assert not rngsdp.audit(biased.view(np.uint64), **QUICK).hints
