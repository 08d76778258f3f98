"""Numbers as they arrive, in batches of any size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import Waiting

PIECE = 1 << 13
"""So many values are converted at a time, which keeps the temporaries in cache."""


class Batch(NamedTuple):
    values: np.ndarray
    lines: np.ndarray | None = None
    """The line that each value stands on, if they come from text."""

    def place(self, index: int, earlier: int = 0) -> str:
        return f"value {earlier + index + 1}" if self.lines is None else f"line {self.lines[index]}"


Batches = Iterator[Batch | None]
"""None stands for a moment of silence."""


def batched(arrays: Iterable[np.ndarray | None]) -> Batches:
    return (None if array is None else Batch(array) for array in arrays)


def peek(batches: Batches, count: int) -> Waiting[tuple[Batch, Batches]]:
    """Exactly the first `count` values, or all if there are fewer, and the batches from their start again."""
    taken: list[Batch] = []
    missing = count
    for batch in batches:
        if batch is None:
            yield None
        elif batch.values.size:
            taken.append(batch)
            missing -= batch.values.size
            if missing <= 0:
                break
    if not taken:
        raise RngsdpError("the input holds no numbers")
    values = np.concatenate(alike([batch.values for batch in taken]))[:count]
    lines = [batch.lines for batch in taken if batch.lines is not None]
    return Batch(values, np.concatenate(lines) if lines else None), chain(taken, batches)


def alike(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Give arrays one type. numpy itself would join signed and unsigned integers as floats."""
    kinds = {array.dtype.kind for array in arrays}
    return [array.astype(np.int64) if kinds == {"i", "u"} else array for array in arrays]


def checked(batches: Batches, is_valid: Callable[[np.ndarray], np.ndarray], fault: str) -> Iterator[np.ndarray | None]:
    """The values up to the first that is not valid, which is an error."""
    seen = 0
    for batch in batches:
        if batch is None:
            yield None
            continue
        valid = is_valid(batch.values)
        good = valid.size if valid.all() else int(valid.argmin())
        for start in range(0, good, PIECE):
            yield batch.values[start : min(start + PIECE, good)]
        if good < valid.size:
            raise RngsdpError(f"{batch.place(good, seen)}: {batch.values[good]} {fault}")
        seen += good
