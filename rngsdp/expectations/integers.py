"""Integers as words: their range is given, declared by the format, or inferred from the first of them."""

import math

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.batches import checked, peek
from rngsdp.expectations.declared import WORDS, Declared, container
from rngsdp.expectations.dither import KEY_VALUES, Dither
from rngsdp.expectations.reads import Waiting, from_chunks
from rngsdp.expectations.values import (
    Batches,
    Integers,
    ValueBatch,
)
from rngsdp.expectations.words import Words, describe_words

HEAD = 1 << 16
"""How many values the range is inferred from."""
USUAL_RANGES = sorted(
    [range(2**bits) for bits in (1, 8, 15, 16, 24, 31, 32, 48, 53, 63, 64)]
    + [range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for bits in WORDS],
    key=lambda span: span.stop - span.start,
)
LEAST_CHANCE = 1e-9
"""A range is ruled out if uniform values would so rarely stay this far from one of its ends."""


def from_integers(integers: Integers, declared: Declared) -> Waiting[Words]:
    """A declared range comes first, then a declared width, then the format's width. With none, a width is inferred."""
    batches, what = integers.batches, integers.what
    if declared.span is not None:
        return (yield from _in_range(batches, what, declared.span))
    if width := declared.word or integers.width or (64 if declared.bits else None):
        span = range(-(2 ** (width - 1)), 2**width)  # signed or unsigned
        bits = declared.bits or width
    else:
        head, batches = yield from peek(batches, HEAD)
        span = _infer_range(head)
        bits = (span.stop - span.start - 1).bit_length()
        what += f", taken from their size to be {'signed ' * (span.start < 0)}{bits}-bit"
    word = declared.word or container(bits)

    def fault() -> str:
        if width:
            return f"does not fit in {width} bits"
        return f"is outside {span[0]}..{span[-1]}, the range of the values before it: give {spelled('range')}"

    words = (
        None if values is None else _unsigned(values).astype(f"<u{word // 8}", copy=False)
        for values in checked(batches, lambda values: _within(values, span), fault)
    )
    if bits == 8 and declared.word is None:
        return Words(from_chunks(words), f"{what}, as raw bytes")
    return Words(from_chunks(words), f"{what}, as {describe_words(word, bits)}", word, bits)


def _in_range(batches: Batches, what: str, span: range) -> Waiting[Words]:
    """Each value's offset from the start of the range, dithered unless the range holds a power of two."""
    size = span.stop - span.start
    bits = (size - 1).bit_length()
    word = container(bits)
    what += f" from {span[0]} to {span[-1]}"
    dither = None
    if size == 2**bits:
        what += f", as {describe_words(word, bits)}"
    else:
        (head, _), batches = yield from peek(batches, KEY_VALUES)
        dither, bits = Dither(size, word, head), word
        what += f", dithered to {word}-bit words"

    def convert(values: np.ndarray) -> np.ndarray:
        offsets = _unsigned(values) - np.uint64(span.start % 2**64)
        return (dither(offsets) if dither else offsets).astype(f"<u{word // 8}")

    ends = f"{span[0]}..{span[-1]}"
    valid = checked(batches, lambda values: _within(values, span), lambda: f"is outside {spelled('range', ends)}")
    return Words(from_chunks(None if values is None else convert(values) for values in valid), what, word, bits)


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


def _unsigned(values: np.ndarray) -> np.ndarray:
    """Whole numbers as uint64, in two's complement."""
    return (values.astype(np.int64) if values.dtype.kind == "f" else values).astype(np.uint64, copy=False)
