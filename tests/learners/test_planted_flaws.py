import json
from pathlib import Path

import numpy as np
import planted
import pytest
from planted import noise, sometimes

import rngsdp
from rngsdp.running.engine import run_witnesses
from rngsdp.running.settings import Settings
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

WORDS = noise(1 << 17)
BYTES = noise(1 << 19, np.uint8)
PLACE = np.arange(len(WORDS)) % 16
A, S = "algebraic", "statistical"


def leaning(words, *lags_and_bits):
    """Bit 4 of one word in eight is the XOR of other bits."""
    parity = np.bitwise_xor.reduce([np.roll(words, lag) >> bit & 1 for lag, bit in lags_and_bits])
    return sometimes(words, 1 / 8, words & ~np.uint32(16) | parity << 4)


# detector, kind, part of the description, the stream
FLAWS = {
    "weak bit": ("frequency", S, "Bit 11 of x[t] is 1 in 5", lambda: sometimes(WORDS, 0.05, WORDS | 1 << 11)),
    "stuck bits": ("frequency", S, "Bits 30, 31 of x[t] are always 0", lambda: WORDS >> 2),
    "modulo bias": ("frequency", S, "x[t] is in 0..", lambda: (noise(1 << 19) % 1900).astype(np.uint8)),
    "middle values": ("frequency", S, "x[t] is in ", lambda: sometimes(BYTES, 0.01, BYTES % 40 + 90)),
    "whole lcg": ("lattice", A, "x[t] = 1265446677*x[t-1] + 77 (mod 2^32)", lambda: planted.truncated_lcg(999, 32)),
    "truncated lcg": ("lattice", A, "(mod 2^32)", lambda: planted.truncated_lcg(512)),
    "lcg bytes": ("lattice", A, "(mod 2^8)", lambda: planted.truncated_lcg(4096, 40, 8)),
    "two moduli": ("lattice", A, "(mod 2^32), give or take", lambda: planted.two_moduli(1024)),
    "lagged": ("lattice", A, "x[t] = -x[t-83] + x[t-258]", lambda: planted.lagged(2048, (83, 258), lambda a, b: b - a)),
    "four taps": (
        "lattice",
        A,
        "x[t] = x[t-40] + x[t-71] + x[t-150]",
        lambda: planted.lagged(2048, (40, 71, 150), lambda *taps: sum(taps)),
    ),
    "long carry": ("lattice", A, "x[t-30", lambda: planted.multiply_with_carry(4096)),
    "modulo 3": ("lattice", S, "mod-3 residue of x[t] depends on its values 2, 5", lambda: _thirds(BYTES)),
    "shift register": (
        "parity",
        A,
        "x[t] ^ x[t-418] ^ x[t-1279] is always 0",
        lambda: planted.lagged(8192, (418, 1279), lambda a, b: a ^ b),
    ),
    "linear low bit": ("parity", A, "Bit 0 of x[t] ^", lambda: planted.summed_xorshift(1024)),
    "one place in a block": (
        "parity",
        A,
        "Where t mod 16 = 9",
        lambda: np.where(PLACE == 9, WORDS ^ np.bitwise_count(WORDS & 0x9D2C5681 ^ np.roll(WORDS, 3) >> 9) & 1, WORDS),
    ),
    "noisy sum": ("parity", S, "bits 30, 31", lambda: (planted.summed_xorshift(16384) >> 32).astype(np.uint32)),
    "arx": ("parity", S, "Where t mod 2", lambda: planted.add_rotate_xor(4096)),
    "crosstalk": ("parity", S, "bit 4 of x[t] and bit 27 of x[t-2]", lambda: leaning(WORDS, (2, 27))),
    "low window": ("parity", S, "of x[t-3]", lambda: sometimes(WORDS, 0.1, _low_parity(WORDS))),
    "rotated lags": ("parity", S, "of x[t-23] and bits", lambda: _rotated_lags(1024)),
    "wide buffer": (
        "parity",
        A,
        "of x[t-70]",
        lambda: planted.lagged(1 << 15, (9, 70), lambda a, b: a + (b >> 7 | b << 25) + (a << 9)),
    ),
    "five terms": ("parity", S, "of x[t-3]", lambda: _five_terms(noise(1 << 17, np.uint16))),
    "low bits far apart": ("parity", S, "x[t] ^ x[t-11] ^ x[t-29] ^ x[t-41]", lambda: _low_lags(WORDS)),
    "one place in a cycle": ("parity", S, "and on t mod 8", lambda: _after_zeros(WORDS)),
    "faint pair": ("sdp", S, "bit 4 of x[t] and bit 27 of x[t-2]", lambda: _faint_pair(noise(1 << 20))),
    "power-of-two lag": ("difference", S, "x[t-16384]", lambda: leaning(WORDS, (1 << 14, 4))),
    "spacings": ("repeat", S, "lie on a lattice", lambda: _lattice_of_pairs(1 << 18)),
    "hashed counter": ("difference", S, "bits 0, 15, 30 of x[t] ^", lambda: planted.hashed_counter(1 << 14)),
    "near neighbours": ("difference", S, "x[t-2]", lambda: sometimes(WORDS, 0.02, np.roll(WORDS, 2) + (WORDS >> 12))),
    "stale word": ("repeat", S, "x[t] repeats x[t-1]", lambda: sometimes(WORDS, 3e-4, np.roll(WORDS, 1))),
    "distant copy": ("repeat", S, "x[t] repeats x[t-900]", lambda: sometimes(WORDS, 5e-4, np.roll(WORDS, 900))),
    "favourite": ("repeat", S, "is 48879", lambda: sometimes(WORDS, 2e-4, 0xBEEF)),
    "cycle": ("repeat", S, "70,001 bytes later", lambda: np.tile(BYTES[:70001], 2)),
    "no repeats": ("repeat", S, "too seldom", lambda: np.random.default_rng(0).permutation(np.unique(noise(700_000)))),
    "hum": ("spectrum", S, "bit 6 of x[t] swings", lambda: planted.humming(1 << 17, 6, 41.3, 0.04)),
    "drift": ("spectrum", S, "drifts", lambda: planted.drifting(1 << 19)),
    "long lag": ("spectrum", S, "x[t] ^ x[t-777]", lambda: leaning(WORDS, (777, 4))),
}


