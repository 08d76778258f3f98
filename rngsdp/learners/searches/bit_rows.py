"""Bit-sliced data: each row packs one parity of successive words, so a popcount compares 64 words at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel, popcount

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


def window_rows(words: NDArray[np.uint64], masks: Sequence[int], span: int, count: int, step: int = 1) -> Rows:
    """`bit_rows` of x[t], then of x[t-1], and so on for `span` words, for `count` values of t from span - 1 on."""
    return np.concatenate([bit_rows(words[span - 1 - lag :: step][:count], masks) for lag in range(span)])


def window_masks(rows: Sequence[int], masks: Sequence[int]) -> dict[int, int]:
    """For each lag, the bits that the XOR of these rows of `window_rows` reads."""
    by_lag: dict[int, int] = {}
    for row in rows:
        lag, index = divmod(row, len(masks))
        by_lag[lag] = by_lag.get(lag, 0) ^ masks[index]
    return by_lag


def single_bits(first: int, stop: int) -> list[int]:
    return [1 << bit for bit in range(first, stop)]
