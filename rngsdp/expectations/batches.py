"""Looks ahead in batches of numbers and checks them, with the same result however they are batched."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.expectations.reads import Waiting
from rngsdp.expectations.values import Batches, ValueBatch, alike

PIECE = 1 << 13
"""So many values are converted at a time, which keeps the temporaries in cache."""


def peek(batches: Batches, count: int) -> Waiting[tuple[ValueBatch, Batches]]:
    """Exactly the first `count` values, or all if there are fewer, and the batches from their start again."""
    taken: list[ValueBatch] = []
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
    return ValueBatch(values, np.concatenate(lines) if lines else None), chain(taken, batches)


def checked(
    batches: Batches, is_valid: Callable[[np.ndarray], np.ndarray], fault: Callable[[], str]
) -> Iterator[np.ndarray | None]:
    """Yields the values up to the first that is not valid, then raises with its place, its value and `fault()`."""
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
            raise RngsdpError(f"{batch.place(good, seen)}: {batch.values[good]} {fault()}")
        seen += good
