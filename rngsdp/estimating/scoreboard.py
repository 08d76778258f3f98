"""From the guesses of a predictor to its estimate, as sections 6.3.7 to 6.3.10 all do it.

Marks hold one bit for each position of the sequence, 64 to a word, lowest first. Those of several subpredictors have a
column for each.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rngsdp.estimating.confidence import bits_of, last_true, upper_limit
from rngsdp.jit import kernel, popcount

Marks = NDArray[np.uint64]
CONFIDENCE = 0.99


class Guesses(NamedTuple):
    """How a predictor did. Each guess was made from the symbols before it alone."""

    made: int
    right: int
    longest_run: int

    def estimate(self, alphabet: int) -> float:
        """From the rate of right guesses or from their longest run, whichever gives less."""
        share = self.right / self.made
        overall = upper_limit(share, self.made) if share else 1 - (1 - CONFIDENCE) ** (1 / self.made)
        least = max(overall, 1 / alphabet)
        return bits_of(last_true(self._longer_run_is_rare, least, 1)) if least < 1 else 0.0

    def _longer_run_is_rare(self, p: float) -> bool:
        """By Feller's formula. Its root x is kept as x - 1, which can be far below the rounding error of x."""
        run, q, excess = self.longest_run + 1, 1 - p, 0.0
        if run * q <= 1:
            return False
        for _ in range(64):
            excess = q * math.exp(run * math.log(p) + (run + 1) * math.log1p(excess))
        return (q - p * excess) * math.exp(-(self.made + 1) * math.log1p(excess)) > CONFIDENCE * (1 - run * excess) * q


def no_marks(positions: int, *columns: int) -> Marks:
    return np.zeros((-(-positions // 64), *columns), np.uint64)


def marks_of(flags: NDArray[np.bool_]) -> Marks:
    packed = np.packbits(flags, bitorder="little")
    return (np.pad(packed, (0, -len(packed) % 8)) if len(packed) % 8 else packed).view("<u8")


def tally(right: Marks, made: int, silent: Marks | None = None) -> Guesses:
    """A position that is marked `silent` counts as a wrong guess, but does not end a run."""
    ends = ~right if silent is None else ~(right | silent)
    return Guesses(made, int(np.bitwise_count(right).sum()), _longest_run(right, ends))


@kernel
def _longest_run(right: Marks, ends: Marks) -> int:
    longest = run = 0
    for word in range(len(right)):
        for bit in range(64):
            run = int((run + (np.int64(right[word]) >> bit & 1)) & (np.int64(ends[word]) >> bit & 1) - 1)
            longest = max(longest, run)
    return longest


def follow_leader(parts: Iterable[tuple[Marks, Marks | None]], made: int) -> Guesses:
    """Guess as the subpredictor does that has been right most often.

    Each part says, for the next stretch of positions, where each subpredictor is right and where it has no guess.
    """
    scores, leader, followed = None, 0, []
    for right, silent in parts:
        scores = np.zeros(right.shape[1], np.int64) if scores is None else scores
        followed.append(np.zeros((2, len(right)), np.uint64))
        silent = np.zeros(right.shape, np.uint64) if silent is None else silent
        leader = _follow(right, silent, scores, leader, followed[-1])
    right, silent = np.hstack(followed)
    return tally(right, made, silent)


@kernel
def _follow(right: Marks, silent: Marks, scores: NDArray[np.int64], leader: int, followed: Marks) -> int:
    """Copies the leader's marks to the two rows of `followed`. Whoever draws level leads, the later column first.

    Only those who could draw level within a word are followed through it bit by bit. Usually nobody could.
    """
    rivals = np.empty(len(scores), np.int64)
    for word in range(len(right)):
        count, lead, missed = 0, scores[leader], ~right[word, leader]
        for column in range(len(scores)):
            if scores[column] + popcount(right[word, column] & missed) >= lead:
                rivals[count], count = column, count + 1
            else:
                scores[column] += popcount(right[word, column])
        if count == 1:
            followed[0, word], followed[1, word] = right[word, leader], silent[word, leader]
            scores[leader] += popcount(right[word, leader])
            continue
        for bit in range(64):
            mark = np.uint64(1) << np.uint64(bit)
            followed[0, word] |= right[word, leader] & mark
            followed[1, word] |= silent[word, leader] & mark
            for rival in range(count):
                column = rivals[rival]
                hit = np.int64(right[word, column]) >> bit & 1
                scores[column] += hit
                leader = column if hit & (scores[column] >= scores[leader]) else leader
    return leader
