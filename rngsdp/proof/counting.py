"""Counts byte values by position."""

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel


def count_bytes(data: NDArray[np.uint8], lanes: int = 8) -> NDArray[np.int64]:
    """counts[position % lanes, value], for `lanes` a multiple of 8."""
    counts = np.zeros((lanes, 256), np.uint32)
    _count_bytes(data[: len(data) - len(data) % lanes].view(np.uint64), counts)
    return counts.astype(np.int64)


@kernel
def _count_bytes(words: NDArray[np.uint64], counts: NDArray[np.uint32]) -> None:
    groups = len(counts) // 8
    for group in range(groups):
        table = counts[8 * group :].ravel()
        for row in range(len(words) // groups):
            word = words[np.uint64(row * groups + group)]
            for byte in range(8):
                table[np.uint64(256 * byte) + (word >> np.uint64(8 * byte) & np.uint64(255))] += np.uint32(1)
