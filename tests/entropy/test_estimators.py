"""The estimators of SP 800-90B, against the standard's worked examples and against slow, obvious twins."""

import math
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from rngsdp.estimating import contexts, counts, recent, suffixes, tuples
from rngsdp.estimating.scoreboard import Guesses

Z = 2.5758293035489008
FORTY_BITS = "1000111001010101110011000111001010101110"
TUPLES = "220102012120121001000"


def digits(text):
    return np.array([int(digit) for digit in text], np.uint8)


@pytest.mark.parametrize(
    "estimate, printed",
    [
        (lambda: counts.most_common_value(digits("01120122010110221021")), 0.5363),
        (lambda: counts.collision(digits(FORTY_BITS)), 0.4483),
        (lambda: counts.markov(digits(FORTY_BITS)), 0.761),
        (lambda: counts.compression(digits(FORTY_BITS + "11100011"), dictionary=4), 0.1345),
        (lambda: tuples.tuple_estimates(digits(TUPLES), often=3)[0], 0.273),
        (lambda: tuples.tuple_estimates(digits(TUPLES), often=3)[1], 0.6146),
        (lambda: recent.multi_mcw(digits("121021122000"), (3, 5, 7, 9)).estimate(3), 0.3908),
        (lambda: recent.lag(digits("2132131312"), 3).estimate(3), 0.735),
        (lambda: contexts.multi_mmc(digits("213213131"), 3).estimate(3), 0.0755),
        (lambda: contexts.lz78y(digits("2132131312132"), 4).estimate(3), 0.0191),
    ],
    ids=[f"6.3.{section}" for section in range(1, 11)],
)
def test_worked_example(estimate, printed):
    assert estimate() == pytest.approx(printed, abs=6e-4)


@pytest.mark.parametrize("longest, made", [(3, 5000), (12, 2000), (60, 900)])
def test_a_long_run_gives_the_chance_at_which_it_is_rare(longest, made):
    p = 2 ** -Guesses(made, longest, longest).estimate(256)
    chances = np.eye(longest + 1)[0]  # of each length of the current run
    for _ in range(made):
        chances = np.append((1 - p) * chances.sum(), p * chances[:-1])
    assert chances.sum() == pytest.approx(0.99, abs=1e-6)


def sequences():
    rng = np.random.default_rng(1)
    for alphabet in (2, 3, 5, 256):
        yield f"uniform{alphabet}", rng.integers(alphabet, size=700)
        yield f"skewed{alphabet}", np.minimum(rng.geometric(0.85, 700) - 1, alphabet - 1)
        yield f"sticky{alphabet}", np.repeat(rng.integers(alphabet, size=120), rng.integers(1, 11, 120))
        yield f"periodic{alphabet}", np.tile(rng.integers(alphabet, size=97), 7)
        yield f"waking{alphabet}", np.append(np.zeros(200, int), rng.integers(alphabet, size=313))
    yield "constant", np.zeros(300, int)


@pytest.fixture(params=[pytest.param(values.astype(np.uint8), id=name) for name, values in sequences()])
def symbols(request):
    return request.param


def scored(outcomes):
    """From True for a right guess, False for a wrong one, and None for a silence that ends no run."""
    runs = "".join("1" if outcome else " " for outcome in outcomes if outcome is not None).split()
    return Guesses(len(outcomes), outcomes.count(True), max(map(len, runs), default=0))


def led(values, first, guesses_at):
    scores, leader, outcomes = Counter(), 0, []
    for at in range(first, len(values)):
        guesses = guesses_at(at)
        outcomes.append(None if guesses[leader] is None else guesses[leader] == values[at])
        for index, guess in enumerate(guesses):
            if guess == values[at]:
                scores[index] += 1
                leader = index if scores[index] >= scores[leader] else leader
    return scored(outcomes)


def commonest(followers):
    return max(followers, key=lambda symbol: (followers[symbol], symbol))


