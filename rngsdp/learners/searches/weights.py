"""Whether the number of ones in a stretch of the stream foretells that in the next, at every scale."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel, load64, popcount
from rngsdp.learners.leads import Lead
from rngsdp.learners.search import Counts
from rngsdp.learners.training import expecting_table, trained_line
from rngsdp.learners.watching import CountingWatcher
from rngsdp.proof.block import LARGEST, Block
from rngsdp.proof.lenses.lens import plain_lens
from rngsdp.proof.lenses.readouts import Weight
from rngsdp.proof.lenses.views import View
from rngsdp.proof.witnesses.table import TableWitness

WORDS = View(8)
NEAR = 4
"""Single words are compared with this many before them."""
SCALES = (8, 64, 512, 4096, 32768)
"""Words in the longer stretches, which are compared with the one before."""


@kernel
def _near_products(words: NDArray[np.uint64], products: NDArray[np.int64], sums: NDArray[np.float64]) -> None:
    """Of the surplus of ones in each word: its products with the NEAR before it, and its sums over eight words."""
    ones = np.full(8 + 4096, 32, np.uint8)
    alternate, spread = np.uint64(0x00FF00FF00FF00FF), np.uint64(0x0001000100010001)
    for start in range(0, len(words), 4096):
        batch, fresh, out = words[start : start + 4096], ones[8:], sums[start // 8 :]
        for i in range(len(batch)):
            fresh[i] = popcount(batch[i])
        for lag in range(1, NEAR + 1):
            earlier, total = ones[8 - lag :], np.int32(0)
            for i in range(len(batch)):
                total = np.int32(total + np.int32(np.int16(fresh[i] - 32)) * np.int32(np.int16(earlier[i] - 32)))
            products[lag - 1] += total
        for i in range(len(batch) // 8):
            eight = load64(fresh, 8 * i)
            out[i] = (
                np.int32(((eight & alternate) + (eight >> np.uint64(8) & alternate)) * spread >> np.uint64(48)) - 256
            )


def weight_products(block: Block) -> NDArray[np.int64]:
    """For each near lag and then each scale: how many products of surpluses there are, and their sum."""
    words = WORDS.fresh_words(block)
    products, stretches = np.zeros(NEAR, np.int64), np.empty(len(words) // 8)
    _near_products(words, products, stretches)
    rows = [(len(words), product) for product in products.tolist()]
    for _ in SCALES:
        rows.append((max(len(stretches) - 1, 0), int(stretches[1:] @ stretches[:-1])))
        stretches = stretches[: len(stretches) // 8 * 8].reshape(-1, 8) @ np.ones(8)
    return np.array(rows)


def weight_lead(totals: NDArray[np.int64], block: Block) -> Lead:
    counts, spans = np.maximum(totals[:, 0], 1), np.array([1] * NEAR + list(SCALES))
    correlations = totals[:, 1] / (counts * 16.0 * spans)
    scores = counts * np.log1p(correlations**2) / 2 - math.log(len(counts)) - 1
    # A sum of few products has heavy tails, and a wandering bias only ever correlates positively.
    scores[NEAR:][(correlations[NEAR:] < 0) | (counts[NEAR:] < 100)] = -np.inf
    best = int(scores.argmax())
    if best >= NEAR:
        memories = [float(spans[best] * factor) for factor in (0.5, 2, 8)]
        return Lead(float(scores[best]), partial(trained_line, block.tail(LARGEST), WORDS, WORDS.ones, 0.0, memories))
    return Lead(float(scores[best]), partial(_correlated, best + 1, float(correlations[best])))


def _correlated(lag: int, correlation: float) -> TableWitness:
    z = (np.arange(65) - 32) / 4
    ratios = np.maximum(1 + correlation * np.outer(z, z), 0)
    return expecting_table(plain_lens(WORDS, Weight(WORDS.ones), (lag,)), ratios)


class WeightProducts(CountingWatcher):
    def count(self, block: Block) -> Counts:
        return weight_products(block)

    def lead(self, counts: Counts, block: Block) -> Lead:
        return weight_lead(counts, block)
