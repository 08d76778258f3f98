"""Floats in [0, 1) as words."""

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.batches import checked, peek
from rngsdp.expectations.declared import Declared, container
from rngsdp.expectations.dither import Dither
from rngsdp.expectations.grid import Grid, find_grid
from rngsdp.expectations.reads import Waiting, from_chunks
from rngsdp.expectations.refusal import refuse
from rngsdp.expectations.values import (
    Floats,
)
from rngsdp.expectations.words import Words

HEAD = 1 << 12
"""How many values the grid is found from."""
ROUND_UP_FROM = 0.4995
"""Just under a half, so that no finer decimal or binary grid has a point on the boundary."""
PRINTING_BITS = 7
"""The last two printed digits are left out: rounding makes them uneven if the generator is only a little finer."""


def from_floats(floats: Floats, declared: Declared) -> Waiting[Words]:
    """Each float becomes the index of the nearest grid point: its leading bits if there are 2^b, or else dithered."""
    refuse("the values are floats", range=declared.span, word=declared.word)
    (head, _), batches = yield from peek(floats.batches, HEAD)
    grid = find_grid(head[_is_unit(head)])
    # k / (2^b - 1) reaches both ends. On any other grid 1.0 is the same point as 0.0.
    cells = grid.steps + 1 if (grid.steps + 1).bit_count() == 1 and not grid.offset else grid.steps
    known = (cells - 1).bit_length()
    if declared.bits and declared.bits > known:
        raise RngsdpError(f"{spelled('bits', declared.bits)} is more than the {known} bits that these floats hold")
    if cells == 2**known:
        bits, dither = declared.bits or known, None
    else:
        blurred = grid.decimals and known > 17
        bits = declared.bits or (max(16, known - 1 - PRINTING_BITS) if blurred else container(known))
        dither = Dither(cells, bits, head)
    word = container(bits)

    def convert(values: np.ndarray) -> np.ndarray:
        if grid.steps == 2**24 and not grid.offset:
            values = values.astype(np.float32)  # undoes printing exactly
        scaled = values.astype(np.float64, copy=False) * grid.steps - grid.offset
        below = np.floor(scaled)
        indices = below.astype(np.int64) + (scaled - below >= ROUND_UP_FROM)
        indices[(indices >= cells) | (indices < 0)] = 0
        unsigned = indices.view(np.uint64)
        return (dither(unsigned) if dither else unsigned >> (known - bits)).astype(f"<u{word // 8}", copy=False)

    valid = checked(
        batches, _is_unit, lambda: "is not in [0, 1): scale floats to that interval, or give integers in full"
    )
    words = from_chunks(None if values is None else convert(values) for values in valid)
    reading = f"{floats.what} {_describe(grid)}, {'dithered to' if dither else 'as'} {bits}-bit words"
    return Words(words, reading, word, bits)


def _is_unit(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values <= 1)


def _describe(grid: Grid) -> str:
    if grid.decimals:
        return f"with {grid.decimals} decimal{'s' * (grid.decimals > 1)}"
    if grid.steps.bit_count() == 1:
        return f"in steps of 2^-{grid.steps.bit_length() - 1}"
    return f"in steps of 1/{grid.steps}"
