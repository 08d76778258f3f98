"""Sequences of bits that nearly repeat, or nearly invert, at a short lag."""

import math
from functools import partial

import numpy as np

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import parity_lens
from rngsdp.detectors.lenses.views import View
from rngsdp.detectors.searches.bit_rows import ONE, Rows, bit_rows, single_bits
from rngsdp.detectors.searches.leads import Lead, bias_nats, table_lead
from rngsdp.jit import kernel, popcount


@kernel
def most_periodic(rows: Rows, lags: int) -> tuple[int, int, int, int]:
    """The (ones, trials, row, lag) of the most lopsided XOR of a row with itself, up to `lags` bits later."""
    size = rows.shape[1] - lags // 64 - 1
    gap, best = -1, (0, 64 * size, 0, 1)
    shifted = np.empty(rows.shape[1] - 1, np.uint64)
    for row in range(len(rows)):
        bits = rows[row]
        for shift in range(min(64, lags + 1)):
            for i in range(len(shifted)):
                shifted[i] = bits[i] >> np.uint64(shift) | bits[i + 1] << ONE << np.uint64(63 - shift)
            for lag in range(shift if shift else 64, lags + 1, 64):
                later, ones = shifted[lag // 64 :], 0
                for i in range(size):
                    ones += popcount(bits[i] ^ later[i])
                if abs(ones - 32 * size) > gap:
                    gap, best = abs(ones - 32 * size), (ones, 64 * size, row, lag)
    return best


def unshifted_bits(sample: Block, view: View, *, lags: int) -> Lead | None:
    """Hashes of a counter end in x ^= x >> k. Undoing that, for any k, bares the lowest bit of a product, which has
    not been mixed and so nearly repeats at some lag."""
    filler = view.filler(sample.layout)
    masks = [sum(1 << bit for bit in range(filler, view.bits, k)) for k in range(3, view.bits - filler + 1)]
    return _periodic_lead(sample, view, masks, lags)


def single_lanes(sample: Block, view: View) -> Lead | None:
    """One bit that leans on itself a few words before."""
    return _periodic_lead(sample, view, single_bits(view.filler(sample.layout), view.bits), 32)


def _periodic_lead(sample: Block, view: View, masks: list[int], lags: int) -> Lead | None:
    words = view.wide(sample)
    lags = min(lags, len(words) // 256 * 64 + 63)
    if len(words) < lags + 65 or not masks:
        return None
    ones, trials, row, lag = most_periodic(bit_rows(words[: len(words) // 64 * 64], masks), lags)
    score = bias_nats(ones, trials) - math.log(len(masks) * lags)
    return table_lead(score, partial(parity_lens, view, {0: masks[row], lag: masks[row]}), sample)
