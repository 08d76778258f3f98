"""Parities of a few bits that hold more often than not."""

import itertools
import math
from functools import partial

import numpy as np

from rngsdp.detectors.block import Block
from rngsdp.detectors.lenses.lens import Lens, parity_lens
from rngsdp.detectors.lenses.mixes import Xor
from rngsdp.detectors.lenses.readouts import Weight
from rngsdp.detectors.lenses.views import View, likely_views
from rngsdp.detectors.searches.bit_rows import ONE, Rows, bit_rows, single_bits, window_masks, window_rows
from rngsdp.detectors.searching import Lead, bias_nats, table_lead
from rngsdp.jit import kernel, popcount


@kernel
def _most_biased(bases: Rows, columns: Rows, terms: int) -> tuple[int, int, int, int, int]:
    """Of each base XOR up to `terms` (1 to 3) of the columns: the most lopsided count of ones, its base and columns.

    Column 0 must be zero, and stands for no term. A count of 0 is passed over: terms that cancel give it too.
    """
    size, count = columns.shape
    half, gap, best = 32 * size, -1, (32 * size, 0, 0, 0, 0)
    ones = np.empty(count, np.int64)
    for base in range(len(bases)):
        for i in range(count if terms > 2 else 1):
            for j in range(i + (i > 0), count if terms > 1 else 1):
                later = ones[j + 1 :]
                for k in range(len(later)):
                    later[k] = 0
                for word in range(0, size, 2):
                    even = bases[base, word] ^ columns[word, i] ^ columns[word, j]
                    odd = bases[base, word + 1] ^ columns[word + 1, i] ^ columns[word + 1, j]
                    evens, odds = columns[word, j + 1 :], columns[word + 1, j + 1 :]
                    for k in range(len(later)):
                        later[k] += popcount(even ^ evens[k]) + popcount(odd ^ odds[k])
                beaten = 0
                for k in range(len(later)):
                    beaten += abs(later[k] - half) > gap
                for k in range(len(later) if beaten else 0):
                    if abs(later[k] - half) > gap and later[k]:
                        gap, best = abs(later[k] - half), (later[k], base, i, j, j + 1 + k)
    return best


def most_biased(bases: Rows, rows: Rows, terms: int) -> tuple[float, int, list[int]]:
    """The score, the base and the rows of the most biased XOR of a base with 1 to `terms` rows."""
    size = rows.shape[1] // 2 * 2
    columns = np.zeros((size, len(rows) + 1), np.uint64)
    columns[:, 1:] = rows[:, :size].T
    ones, base, *chosen = _most_biased(np.ascontiguousarray(bases), columns, terms)
    score = bias_nats(ones, 64 * size) - math.log(len(bases) * math.comb(len(rows) + terms - 1, terms))
    return score, base, [column - 1 for column in chosen if column]


