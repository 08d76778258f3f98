"""Sorts the suffixes of a sequence, and says how many symbols each shares with the one before it."""

import numpy as np
from numpy.typing import NDArray

from rngsdp.estimating.confidence import Symbols
from rngsdp.jit import kernel, popcount

LENGTH_BITS = 6
"""A key is the start of a suffix, padded with zeros, above so many bits that say how many symbols it holds."""
TRIAL = 1 << 16


def shared_prefixes(symbols: Symbols) -> NDArray[np.int32]:
    """The longest-common-prefix array. Its first entry is 0.

    Noise repeats nothing that is longer than a key, and numpy sorts keys several times faster than a suffix array can
    be built. A trial on the first symbols spares most other inputs a wasted sort.
    """
    width = max(int(symbols.max()).bit_length(), 1)
    held = (64 - LENGTH_BITS) // width
    for part in (symbols[:TRIAL], symbols):
        shared = _by_keys(part, width, held)
        if shared.max() == held:
            del shared
            return _by_suffix_array(symbols)
    return shared


def _by_keys(symbols: Symbols, width: int, held: int) -> NDArray[np.int32]:
    """Right as long as no entry reaches `held`."""
    keys, shared = np.empty(len(symbols), np.uint64), np.zeros(len(symbols), np.int32)
    _make_keys(symbols, width, held, keys)
    keys.sort()
    _compare_keys(keys, (np.arange(65) // width).astype(np.uint8), shared)
    return shared


@kernel
def _make_keys(symbols: Symbols, width: int, held: int, keys: NDArray[np.uint64]) -> None:
    window, unused = np.uint64(0), np.uint64(64 - width * held)
    for length in range(1, len(symbols) + 1):
        window = window >> np.uint64(width) | np.uint64(symbols[-length]) << np.uint64(64 - width)
        keys[-length] = window >> unused << unused | np.uint64(min(length, held))


@kernel
def _compare_keys(keys: NDArray[np.uint64], whole_symbols: NDArray[np.uint8], shared: NDArray[np.int32]) -> None:
    length = np.uint64((1 << LENGTH_BITS) - 1)
    for at in range(1, len(keys)):
        below = keys[at - 1] ^ keys[at]
        for shift in range(6):  # Sets every bit below the first that differs.
            below |= below >> np.uint64(1 << shift)
        shared[at] = min(whole_symbols[64 - popcount(below)], keys[at - 1] & length, keys[at] & length)


def _by_suffix_array(symbols: Symbols) -> NDArray[np.int32]:
    from pydivsufsort import divsufsort

    order = divsufsort(np.require(symbols, requirements=["C", "W"]))
    _replace_with_shared(symbols, order, np.empty_like(order))
    return order


@kernel
def _replace_with_shared(symbols: Symbols, order: NDArray[np.int32], by_start: NDArray[np.int32]) -> None:
    """In linear time: a suffix shares at most one symbol fewer than the suffix that starts just before it."""
    size = len(symbols)
    for rank in range(size):
        by_start[order[rank]] = order[rank - 1] if rank else size
    length = 0
    for start in range(size):
        other = by_start[start]
        while max(start, other) + length < size and symbols[start + length] == symbols[other + length]:
            length += 1
        by_start[start], length = length, max(length - 1, 0)
    for rank in range(size):
        order[rank] = by_start[order[rank]]
