"""Binary words, in either byte order."""

from collections.abc import Iterator

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.reads import ReadInto, Waiting, from_chunks
from rngsdp.expectations.refusal import refuse
from rngsdp.expectations.values import (
    Integers,
    RawBytes,
    RawWords,
    Values,
    batched,
)
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats.options import Decoding


def decode(stream: ByteStream, decoding: Decoding, what: str = "raw") -> Waiting[Values]:
    """Bytes, words, or integers if they have a range. Bytes and little-endian words are not copied."""
    yield from ()  # there is no header to wait for
    refuse("the input is not a table", column=decoding.column)
    word, big = decoding.word, decoding.byte_order == "big"
    if word is None:
        if big:
            raise RngsdpError(f"{spelled('byte_order', 'big')} needs {spelled('word')}")
        return RawBytes(f"{what} bytes", stream.readinto, stream.size)
    if decoding.ranged:
        values = items(stream, f"{'>' if big else '<'}{'i' if decoding.signed else 'u'}{word // 8}")
        return Integers(f"{what} {word}-bit values", batched(values))
    order = "" if word == 8 else " big-endian" if big else " little-endian"
    readinto: ReadInto = stream.readinto
    if big:
        readinto = from_chunks(None if array is None else array.byteswap() for array in items(stream, f"u{word // 8}"))
    return RawWords(what + order, readinto, word, size=stream.size)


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
