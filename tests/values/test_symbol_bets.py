"""The bets on symbols are fair: by counting every outcome, against slow twins, and on sound samples."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from rngsdp.expectations.lehmer import lehmer_code
from rngsdp.expectations.symbols import Alphabet, Symbols, integer_alphabet
from rngsdp.measuring.calibration import checks, samples, values
from rngsdp.proof.leeway import for_rounding
from rngsdp.proof.symbolic import bets, duplicates, replays, runs
from rngsdp.proof.symbolic.classes import Digits
from rngsdp.proof.symbolic.orders import NeighbourTally, OrderWitness, RiseWitness, SpanTally
from rngsdp.proof.symbolic.roster import symbol_witnesses

RNG = np.random.default_rng(1)


def every_row(size, width):
    rows = np.array(list(itertools.permutations(range(size), width)), np.uint64)
    return Symbols(rows.ravel(), detail=lehmer_code(rows).ravel())


def test_the_lehmer_code_is_the_rank_among_those_left():
    rows = (RNG.random((20, 37)).argsort(axis=1).astype(np.uint64)) * np.uint64(2**58)
    expected = [[v - sum(u < v for u in row[:i]) for i, v in enumerate(row)] for row in rows.tolist()]
    assert lehmer_code(rows).tolist() == expected


@pytest.mark.parametrize(("size", "width"), [(6, 6), (9, 4)])
def test_the_chances_of_rows_are_those_of_all_rows_counted(size, width):
    alphabet, symbols = Alphabet(size, str, width=width, order="drawn"), every_row(size, width)
    hits, _, expected = OrderWitness(alphabet, "").count(symbols).T
    assert hits == pytest.approx(expected)
    rises = RiseWitness(alphabet, "")
    assert rises.count(symbols) == pytest.approx(rises.classes.masses * math.perm(size, width))
    for tally in (NeighbourTally(alphabet, ""), SpanTally(alphabet, "")):
        assert tally.count(symbols) == pytest.approx(tally.low * math.perm(size, width))


@pytest.mark.parametrize(("span", "unit", "base"), [(range(-17, 1000), 1, 7), (range(123, 4567), 100, 10)])
def test_the_chances_of_digits_are_those_of_all_values_counted(span, unit, base):
    digits, expected = Digits(integer_alphabet(span), unit, base), np.array(span) // unit % base
    assert digits.of(np.arange(len(span))).tolist() == expected.tolist()
    assert digits.low == pytest.approx(np.bincount(expected) / len(span))


@pytest.mark.parametrize("chance", [0.28, 0.3, 0.32])
def test_the_bets_on_counts_have_a_mean_of_at_most_one(chance):
    low, high, weights = np.array([[0.28, 0.68]]), np.array([[0.32, 0.72]]), stats.binom(200, chance).pmf(range(201))
    single = [bets.rate_bet(hits, 200, 0.28, 0.32)[0] for hits in range(201)]
    diffuse = [bets.dirichlet_bet(np.array([[hits, 200 - hits]]), low, high, True) for hits in range(201)]
    assert weights @ np.exp(single) <= 1 and weights @ np.exp(diffuse) <= 1
    assert min(single[0], diffuse[0]) > 50


def test_the_rate_bet_is_the_best_of_its_bettors():
    ratios = np.exp([sign * 2 ** (step / 2) for sign in (1, -1) for step in range(-24, 14)])
    for hits in (0, 10, 25, 50, 100):
        best = (hits * np.log(ratios) - 100 * np.log1p(0.3 * (ratios - 1))).max() - math.log(len(ratios))
        assert bets.rate_bet(hits, 100, 0.3, 0.3)[0] == pytest.approx(best)


def test_the_dirichlet_bet_is_a_likelihood_ratio():
    counts, chances = np.array([[5, 0, 12]]), np.array([[0.2, 0.3, 0.5]])
    mixture = stats.dirichlet_multinomial.logpmf(counts[0], 4 * 3 * chances[0], 17)
    expected = mixture - stats.multinomial.logpmf(counts[0], 17, chances[0])
    assert bets.log_dirichlet_bets(counts, chances, chances, 4.0)[0] == pytest.approx(expected)


@pytest.mark.parametrize("unevenness", [1e-4, 0.03, 0.5])
def test_no_bet_on_words_gains_from_rounding(unevenness):
    """The worst stream has coins that are as uneven as allowed, and the bettor knows it."""
    ones = np.arange(1001)
    for tilt in np.minimum(unevenness * np.array([0.5, 1, 2, 8, 2000]), 0.99):
        scores = ones * math.log1p(tilt) + (1000 - ones) * math.log1p(-tilt)
        fair = np.array([for_rounding(score, 1000, unevenness) for score in scores])
        assert np.exp(fair + stats.binom(1000, (1 + unevenness) / 2).logpmf(ones)).sum() <= 1 + 1e-9


def test_duplicates_are_those_that_a_set_finds():
    keys, kept, hits, compared = RNG.integers(2**64 - 9, 2**64, (2, 300), np.uint64), set(), 0, 0
    for key in zip(*keys.tolist(), strict=True):
        hits, compared = hits + (key in kept), compared + len(kept)
        kept |= {key} if len(kept) < 40 else set()
    assert duplicates._find(keys, np.arange(1, 301), np.zeros((64, 3), np.uint64), 0, 40)[:3] == (hits, compared, 40)


def test_replays_are_those_that_a_dictionary_finds():
    stream, length = RNG.integers(2**21 - 3, 2**21, 400, np.uint64), 3
    known, won, free = {}, 0.0, 0
    for at in range(2 * length - 1, len(stream)):
        cue, sequel = (tuple(stream[end - length + 1 : end + 1]) for end in (at - length, at))
        if cue in known and at - known[cue][1] < length:
            continue
        if cue in known and at >= free:
            won, free = won - math.log(2) + (known[cue][0] == sequel) * length * 7.0, at + length
        known[cue] = sequel, at
    slots = np.zeros((1 << replays.SLOT_BITS, 3), np.uint64)
    assert replays._replays(stream, 0, 21, np.array([7.0]), 0, slots)[0] == pytest.approx(won)


def test_the_longest_run_is_that_of_groupby():
    stream = RNG.integers(2**64 - 2, 2**64, 500, np.uint64)
    lengths = [len(list(run)) for _, run in itertools.groupby(stream.tolist())]
    end = sum(lengths[: lengths.index(max(lengths)) + 1]) - 1
    assert runs._longest(stream, np.ones(1), 0, 0) == (end, max(lengths), lengths[-1])


def test_every_witness_keeps_the_bound_alone_on_every_kind_of_sound_values():
    found = values.witness_checks(values.peak_wealths(name, 1, 4) for name in samples.SAMPLES)
    assert len(found) == 2 * 20 and checks.broken(found) == []


def test_an_unfair_witness_is_noticed(monkeypatch):
    """Rounded values do not have the probabilities of exact ones."""
    exact = lambda alphabet: symbol_witnesses(Alphabet(alphabet.size, str, alphabet.masses))  # noqa: E731
    monkeypatch.setattr(values, "symbol_witnesses", exact)
    assert checks.broken(values.witness_checks([values.peak_wealths("normals, cut to 2 decimals", 1, 8)]))


def test_a_long_stream_of_rounded_floats_does_not_drift():
    assert checks.broken(values.audit_checks("15 bits to 4 decimals", 1, 1, 4 << 20)) == []
    assert values.audit_checks("20 bits to 6 decimals", 1, 1, 4 << 20)[0].events == 0
