"""Floats in [0, 1) as symbols and words: exactly if they lie on a grid, and otherwise as rounded reals."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.batches import checked, converted, peek
from rngsdp.expectations.declared import Declared, container
from rngsdp.expectations.dither import Dither
from rngsdp.expectations.grid import COARSEST_BITS, Grid, find_grid
from rngsdp.expectations.integers import place_period
from rngsdp.expectations.precision import Precision, find_precision
from rngsdp.expectations.reads import Waiting
from rngsdp.expectations.refusal import refuse
from rngsdp.expectations.symbols import Alphabet, Atoms, SymbolQueue
from rngsdp.expectations.values import Batches, Floats, ValueBatch
from rngsdp.expectations.words import Meaning, Words

HEAD = 1 << 12
"""How many values the grid and the precision are found from."""
LONG_HEAD = 1 << 16
"""Enough for 1.000 to come, if the values were rounded to three decimals."""
ROUND_UP_FROM = 0.4995
"""Just under a half, so that no finer decimal or binary grid has a point on the boundary."""
HIDDEN_STEP = 2.0**-22
"""However many digits a float shows, it may once have been a float32, and rounded a few times as one."""
MARGIN_BITS = 6
"""A word leaves out this many bits above the rounding error, which keeps its unevenness to 2^-5."""
MOST_ROUNDED_BITS = 16


def from_floats(floats: Floats, declared: Declared) -> Waiting[Words]:
    """Each float becomes the index of the nearest point of a grid: the generator's own, or that of its rounding."""
    refuse("the values are floats", range=declared.span, word=declared.word)
    first, batches = yield from peek(floats.batches, HEAD)
    head = first.values[_is_unit(first.values)]
    upper = head[(head >= 0.1) & (head < 1)]
    precision = find_precision(upper if upper.size else head)
    places = precision.digits if precision.decimals is None else max(precision.decimals, 1)
    grid = Grid(2**11, exact=False) if head.dtype.itemsize == 2 else find_grid(head, places)
    held = min(
        math.ceil((places or 99) * math.log2(10)), np.finfo(head.dtype).nmant + 1 if head.dtype.kind == "f" else 1
    )
    if (declared.bits or 0) > held and not (grid and grid.exact and 2 ** (declared.bits or 0) <= grid.steps + 1):
        raise RngsdpError(f"{spelled('bits', declared.bits)} is more than the {held} bits that these floats hold")
    row = place_period(first, floats.row)
    if grid and (grid.exact or (grid.steps < 2**23 and 2 ** (declared.bits or 0) >= grid.steps)):
        return on_grid(_valid(batches), floats.what, grid, declared.bits, head, row)
    if grid and places and 10**places < grid.steps:  # rounded to decimals, and then stored as a float32
        grid = None
    steps = grid.steps if grid else 10**places if places else 2**53
    doubt = None
    if steps <= 1000 and (floats.decimals or 99) > (places or 0) and not declared.bits:
        (many, _), batches = yield from peek(batches, LONG_HEAD)
        if many.size > 28 * steps and many.max() < 1:  # rounding would have given 1.0 fourteen times
            doubt = _too_few(steps)
    words = _rounded(_valid(batches), steps, grid is None, declared, head, row)
    how = (
        f"rounded to {steps.bit_length() - 1} bits" if grid else Precision(places, None, 53) if places else "on no grid"
    )
    meaning = replace(words.meaning, doubt=doubt or words.meaning.doubt)
    return replace(words, reading=f"{floats.what} {how}, {words.reading}", meaning=meaning)


def on_grid(batches: Batches, what: str, grid: Grid, wanted: int | None, head: np.ndarray, row: int) -> Words:
    """The index's leading bits if there are 2^b points, or else dithered. Wanted bits that are missing are 0."""
    # k / (2^b - 1) reaches both ends. On any other grid 1.0 is the same point as 0.0.
    cells = grid.steps + 1 if (grid.steps + 1).bit_count() == 1 and grid.offset <= 0 else grid.steps
    known = (cells - 1).bit_length()
    bits = wanted or (known if cells == 2**known else container(known))
    missing = max(bits - known, 0) if wanted else 0
    dither = None if cells == 2**known or missing else Dither(cells, bits, head)
    dropped = max(known - bits, 0) if cells == 2**known else 0
    size = cells >> dropped
    queue = SymbolQueue(Alphabet(size, _fractions(size), width=row, intervals=True))

    def convert(batch: ValueBatch) -> np.ndarray:
        singles = grid.steps == 2**24 and not grid.offset  # that undoes printing exactly
        indices = _indices(batch.values.astype(np.float32) if singles else batch.values, grid, cells) >> dropped
        queue.add(indices, batch.lines)
        return dither(indices) if dither else indices << missing

    step = f"2^-{known}" if grid.steps.bit_count() == 1 else f"1/{grid.steps}"
    reading = f"{what} in steps of {step}, {'dithered to' if dither else 'as'} {bits}-bit words"
    meaning = Meaning(queue, derived=dither is not None)
    return Words(converted(batches, convert, container(bits)), reading, container(bits), bits, meaning=meaning)


