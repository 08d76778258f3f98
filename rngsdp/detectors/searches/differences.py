"""XOR and arithmetic differences of words, up to third order, judged by their bytes and their number of ones."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import Lens
from rngsdp.detectors.lenses.mixes import Mix, Sum, Xor
from rngsdp.detectors.lenses.readouts import Weight
from rngsdp.detectors.lenses.views import Unsigned, View
from rngsdp.detectors.searches.histograms import byte_lead, count_bytes
from rngsdp.detectors.searches.leads import Lead, counted_lead, strongest

FACTORS = {1: (1, -1), 2: (1, -2, 1), 3: (1, -3, 3, -1)}
BLOCK = 64
"""Bytes in the largest block that counter-based generators make at once."""


def residuals_of(sample: Block, view: View, mix: Mix) -> Unsigned:
    """From a word whose position is a multiple of BLOCK bytes on, so that lanes keep their meaning."""
    reach, first = max(tap[0] for tap in mix.taps), view.index_from(sample.origin)
    words = view.words(sample)
    start = min(reach + -(first + reach) % (BLOCK // view.width), len(words))
    return mix.apply(lambda lag: words[max(start - lag, 0) :][: len(words) - start], view.bits)


def _weight_lead(residuals: Unsigned, view: View, mix: Mix, tried: int) -> Lead:
    """Scores the mean and the variance of the number of ones, and its far tails."""
    readout = Weight(view.ones)
    counts = np.bincount(np.bitwise_count(residuals), minlength=view.bits + 1)
    total, null = len(residuals), readout.null()
    z = (np.arange(view.bits + 1) - view.bits / 2) / math.sqrt(view.bits / 4)
    spread = counts @ z**2 / total
    tails = counts * np.log(np.maximum(counts, 1) / (total * null)) - counts + total * null - math.log(view.bits)
    scores = (counts @ z) ** 2 / (2 * total), total * (spread - 1 - math.log(spread + 1e-9)) / 2, tails.max()
    return counted_lead(float(max(scores)) - math.log(3 * tried), partial(Lens, view, mix, readout), counts)


def word_differences(sample: Block, view: View, *, lags: Iterable[int], orders: int) -> Lead | None:
    mixes: list[Mix] = []
    for lag in lags:
        for order in range(1, orders + 1):
            if 2 * lag * order * view.width <= len(sample.data) - 2 * BLOCK:
                taps = [(lag * i, factor) for i, factor in enumerate(FACTORS[order])]
                # The second XOR difference would be the first at twice the lag, so XOR all three words instead.
                mixes += [Sum(tuple(taps)), Xor.of_words([lag for lag, _ in taps], view.bits)]
    leads = []
    for mix in mixes:
        residuals = residuals_of(sample, view, mix)
        leads.append(byte_lead(count_bytes(residuals.view(np.uint8)), view, mix, len(mixes)))
        if isinstance(mix, Xor):
            leads.append(_weight_lead(residuals, view, mix, len(mixes)))
    return strongest(leads)


def block_differences(sample: Block, view: View, *, lags: Iterable[int]) -> Lead | None:
    """Each byte of a block against the same byte `lag` blocks before: a differential of a cipher in counter mode."""
    words = BLOCK // view.width
    mixes = [Xor.of_words([0, lag * words], view.bits) for lag in lags if 2 * lag * BLOCK <= len(sample.data)]
    leads = [
        byte_lead(count_bytes(residuals_of(sample, view, mix).view(np.uint8), BLOCK), view, mix, len(mixes))
        for mix in mixes
    ]
    return strongest(leads)
