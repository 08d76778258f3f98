"""What the built-in kernels share. A kernel is `fill(state, out)`, with every constant typed as a uint64."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

Draw = Callable[[int], np.ndarray]
U = np.uint64
MASK64 = 2**64 - 1


def drawing(fill: Callable[[np.ndarray, np.ndarray], None], state: Sequence[int], dtype: type) -> Draw:
    words = np.array(state, np.uint64)

    def draw(count: int) -> np.ndarray:
        out: np.ndarray = np.empty(count, dtype)
        fill(words, out)
        return out

    return draw


def expand(seed: int, count: int) -> list[int]:
    """The first outputs of SplitMix64: how a generator with no seeding of its own gets its state."""
    words = []
    for step in range(1, count + 1):
        z = (seed + step * 0x9E3779B97F4A7C15) & MASK64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK64
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK64
        words.append(z ^ z >> 31)
    return words


@intrinsic
def _high_product(_context: Any, _left: Any, _right: Any) -> Any:
    """The top 64 bits of the 128-bit product."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        narrow = arguments[0].type
        wide = type(narrow)(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), narrow)

    return types.uint64(types.uint64, types.uint64), generate


high_product: Callable[[Any, Any], Any] = cast(Any, _high_product)