def _rounded(batches: Batches, steps: int, is_decimal: bool, declared: Declared, head: np.ndarray, row: int) -> Words:
    """The values were rounded to 1 / `steps`, perhaps more than once, from a generator whose own step is unknown.

    That step is no coarser than the rounding, or it would show, and no coarser than 15 bits. An earlier rounding to
    one more decimal moves a tenth of a cell. The worst of these is how far the edge of any cell may have moved.
    """
    slack = max(min(1 / steps, 2.0**-COARSEST_BITS), 0.1 / steps) if is_decimal else 1 / steps
    wanted, doubt = declared.bits or declared.learned_bits, None
    slack = max(slack, HIDDEN_STEP if (wanted or 0) <= MOST_ROUNDED_BITS else 2.0**-48)
    if (distinct := _distinct_values(head)) < min(steps, 1 / HIDDEN_STEP) / 4 and distinct > 2**12:
        slack = max(slack, 4 / distinct)
        doubt = None if declared.bits else _too_few(float(f"{distinct:.2g}"))
    bits = wanted or min(max(int(-math.log2(slack)) - MARGIN_BITS, 8), MOST_ROUNDED_BITS)
    cells = steps if steps < 2**53 else 2 ** max(bits + MARGIN_BITS + 2, 24) if bits < 45 else steps
    atoms = (Atoms(cells, cells, 1 / cells + 8 * slack),)
    queue = SymbolQueue(Alphabet(cells, _fractions(cells), slack=slack, width=row, intervals=True, atoms=atoms))
    dither = Dither(cells, bits, head)

    def convert(batch: ValueBatch) -> np.ndarray:
        indices = _indices(batch.values, Grid(cells), cells)
        queue.add(indices, batch.lines, indices)
        return dither(indices)

    worth = max(bits, math.log2(steps) - 7)
    meaning = Meaning(queue, True, 2 * slack * min(2**bits, cells), worth, doubt)
    words = converted(batches, convert, container(bits))
    return Words(words, f"as {bits}-bit words that allow for rounding", container(bits), bits, meaning=meaning)


def _distinct_values(head: np.ndarray) -> float:
    """How many values the source has, to judge by the repeats among these. Infinite if there are too few to tell."""
    counts = np.unique(head, return_counts=True)[1]
    pairs = int((counts * (counts - 1) // 2).sum())
    return head.size * (head.size - 1) / 2 / pairs if pairs >= 16 else math.inf


def _too_few(count: float) -> str:
    bits = spelled("bits", max(int(math.log2(count)) - 1, 1))
    return (
        f"the floats take only some {count:,.0f} values, which is a flaw unless they were cut short on purpose: "
        f"if they were, give {bits}"
    )


def _indices(values: np.ndarray, grid: Grid, cells: int) -> np.ndarray:
    """The nearest points. 1.0 counts as 0.0, so rounding and cutting off digits both give equal cells."""
    scaled = values.astype(np.float64, copy=False) * grid.steps - grid.offset
    below = np.floor(scaled)
    indices = below.astype(np.int64) + (scaled - below >= ROUND_UP_FROM)
    indices[(indices >= cells) | (indices < 0)] = 0
    return indices.view(np.uint64)


def _fractions(cells: int) -> Callable[[int], str]:
    return lambda symbol: f"{symbol / cells:.{6 if symbol < 0.999 * cells else 9}g}"


def _valid(batches: Batches) -> Batches:
    def fault() -> str:
        example = spelled("expect", "norm(0,1)")
        return f"is not in [0, 1): name the distribution, as in {example}, or give integers in full"

    return checked(batches, _is_unit, fault)


def _is_unit(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values <= 1)
