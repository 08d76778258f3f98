"""Binary words, in either byte order."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import ByteStream, Waiting, from_chunks
from rngsdp.sources.numbers.batches import batched
from rngsdp.sources.numbers.integers import read_integers
from rngsdp.sources.spec import SourceSpec, container
from rngsdp.sources.words import Words, describe_words


def read(stream: ByteStream, spec: SourceSpec, what: str = "raw") -> Waiting[Words]:
    spec.refuse("column", because="the input is not a table")
    word, big = word_of(spec), spec.byte_order == "big"
    if word is None:
        if big:
            raise RngsdpError("--byte-order big needs --word")
        return Words(stream.readinto, f"{what} bytes", size=stream.size)
    if spec.span is not None:
        values = items(stream, f"{'>' if big else '<'}{'i' if spec.span.start < 0 else 'u'}{word // 8}")
        return (yield from read_integers(batched(values), f"{what} {word}-bit values", spec))
    order = "" if word == 8 else "big-endian " if big else "little-endian "
    words = Words(stream.readinto, f"{what} {order}{describe_words(word, spec.bits)}", word, spec.bits, stream.size)
    if big:
        swapped = (None if array is None else array.byteswap() for array in items(stream, f"u{word // 8}"))
        return replace(words, readinto=from_chunks(swapped))
    return words


def word_of(spec: SourceSpec) -> int | None:
    """The word that was given, or else the smallest that holds `--bits` or `--range`."""
    span = spec.span
    bits = spec.bits if span is None else max(span[-1], -span[0] - 1).bit_length() + (span.start < 0)
    return spec.word or (container(bits) if bits else None)


def items(stream: ByteStream, dtype: str | np.dtype) -> Iterator[np.ndarray | None]:
    """The stream as arrays, without a trailing partial item."""
    size, rest = np.dtype(dtype).itemsize, b""
    for chunk in stream.chunks():
        if chunk is None:
            yield None
            continue
        data = rest + chunk
        count = len(data) // size
        rest = data[count * size :]
        yield np.frombuffer(data, dtype, count)