def bit_tuples(sample: Block, view: View, *, span: int, terms: int) -> Lead | None:
    """One bit of the newest word against `terms` other bits of the last `span` words."""
    words, masks = view.wide(sample), single_bits(view.filler(sample.layout), view.bits)
    rows = window_rows(words, masks, span, (len(words) - span) // 128 * 128)
    if not rows.size:
        return None
    score, base, others = most_biased(rows[: len(masks)], rows, terms)
    return _parity_lead(score, sample, view, window_masks([base, *others], masks))


def carry_clusters(sample: Block, view: View) -> Lead | None:
    """Add-rotate-XOR: the lowest bits of three words, which have no carry, against three other bits or pairs of
    adjacent bits, which stand in for one. Only every other word is used, since a counter may flip the sign."""
    words, filler = view.wide(sample), view.filler(sample.layout)
    masks = single_bits(filler, view.bits) + [3 << bit for bit in range(filler, view.bits - 1)]
    rows = window_rows(words, masks, 3, (len(words) - 2) // 256 * 128, step=2)
    if not rows.size:
        return None
    lowest = range(0, len(rows), len(masks))
    anchors = [list(some) for count in (1, 2, 3) for some in itertools.combinations(lowest, count)]
    score, base, others = most_biased(np.array([np.bitwise_xor.reduce(rows[some]) for some in anchors]), rows, 3)
    phase = (view.index_from(sample.origin) + 2) % 2
    return _parity_lead(score, sample, view, window_masks(anchors[base] + others, masks), 2, phase)


def _parity_lead(score: float, sample: Block, view: View, masks: dict[int, int], *when: int) -> Lead | None:
    return table_lead(score, partial(parity_lens, view, masks, *when), sample) if any(masks.values()) else None


def shifted_copies(sample: Block, view: View, *, reach: int, terms: int, paired: bool) -> Lead:
    """Shift-and-XOR steps act alike on most bits of a word, so pool them: the bit stream against `terms` copies of
    itself, shifted by up to `reach` bits. `paired` first XORs adjacent bits, which cancels most of a carry.

    Only the byte order of `view` matters, not its width or start.
    """
    bits = np.unpackbits(sample.data, bitorder="big" if view.swapped else "little")
    bits = bits[1:] ^ bits[:-1] if paired else bits
    count = (len(bits) - reach) // 128 * 128
    starts = [np.packbits(bits[start:], bitorder="little") for start in range(8)]
    rows = np.array([starts[at % 8][at // 8 :][: count // 8] for at in range(reach, -1, -1)]).view(np.uint64)
    score, _, others = most_biased(rows[:1], rows[1:], terms)
    distances = {0, *(other + 1 for other in others)}
    distances = distances ^ {distance + 1 for distance in distances} if paired else distances
    word = View(max(likely_views(sample.layout)[-1].width, 4), swapped=view.swapped)
    return table_lead(score, partial(_shift_lens, sample, word, sorted(distances)), sample)


def _shift_lens(sample: Block, view: View, distances: list[int]) -> Lens:
    """Writes the shifts as rotations of whole words, and keeps the bit positions where the relation is strong."""
    taps = []
    for distance in distances:
        lag, shift = divmod(distance, view.bits)
        rotation = -shift % view.bits if view.swapped else shift
        near = view.ones >> shift if view.swapped else view.ones << shift & view.ones
        taps += [tap for tap in ((lag, rotation, near), (lag + 1, rotation, view.ones ^ near)) if tap[2]]
    mix, words = Xor(tuple(taps)), view.words(sample)
    reach = max(tap[0] for tap in taps)
    residuals = mix.apply(lambda lag: words[reach - lag : len(words) - lag], view.bits).astype(np.uint64)
    ones = np.bitwise_count(bit_rows(residuals, single_bits(0, view.bits))).sum(axis=1)
    z = (2.0 * ones - len(residuals)) / math.sqrt(len(residuals))
    z *= np.sign(z.sum()) or 1
    order = np.argsort(-z, kind="stable")
    kept = int((np.cumsum(z[order]) / np.sqrt(np.arange(1, len(z) + 1))).argmax()) + 1
    return Lens(view, mix, Weight(sum(1 << int(bit) for bit in order[:kept])))


@kernel
def _most_periodic(rows: Rows, lags: int) -> tuple[int, int, int, int]:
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
    words, filler = view.wide(sample), view.filler(sample.layout)
    masks = [sum(1 << bit for bit in range(filler, view.bits, k)) for k in range(3, view.bits - filler + 1)]
    lags = min(lags, len(words) // 256 * 64 + 63)
    if len(words) < lags + 65 or not masks:
        return None
    ones, trials, row, lag = _most_periodic(bit_rows(words[: len(words) // 64 * 64], masks), lags)
    score = bias_nats(ones, trials) - math.log(len(masks) * lags)
    return table_lead(score, partial(parity_lens, view, {0: masks[row], lag: masks[row]}), sample)
