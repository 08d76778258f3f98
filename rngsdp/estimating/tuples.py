"""The t-tuple and longest repeated substring estimates: sections 6.3.5 and 6.3.6."""

import math

import numpy as np
from numpy.typing import NDArray

from rngsdp.estimating.confidence import Symbols, bits_of, upper_limit
from rngsdp.estimating.suffixes import shared_prefixes
from rngsdp.jit import kernel


def tuple_estimates(symbols: Symbols, often: int = 35) -> tuple[float | None, float | None]:
    """The first covers the lengths at which some tuple comes `often` times, and the second the longer repeats."""
    most, pairs = _tally(symbols)
    t_tuple, lrs = (
        bits_of(upper_limit(math.exp(log_chance), len(symbols))) if log_chance > -math.inf else None
        for log_chance in _highest_log_chances(most, pairs, len(symbols), often)
    )
    return t_tuple, lrs


def _tally(symbols: Symbols) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """By length, up to that of the longest repeat: the count of the commonest tuple, and the pairs of equal tuples."""
    shared = shared_prefixes(symbols)
    lengths = int(shared.max()) + 1
    most, pairs = np.zeros(lengths, np.int32), np.zeros(lengths, np.int64)
    _tally_groups(shared, most, pairs, np.zeros((lengths, 2), np.int32))
    np.maximum.accumulate(most[::-1], out=most[::-1])
    np.cumsum(pairs[::-1], out=pairs[::-1])
    return most, pairs


@kernel
def _tally_groups(
    shared: NDArray[np.int32], most: NDArray[np.int32], pairs: NDArray[np.int64], stack: NDArray[np.int32]
) -> None:
    """Visits each largest group of neighbouring suffixes that share some length, and enters it at that length.

    `stack` holds the length and first rank of each group that is still open. A group's pairs are taken off again at
    the length of the group around it, which counts them too.
    """
    top = 0
    for rank in range(1, len(shared) + 1):
        length, first = shared[rank] if rank < len(shared) else 0, rank - 1
        while stack[top, 0] > length:
            closed, first = stack[top, 0], stack[top, 1]
            top, size = top - 1, rank - first
            most[closed] = max(most[closed], size)
            pairs[closed] += size * (size - 1) >> 1
            pairs[max(length, stack[top, 0])] -= size * (size - 1) >> 1
        if stack[top, 0] < length:
            top += 1
            stack[top, 0], stack[top, 1] = length, first


@kernel
def _highest_log_chances(
    most: NDArray[np.int32], pairs: NDArray[np.int64], size: int, often: int
) -> tuple[float, float]:
    """For each symbol: of the commonest tuple where it comes often, and of a collision at the other lengths."""
    common = colliding = -math.inf
    for length in range(1, len(most)):
        tuples = size - length + 1
        if most[length] >= often:
            common = max(common, math.log(most[length] / tuples) / length)
        else:
            colliding = max(colliding, math.log(pairs[length] / (tuples * (tuples - 1) >> 1)) / length)
    return common, colliding
