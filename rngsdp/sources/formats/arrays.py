"""Arrays of numbers: .npy files, bare binary floats, and arrays in memory."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.expectations.reads import Waiting, from_chunks
from rngsdp.expectations.refusal import refuse
from rngsdp.expectations.values import (
    Floats,
    Numbers,
    RawWords,
    Values,
    batched,
)
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats import raw
from rngsdp.sources.formats.options import Decoding

Arrays = Iterator[np.ndarray | None]
NPY_HEADER_LIMIT = 1 << 14


@dataclass(frozen=True)
class NumberArrays:
    """Numbers that are already in memory, as flat arrays."""

    arrays: Arrays
    dtype: np.dtype | None
    """None for Python numbers, whose type says nothing about their range."""
    bits: int | None = None
    """How many low bits of each unsigned word the generator fills, if it says."""
    count: int | None = None


def decode_arrays(numbers: NumberArrays, decoding: Decoding) -> Values:
    because = "the source gives numbers, not a file"
    refuse(because, format=decoding.format, byte_order=decoding.byte_order, column=decoding.column)
    if numbers.dtype is None:
        return Numbers("Python", batched(numbers.arrays))
    if numbers.bits:
        return _as_words("", numbers.arrays, numbers.dtype, numbers.bits)
    return _by_type("", numbers.arrays, numbers.dtype, numbers.count, decoding.ranged)


def decode_bare(stream: ByteStream, decoding: Decoding) -> Waiting[Values]:
    """Binary floats, of the type that the format is named after."""
    yield from ()  # there is no header to wait for
    refuse("the input is not a table", column=decoding.column)
    dtype = np.dtype(decoding.format).newbyteorder(">" if decoding.byte_order == "big" else "<")
    return Floats(f"binary {dtype.itemsize * 8}-bit floats", batched(raw.items(stream, dtype)))


def decode_npy(stream: ByteStream, decoding: Decoding) -> Waiting[Values]:
    """All the values in the order in which they are stored, or one column."""
    refuse("a .npy file states its own", byte_order=decoding.byte_order)
    header = io.BytesIO((yield from stream.peek(NPY_HEADER_LIMIT)))
    try:
        old = np.lib.format.read_magic(header) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, by_column, dtype = read_header(header)
    except Exception as error:  # numpy lets the errors of Python's own tokenizer through
        raise RngsdpError(f"the .npy header cannot be read: {str(error).splitlines()[0]}") from None
    stream.skip(header.tell())
    arrays, count = raw.items(stream, dtype), math.prod(shape)
    if decoding.column is None:
        return _by_type("a .npy array of", _slice(arrays, range(count)), dtype, count, decoding.ranged)
    column = column_index(shape, decoding.column)
    chosen = range(column * shape[0], (column + 1) * shape[0]) if by_column else range(column, count, shape[1])
    return _by_type("a .npy column of", _slice(arrays, chosen), dtype, shape[0], decoding.ranged)


def column_index(shape: tuple[int, ...], column: str | int) -> int:
    """The index of a column that is counted from 1."""
    if len(shape) != 2 or not str(column).isdecimal() or not 1 <= int(column) <= shape[1]:
        raise RngsdpError(f"an array of shape {shape} has no column {column!r}; they are counted from 1")
    return int(column) - 1


def _by_type(what: str, arrays: Arrays, dtype: np.dtype, count: int | None, ranged: bool) -> Values:
    """Unsigned and boolean types are words of their own width, unless the values have a range."""
    if dtype.kind not in "buif":
        raise RngsdpError(f"an array of {dtype} cannot be audited: it must hold integers, floats or booleans")
    if dtype.kind in "bu" and not ranged:
        return _as_words(what, arrays, dtype, 1 if dtype.kind == "b" else dtype.itemsize * 8, count)
    return Numbers(what, batched(arrays), count)


def _as_words(what: str, arrays: Arrays, dtype: np.dtype, bits: int, count: int | None = None) -> RawWords:
    little = f"<u{dtype.itemsize}"
    chunks = from_chunks(None if array is None else np.ascontiguousarray(array, little) for array in arrays)
    return RawWords(what, chunks, dtype.itemsize * 8, bits, size=count and count * dtype.itemsize)


def _slice(arrays: Arrays, chosen: range) -> Arrays:
    """The values whose positions in the whole stream are in `chosen`."""
    start, seen = chosen.start, 0
    for array in arrays:
        if array is None:
            yield None
            continue
        part = array[start - seen : chosen.stop - seen : chosen.step]
        yield part
        start, seen = start + part.size * chosen.step, seen + array.size
        if start >= chosen.stop:
            return