def test_multi_mcw(symbols):
    values, windows = symbols.tolist(), (3, 7, 31, 63)

    def guesses(at):
        return [Counter(values[at - size : at][::-1]).most_common(1)[0][0] if at >= size else None for size in windows]

    assert recent.multi_mcw(symbols, windows) == led(values, 3, guesses)


def test_lag(symbols, monkeypatch):
    monkeypatch.setattr(recent, "STRETCH", 3)
    values = symbols.tolist()
    assert recent.lag(symbols, 100) == led(values, 1, lambda at: (values[:at][::-1] + [None] * 100)[:100])


@pytest.mark.parametrize("room", [3, 40, 10_000])
def test_multi_mmc(symbols, room):
    values, orders = symbols.tolist(), range(1, 7)
    tables, entries = defaultdict(Counter), Counter()

    def guesses(at):
        """Also counts the symbol at `at`, afterwards."""
        made = [None] * len(orders)
        for order in orders[:at]:
            followers = tables[tuple(values[at - order : at])]
            if followers and None not in made[: order - 1]:
                made[order - 1] = commonest(followers)
            if entries[order] < room or (made[order - 1] is not None and values[at] in followers):
                entries[order] += values[at] not in followers
                followers[values[at]] += 1
        return made

    guesses(1)
    assert contexts.multi_mmc(symbols, len(orders), room) == led(values, 2, guesses)


@pytest.mark.parametrize("room", [8, 41, 10_000])
def test_lz78y(symbols, room):
    values, orders, table, outcomes = symbols.tolist(), 6, {}, []
    for at in range(orders, len(values)):
        guess, highest = None, 0
        for context in (tuple(values[at - order : at]) for order in range(orders, 0, -1)):
            if context in table and max(table[context].values()) > highest:
                guess, highest = commonest(table[context]), max(table[context].values())
            if context in table or len(table) < room:
                table.setdefault(context, Counter())[values[at]] += 1
        outcomes.append(guess == values[at])
    assert contexts.lz78y(symbols, orders, room) == scored(outcomes[1:])


def test_shared_prefixes(symbols, monkeypatch):
    monkeypatch.setattr(suffixes, "TRIAL", 50)
    ordered = sorted(symbols[start:].tobytes() for start in range(len(symbols)))
    shared = [next((i for i in range(len(a)) if a[i] != b[i]), len(a)) for a, b in pairwise(ordered)]
    assert suffixes.shared_prefixes(symbols).tolist() == [0, *shared]


def test_tuples(symbols):
    text, common, colliding = symbols[:260].tobytes(), [], []
    for length in range(1, len(text)):
        seen = Counter(text[at : at + length] for at in range(len(text) - length + 1))
        if max(seen.values()) >= 8:
            common.append((max(seen.values()) / seen.total()) ** (1 / length))
        elif max(seen.values()) > 1:
            pairs = sum(math.comb(count, 2) for count in seen.values())
            colliding.append((pairs / math.comb(seen.total(), 2)) ** (1 / length))
    highest = (max(chances, default=None) for chances in (common, colliding))
    expected = [p and -math.log2(min(1, p + Z * math.sqrt(p * (1 - p) / (len(text) - 1)))) for p in highest]
    assert list(tuples.tuple_estimates(symbols[:260], often=8)) == pytest.approx(expected)


def test_counts(symbols):
    bits, lengths, piece = symbols & 1, [], []
    for bit in bits.tolist():
        piece.append(bit)
        if len(set(piece)) < len(piece):
            lengths, piece = [*lengths, len(piece)], []
    assert counts._collisions(bits) == (len(lengths), lengths.count(3))
    blocks = [bits[at : at + 6].tobytes() for at in range(0, len(bits) - 5, 6)]
    distances = [[*blocks[:at][::-1], block].index(block) + 1 for at, block in enumerate(blocks)]
    assert counts._distances(bits).tolist() == distances
    assert counts.count_symbols(symbols).tolist() == np.bincount(symbols, minlength=256).tolist()


def test_too_few_symbols_give_no_estimate():
    bits = np.random.default_rng(2).integers(2, size=4095, dtype=np.uint8)
    assert counts.compression(bits) is None and recent.multi_mcw(bits) is None