def _low_parity(words):
    others = words >> 2 ^ np.roll(words, 1) >> 1 ^ np.roll(words, 2) ^ np.roll(words, 2) >> 3 ^ np.roll(words, 3) >> 2
    return words & ~np.uint32(1) | others & 1


def _rotated_lags(count):
    return planted.lagged(count, (23, 50), lambda a, b: planted.rotl(a, 5) + planted.rotl(b, 19))


def _five_terms(words):
    others = words >> 9 ^ np.roll(words, 1) >> 5 ^ np.roll(words, 2) >> 11 ^ np.roll(words, 3) >> 6
    return sometimes(words, 0.2, words & 0xFFFE | others & 1)


def _low_lags(words):
    return sometimes(
        words, 0.1, words & 0xFFFFFFFE | (np.roll(words, 11) ^ np.roll(words, 29) ^ np.roll(words, 41)) & 1
    )


def _after_zeros(words):
    zeros = np.bitwise_or.reduce([np.roll(words, lag) for lag in range(1, 6)]) & 1 == 0
    return np.where(zeros & (PLACE % 8 == 5), words & 0xFFFFFFFE, words)


def _faint_pair(words):
    return sometimes(words, 0.015, words & ~np.uint32(16) | np.roll(words, 2) >> 23 & 16)


def _lattice_of_pairs(count):
    """The low half of a state that is multiplied and rotated."""
    return planted.iterate(
        lambda x, _: (planted.rotl(x * 0x9E6C63D0876A9A47 % 2**64, 35, 64), x % 2**32), 1, count, "u4"
    )


