"""Integers as words: their range is given, declared by the format, or plain from the first of them."""

import math

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import Waiting, from_chunks
from rngsdp.sources.numbers.batches import Batch, Batches, checked, peek
from rngsdp.sources.numbers.dither import KEY_VALUES, Dither
from rngsdp.sources.spec import WORDS, SourceSpec, container
from rngsdp.sources.words import Words, describe_words

HEAD = 1 << 16
"""How many values the range is inferred from."""
USUAL_RANGES = sorted(
    [range(2**bits) for bits in (1, 8, 15, 16, 24, 31, 32, 48, 53, 63, 64)]
    + [range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for bits in WORDS],
    key=lambda span: span.stop - span.start,
)
LEAST_CHANCE = 1e-9
"""A range is ruled out if uniform values would so rarely stay this far from one of its ends."""


def read_integers(batches: Batches, what: str, spec: SourceSpec, width: int | None = None) -> Waiting[Words]:
    """`width` is the number of bits that the format itself declares, if it does."""
    if spec.span is not None:
        return (yield from _in_range(batches, what, spec, spec.span))
    if width := spec.word or width or (64 if spec.bits else None):
        span = range(-(2 ** (width - 1)), 2**width)  # signed or unsigned
        fault, bits = f"does not fit in {width} bits", spec.bits or width
    else:
        head, batches = yield from peek(batches, HEAD)
        span = _infer_range(head)
        fault = f"is outside {span[0]}..{span[-1]}, the range of the values before it: give --range"
        bits = (span.stop - span.start - 1).bit_length()
        what += f", taken from their size to be {'signed ' * (span.start < 0)}{bits}-bit"
    word = spec.word or container(bits)
    words = (
        None if values is None else _unsigned(values).astype(f"<u{word // 8}", copy=False)
        for values in checked(batches, lambda values: _within(values, span), fault)
    )
    if bits == 8 and spec.word is None:
        return Words(from_chunks(words), f"{what}, as raw bytes")
    return Words(from_chunks(words), f"{what}, as {describe_words(word, bits)}", word, bits)


def _in_range(batches: Batches, what: str, spec: SourceSpec, span: range) -> Waiting[Words]:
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

    valid = checked(batches, lambda values: _within(values, span), f"is outside --range {span[0]}..{span[-1]}")
    return Words(from_chunks(None if values is None else convert(values) for values in valid), what, word, bits)


def _infer_range(first: Batch) -> range:
    head = first.values
    low, high = int(head.min()), int(head.max())
    for span in USUAL_RANGES:
        if low in span and high in span:
            margin = max(low - span[0], span[-1] - high) / (span.stop - span.start)
            # A constant is flawed in any range.
            if low == high or (margin < 1 and head.size * math.log1p(-margin) > math.log(LEAST_CHANCE)):
                return span
    example = f"--range {low}..{high}" if high - low < head.size / 20 else "--range LOW..HIGH or --bits N"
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
    """In two's complement."""
    return (values.astype(np.int64) if values.dtype.kind == "f" else values).astype(np.uint64, copy=False)
