"""Integers as words: their range is given, declared by the format, or inferred from the first of them."""

import math
from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.batches import checked, converted, peek, row_width
from rngsdp.expectations.declared import WORDS, Declared, container
from rngsdp.expectations.dither import Dither
from rngsdp.expectations.reads import Waiting
from rngsdp.expectations.symbols import SymbolQueue, integer_alphabet
from rngsdp.expectations.values import Batches, Integers, ValueBatch
from rngsdp.expectations.words import Meaning, Words, describe_words

HEAD = 1 << 16
"""How many values the range is inferred from."""
ROW_HEAD = 1 << 10
"""How many values show the rows, if the range is known."""
WIDEST_ROW = 256
USUAL_RANGES = sorted(
    [range(2**bits) for bits in (1, 8, 15, 16, 24, 31, 32, 48, 53, 63, 64)]
    + [range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for bits in WORDS],
    key=lambda span: span.stop - span.start,
)
LEAST_CHANCE = 1e-9
"""A range is ruled out if uniform values would so rarely stay this far from one of its ends."""


def from_integers(integers: Integers, declared: Declared) -> Waiting[Words]:
    """A declared range comes first, then a declared width, then the format's width. With none, a width is inferred."""
    width = declared.word or integers.width or (64 if declared.bits else None)
    head, batches = yield from peek(integers.batches, HEAD if width is None and declared.span is None else ROW_HEAD)
    row, what = place_period(head, integers.row), integers.what
    if declared.span is not None:
        return _in_range(batches, what, declared.span, head.values, row)
    doubt = None
    if width:
        allowed, bits = range(-(2 ** (width - 1)), 2**width), declared.bits or width  # signed or unsigned
        start = -(2 ** (bits - 1)) if head.values.min() < 0 else 0
        alphabet = integer_alphabet(range(start, start + 2**bits), row)
    else:
        allowed = _infer_range(head)
        start, bits = allowed.start, (allowed.stop - allowed.start - 1).bit_length()
        what += f", taken from their size to be {'signed ' * (start < 0)}{bits}-bit"
        low, high = int(head.values.min()) - start, int(head.values.max()) - start
        alphabet = replace(integer_alphabet(allowed, row), seen=(low, high) if low < high else None)
        if bits + 1 in WORDS:
            doubt = (
                f"the values fill {bits} bits, and as {bits + 1}-bit words their top bit is stuck: "
                f"give {spelled('bits', bits)} if that is by design, or {spelled('bits', bits + 1)} if not"
            )
    word, queue = declared.word or container(bits), SymbolQueue(alphabet)

    def fault() -> str:
        if width:
            return f"does not fit in {width} bits"
        return f"is outside {allowed[0]}..{allowed[-1]}, the range of the values before it: give {spelled('range')}"

    def convert(batch: ValueBatch) -> np.ndarray:
        queue.add(offsets_from(start, batch.values) & np.uint64(2**bits - 1), batch.lines)
        return offsets_from(0, batch.values)

    words = converted(checked(batches, lambda values: _within(values, allowed), fault), convert, word)
    meaning = Meaning(queue, doubt=doubt)
    if bits == 8 and declared.word is None:
        return Words(words, f"{what}, as raw bytes", meaning=meaning)
    return Words(words, f"{what}, as {describe_words(word, bits)}", word, bits, meaning=meaning)


def place_period(head: ValueBatch, stated: int | None) -> int:
    """The width of the rows in which independent values stand, if it is small enough to count them by place."""
    width = row_width(head, stated)
    return width if width <= WIDEST_ROW else 1


def _in_range(batches: Batches, what: str, span: range, head: np.ndarray, row: int) -> Words:
    """Each value's offset from the start of the range, dithered unless the range holds a power of two."""
    size = span.stop - span.start
    bits = (size - 1).bit_length()
    word, queue = container(bits), SymbolQueue(integer_alphabet(span, row))
    what += f" from {span[0]} to {span[-1]}"
    dither = None
    if size == 2**bits:
        what += f", as {describe_words(word, bits)}"
    else:
        dither, bits = Dither(size, word, head), word
        what += f", dithered to {word}-bit words"

    def convert(batch: ValueBatch) -> np.ndarray:
        offsets = offsets_from(span.start, batch.values)
        queue.add(offsets, batch.lines)
        return dither(offsets) if dither else offsets

    words = converted(in_span(batches, span), convert, word)
    return Words(words, what, word, bits, meaning=Meaning(queue, derived=dither is not None))


def in_span(batches: Batches, span: range) -> Batches:
    """The batches, up to a value outside the declared range."""
    ends = f"{span[0]}..{span[-1]}"
    return checked(batches, lambda values: _within(values, span), lambda: f"is outside {spelled('range', ends)}")


def _infer_range(first: ValueBatch) -> range:
    """The smallest usual range that these values fill. Raises if they fill none."""
    head = first.values
    low, high = int(head.min()), int(head.max())
    for span in USUAL_RANGES:
        if low in span and high in span:
            margin = max(low - span[0], span[-1] - high) / (span.stop - span.start)
            # A constant is flawed in any range.
            if low == high or (margin < 1 and head.size * math.log1p(-margin) > math.log(LEAST_CHANCE)):
                return span
    if high - low < head.size / 20:
        example = spelled("range", f"{low}..{high}")
    else:
        example = f"{spelled('range', 'LOW..HIGH')} or {spelled('bits')}"
    raise RngsdpError(
        f"the first {head.size:,} integers run from {low} ({first.place(int(head.argmin()))}) "
        f"to {high} ({first.place(int(head.argmax()))}), which fills no usual word: "
        f"say what they should cover, as in {example}"
    )


def _within(values: np.ndarray, span: range) -> np.ndarray:
    inside = (values >= span.start) & (values < span.stop)
    return inside & are_whole(values) if values.dtype.kind == "f" else inside


def are_whole(floats: np.ndarray) -> np.ndarray:
    """Which floats are integers that have lost no digits."""
    return (floats == np.floor(floats)) & (np.abs(floats) <= 2.0 ** (np.finfo(floats.dtype).nmant + 1))


def offsets_from(start: int, values: np.ndarray) -> np.ndarray:
    """Whole numbers less `start`, as uint64 in two's complement."""
    unsigned = (values.astype(np.int64) if values.dtype.kind == "f" else values).astype(np.uint64, copy=False)
    return unsigned - np.uint64(start % 2**64) if start else unsigned