def _thirds(data):
    return sometimes(data, 0.05, data // 4 * 3 + (np.roll(data, 2) % 3 + np.roll(data, 5) % 3 * 2) % 3)


def replay(witness, words):
    saved = json.loads(json.dumps(witness))
    return run_witnesses([saved], open_source(SourceSpec(words.tobytes(), format="raw")), Settings()).verdict


@pytest.mark.parametrize("name", FLAWS)
def test_a_flaw_is_found_named_and_replayed(name):
    detector, kind, phrase, make = FLAWS[name]
    words = make()
    result = rngsdp.audit(words.tobytes(), format="raw", word=8 * words.itemsize, detectors=[detector])
    assert result.verdict == "fail"
    finding = result.findings[0]
    assert (finding.detector, finding.kind) == (detector, kind)
    assert phrase in finding.description
    assert replay(finding.witness, words) == "fail"
    assert replay(finding.witness, noise(len(words), words.dtype, seed=9)) == "pass"


def test_stored_witnesses_of_version_1_still_see_their_flaws():
    stored = json.loads(Path(__file__).with_name("witnesses-1.json").read_text())
    assert {name: replay(witness, FLAWS[name][3]()) for name, witness in stored.items()} == dict.fromkeys(
        stored, "fail"
    )


@pytest.mark.parametrize("name", ["truncated lcg", "two moduli", "lagged", "linear low bit", "hashed counter"])
@pytest.mark.parametrize(("swapped", "skipped", "word"), [(False, 3, None), (True, 0, None), (False, 0, 16)])
def test_a_misread_stream_costs_only_a_few_times_the_data(name, swapped, skipped, word):
    makers = {
        "truncated lcg": lambda: planted.truncated_lcg(2048, 128, 64),
        "two moduli": lambda: planted.two_moduli(4096),
        "linear low bit": lambda: planted.summed_xorshift(2048),
    }
    detector, _, _, make = FLAWS[name]
    words = makers.get(name, make)()
    data = (words.byteswap() if swapped else words).tobytes()[skipped:]
    assert rngsdp.audit(data, format="raw", word=word, detectors=[detector]).verdict == "fail"


def test_outputs_paired_into_wider_words_keep_their_recurrence():
    halves = planted.lagged(4096, (24, 55), lambda a, b: a + b).reshape(-1, 2)[:, ::-1]
    (finding,) = rngsdp.audit(halves.tobytes(), word=64, detectors=["lattice"]).findings
    assert finding.description.startswith("Where t mod 2")


@pytest.mark.parametrize("generator", ["lehmer64", "mwc256", "mrg32k3a", "random"])
def test_generators_that_pass_fixed_batteries_fail_within_4_kib(generator):
    (finding,) = rngsdp.audit(gen=generator, max_bytes=4096).findings
    assert finding.kind == "algebraic"


@pytest.mark.parametrize("seed", [1, 2, 4])
def test_a_recurrence_is_written_so_that_it_holds_at_any_seed(seed):
    (finding,) = rngsdp.audit(gen="randu", seed=seed, detectors=["lattice"]).findings
    assert finding.description == "x[t] = 65539*x[t-1] (mod 2^31)."


@pytest.mark.parametrize(
    ("bits", "sentence"),
    [
        (lambda coins: coins < 0.02, "0 comes too often: 98,0"),
        (lambda coins: np.cumsum(coins < 0.16) % 2, "Each value depends on earlier ones"),
    ],
)
def test_a_gross_fault_is_described_by_its_cause_and_not_by_the_repeats_that_follow(bits, sentence):
    samples = bits(np.random.default_rng(0).random(100_000)).astype(np.uint8)
    (finding,) = rngsdp.audit(samples.tobytes(), word=8, bits=1).findings
    assert sentence in finding.description


def test_one_flaw_is_reported_once():
    (finding,) = rngsdp.audit(gen="lcg").findings
    assert {"parity", "sdp"} <= set(finding.also_seen_by)
