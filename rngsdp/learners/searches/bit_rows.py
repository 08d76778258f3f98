"""Bit-sliced data: each row packs one parity of successive words, so a popcount compares 64 words at once."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rngsdp.jit import kernel, popcount
from rngsdp.proof.lenses.mixes import set_bits
from rngsdp.proof.lenses.views import Unsigned

Rows = NDArray[np.uint64]
ONE = np.uint64(1)


@kernel
def _slice(words: NDArray[np.uint64], masks: NDArray[np.uint64], rows: Rows) -> None:
    for column in range(rows.shape[1]):
        batch = words[64 * column : 64 * column + 64]
        for row in range(len(masks)):
            mask, packed = masks[row], np.uint64(0)
            for bit in range(len(batch)):
                packed |= (np.uint64(popcount(batch[bit] & mask)) & ONE) << np.uint64(bit)
            rows[row, column] = packed


def bit_rows(words: NDArray[np.uint64], masks: Sequence[int]) -> Rows:
    """Bit t of row i is the parity of words[t] & masks[i]. Rows are padded with zeros."""
    rows = np.empty((len(masks), -(-len(words) // 64)), np.uint64)
    _slice(np.ascontiguousarray(words), np.array(masks, np.uint64), rows)
    return rows


@kernel
def _transpose(rows: Rows) -> None:
    """In each column of elements as wide as there are rows, swaps bit i of row j with bit j of row i."""
    half = len(rows) // 2
    while half:
        shift = np.uint64(half)
        low = np.uint64(0xFFFFFFFFFFFFFFFF) // ((ONE << shift) + ONE)
        for row in range(len(rows)):
            if not row & half:
                upper, lower = rows[row], rows[row + half]
                for i in range(len(upper)):
                    swapped = (upper[i] >> shift ^ lower[i]) & low
                    upper[i] ^= swapped << shift
                    lower[i] ^= swapped
        half //= 2


def feature_lanes(words: Unsigned, masks: Sequence[int], span: int, multiple: int = 1) -> Unsigned:
    """Bit s of `lanes[i, t]` is the parity of `masks[i]` in word t of segment s, with a segment for each bit of a word.

    A lag is then just an index. Each segment starts with the `span` - 1 words before it, and has a multiple of
    `multiple` uint64s of its own. The first words are used, and any rest is left out.
    """
    bits, per_uint64 = 8 * words.itemsize, 8 // words.itemsize
    length = max(len(words) - span + 1, 0) // (64 * multiple) * multiple * per_uint64
    lanes = np.zeros((bits, length + -(-(span - 1) // per_uint64) * per_uint64), words.dtype)
    if length:
        lanes[:, : length + span - 1] = sliding_window_view(words, length + span - 1)[::length][:bits]
        _transpose(lanes.view(np.uint64))
    features = lanes[[mask.bit_length() - 1 for mask in masks], : length + span - 1]
    for feature, mask in zip(features, masks, strict=True):
        for bit in set_bits(mask)[:-1]:
            feature ^= lanes[bit, : len(feature)]
    return np.ascontiguousarray(features)


def window_rows(lanes: Unsigned, span: int, period: int = 1) -> Rows:
    """From `feature_lanes`: each feature of x[t], then each of x[t-1], and so on, for every `period`-th t."""
    by_lag = sliding_window_view(lanes, lanes.shape[1] - span + 1, axis=1)[:, ::-1, ::period].swapaxes(0, 1)
    return np.array(by_lag, order="C").reshape(span * len(lanes), -1).view(np.uint64)


def window_masks(rows: Sequence[int], masks: Sequence[int]) -> dict[int, int]:
    """For each lag, the bits that the XOR of these rows of `window_rows` reads."""
    by_lag: dict[int, int] = {}
    for row in rows:
        lag, index = divmod(row, len(masks))
        by_lag[lag] = by_lag.get(lag, 0) ^ masks[index]
    return by_lag


def single_bits(first: int, stop: int) -> list[int]:
    return [1 << bit for bit in range(first, stop)]


def adjacent_pairs(first: int, stop: int) -> list[int]:
    return [3 << bit for bit in range(first, stop - 1)]


def packed_bits(packed: NDArray[np.uint64]) -> list[int]:
    """The places of the ones in a row."""
    return np.flatnonzero(np.unpackbits(packed.view(np.uint8), bitorder="little")).tolist()
