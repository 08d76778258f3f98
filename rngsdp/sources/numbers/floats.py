"""Floats in [0, 1) as words."""

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import Waiting, from_chunks
from rngsdp.sources.numbers.batches import Batches, checked, peek
from rngsdp.sources.numbers.dither import Dither
from rngsdp.sources.numbers.grid import Grid, find_grid
from rngsdp.sources.numbers.integers import are_whole, read_integers
from rngsdp.sources.spec import SourceSpec, container
from rngsdp.sources.words import Words

HEAD = 1 << 12
ROUND_UP_FROM = 0.4995
"""Just under a half, so that no finer decimal or binary grid has a point on the boundary."""
PRINTING_BITS = 7
"""The last two printed digits are left out: they beat against the grid of a generator that is only a little finer."""


def read_numbers(batches: Batches, what: str, spec: SourceSpec) -> Waiting[Words]:
    """Integers or floats, whichever they turn out to be. `what` says where they come from, as in "an array of"."""
    (head, _), batches = yield from peek(batches, HEAD)
    if head.dtype.kind != "f" or are_whole(head).all():
        return (yield from read_integers(batches, f"{what} integers", spec))
    return (yield from read_floats(batches, f"{what} floats", spec))


def read_floats(batches: Batches, what: str, spec: SourceSpec) -> Waiting[Words]:
    spec.refuse("range", "word", because="the values are floats")
    (head, _), batches = yield from peek(batches, HEAD)
    grid = find_grid(head[_is_unit(head)])
    # k / (2^b - 1) reaches both ends. On any other grid 1.0 is the same point as 0.0.
    cells = grid.steps + 1 if (grid.steps + 1).bit_count() == 1 and not grid.offset else grid.steps
    known = (cells - 1).bit_length()
    if spec.bits and spec.bits > known:
        raise RngsdpError(f"--bits {spec.bits} is more than the {known} bits that these floats hold")
    if cells == 2**known:
        bits, dither = spec.bits or known, None
    else:
        blurred = grid.decimals and known > 17
        bits = spec.bits or (max(16, known - 1 - PRINTING_BITS) if blurred else container(known))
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

    valid = checked(batches, _is_unit, "is not in [0, 1): scale floats to that interval, or give integers in full")
    words = from_chunks(None if values is None else convert(values) for values in valid)
    return Words(words, f"{what} {_describe(grid)}, {'dithered to' if dither else 'as'} {bits}-bit words", word, bits)


def _is_unit(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values <= 1)


def _describe(grid: Grid) -> str:
    if grid.decimals:
        return f"with {grid.decimals} decimal{'s' * (grid.decimals > 1)}"
    if grid.steps.bit_count() == 1:
        return f"in steps of 2^-{grid.steps.bit_length() - 1}"
    return f"in steps of 1/{grid.steps}"
