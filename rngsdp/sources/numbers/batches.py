"""Numbers as they arrive, in batches of any size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import Waiting


class Batch(NamedTuple):
    values: np.ndarray
    lines: np.ndarray | None = None
    """The line that each value stands on, if they come from text."""


Batches = Iterator[Batch | None]
"""None stands for a moment of silence."""


def batched(arrays: Iterable[np.ndarray | None]) -> Batches:
    return (None if array is None else Batch(array) for array in arrays)


def peek(batches: Batches, count: int) -> Waiting[tuple[np.ndarray, Batches]]:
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
    return np.concatenate(alike([batch.values for batch in taken]))[:count], chain(taken, batches)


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
        if not valid.all():
            bad = int(valid.argmin())
            yield batch.values[:bad]
            place = f"value {seen + bad + 1}" if batch.lines is None else f"line {batch.lines[bad]}"
            raise RngsdpError(f"{place}: {batch.values[bad]} {fault}")
        seen += batch.values.size
        yield batch.values
