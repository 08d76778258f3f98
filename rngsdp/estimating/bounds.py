"""Upper bounds on min-entropy. They assume no independence and no stationarity.

A source has h bits a sample if, whatever came before, no value of the next sample has a chance above 2^-h.

- Compression. Let Q be any distribution on captures, and P the source's. Q(X) / P(X) has mean at most 1, so except with
  chance `level`, P(X) > level * Q(X). No capture of n samples has a chance above 2^-nh, so nh < -log2(level * Q(X)).
  This bounds the min-entropy of the capture as a whole too. Wealth is such a Q, divided by the uniform distribution.
- Guessing. A guess made from earlier samples is right with chance at most 2^-h, so the count of right guesses has at
  most a binomial's upper tail.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rngsdp.estimating.confidence import bits_of, last_true

CONTEXTS = (0, 1, 2, 4, 8, 12, 16)
"""How many bits of the past choose a row of counts."""
TABLE_BITS = 20
WIDEST = 16
"""Of samples that are counted."""


class ContextModel(NamedTuple):
    """How well the counts of what followed each context foretold the samples."""

    saved: float
    """Bits by which it compressed them."""
    right: int
    """Samples that were the commonest follower so far of their context."""


def by_compression(saved: float, samples: int, width: int, level: float) -> float:
    """From the bits `saved` against `width` for each sample, which is log2 of the wealth."""
    return max(width - (saved + math.log2(level)) / samples, 0.0)


def by_guessing(right: int, made: int, level: float) -> float:
    """By Chernoff's bound on the binomial tail. It is infinite if no guess was right."""

    def is_refuted(chance: float) -> bool:
        cells = ((right, chance), (made - right, 1 - chance))
        return sum(count * math.log(count / (made * p)) for count, p in cells if count) > -math.log(level)

    least = last_true(is_refuted, 0, right / made) if right else 0
    return bits_of(least) if least else math.inf


def context_models(samples: np.ndarray, width: int) -> Iterator[ContextModel]:
    """One for each size of context that fits in a table. A context that ends within a sample has its leading bits."""
    if width > WIDEST:
        return
    values = samples.astype(np.uint32)
    past = np.zeros_like(values)
    for back in range(1, -(-CONTEXTS[-1] // width) + 1):
        past[back:] |= values[:-back] << CONTEXTS[-1] >> width * back
    for bits in (bits for bits in CONTEXTS if bits + width <= TABLE_BITS):
        yield _model(past >> CONTEXTS[-1] - bits << width | values, 1 << bits, 1 << width)


def _model(cells: np.ndarray, contexts: int, alphabet: int) -> ContextModel:
    """Guesses are renewed each time the samples have doubled, from those before."""
    counts, right, start = np.zeros((contexts, alphabet), np.int64), 0, 0
    while start < len(cells):
        stop = max(2 * start, 256)
        fresh = np.bincount(cells[start:stop], minlength=counts.size).reshape(counts.shape)
        right += int(fresh[np.arange(contexts), counts.argmax(axis=1)].sum())
        counts, start = counts + fresh, stop
    # The chance of the samples under a Dirichlet prior on each row, which is a product of forecasts from the past.
    # The smaller prior suits rows in which few values ever come.
    nats = [
        _log_rising(prior, counts) - _log_rising(prior * alphabet, counts.sum(axis=1))
        for prior in (1 / 2, 1 / alphabet)
    ]
    return ContextModel(float(np.logaddexp.reduce(nats)) / math.log(2) - 1 + len(cells) * math.log2(alphabet), right)


def _log_rising(first: float, lengths: NDArray[np.int64]) -> float:
    """The log of the product, over `lengths`, of first * (first + 1) * ... with so many factors."""
    values, repeats = np.unique(lengths[lengths > 0], return_counts=True)
    logs = [math.lgamma(first + value) - math.lgamma(first) for value in values.tolist()]
    return math.fsum(repeats * logs)
