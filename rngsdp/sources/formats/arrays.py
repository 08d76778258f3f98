"""Arrays of numbers: .npy files, bare binary floats, and arrays in memory."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.expectations.batches import peek
from rngsdp.expectations.reads import Waiting, from_chunks
from rngsdp.expectations.refusal import refuse
from rngsdp.expectations.signs import LONGEST_ROW, are_permutations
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
MOST_TRANSPOSED = 1 << 24


@dataclass(frozen=True)
class NumberArrays:
    """Numbers that are already in memory, as flat arrays."""

    arrays: Arrays
    dtype: np.dtype | None
    """None for Python numbers, whose type says nothing about their range."""
    bits: int | None = None
    """How many low bits of each unsigned word the generator fills, if it says."""
    count: int | None = None
    row: int | None = None
    """How many values make a row, if they came as rows."""


def decode_arrays(numbers: NumberArrays, decoding: Decoding) -> Waiting[Values]:
    because, column = "the source gives numbers, not a file", None if decoding.column == "all" else decoding.column
    refuse(because, format=decoding.format, byte_order=decoding.byte_order, column=column)
    if numbers.dtype is None:
        return Numbers("Python", batched(numbers.arrays), row=numbers.row)
    if numbers.bits:
        return _as_words("", numbers.arrays, numbers.dtype, numbers.bits)
    return (yield from _by_type("", numbers, numbers.dtype, decoding))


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
    count, what = math.prod(shape), "a .npy array of"
    arrays, row = _counted(raw.items(stream, dtype), count), shape[-1] if len(shape) > 1 and not by_column else None
    if decoding.column not in (None, "all"):
        column, what, row = column_index(shape, decoding.column), "a .npy column of", None
        chosen = range(column * shape[0], (column + 1) * shape[0]) if by_column else range(column, count, shape[1])
        arrays, count = _slice(arrays, chosen), shape[0]
    elif by_column and decoding.rows and len(shape) == 2:
        if count > MOST_TRANSPOSED:
            raise RngsdpError("the rows are stored column by column: save numpy.ascontiguousarray of them")
        (table, _), _ = yield from peek(batched(arrays), count + 1)
        arrays, row = iter([table.reshape(shape, order="F").ravel()]), shape[1]
    return (yield from _by_type(what, NumberArrays(arrays, dtype, count=count, row=row), dtype, decoding))


def _counted(arrays: Arrays, count: int) -> Arrays:
    """Raises unless there are just as many values as the header says."""
    seen = 0
    for array in arrays:
        yield array if array is None else array[: count - seen]
        if (seen := seen + (0 if array is None else array.size)) > count:
            raise RngsdpError(
                f"the .npy file goes on after the {count:,} values of its array: save one array to a file"
            )
    if seen < count:
        raise RngsdpError(f"the .npy file is cut short: it holds {seen:,} of its {count:,} values")


def column_index(shape: tuple[int, ...], column: str | int | None) -> int:
    """The index of a column that is counted from 1."""
    if len(shape) != 2 or not str(column).isdecimal() or not 1 <= int(str(column)) <= shape[1]:
        raise RngsdpError(f"an array of shape {shape} has no column {column!r}; they are counted from 1")
    return int(str(column)) - 1


def _by_type(what: str, numbers: NumberArrays, dtype: np.dtype, decoding: Decoding) -> Waiting[Values]:
    """Unsigned and boolean types are words of their own width, unless the values have a range or are shuffles."""
    if dtype.kind not in "buif":
        raise RngsdpError(f"an array of {dtype} cannot be audited: it must hold integers, floats or booleans")
    batches, is_words = batched(numbers.arrays), dtype.kind in "bu" and not decoding.ranged
    if is_words and 1 < (row := numbers.row or 1) <= LONGEST_ROW and numbers.count != 0:
        (head, _), batches = yield from peek(batches, max(2 * row, 256 // row * row))
        is_words = not are_permutations(head[: head.size // row * row].reshape(-1, row))
    if is_words:
        arrays = (batch and batch.values for batch in batches)
        return _as_words(what, arrays, dtype, 1 if dtype.kind == "b" else dtype.itemsize * 8, numbers.count)
    return Numbers(what, batches, numbers.count, row=numbers.row)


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
        part = array[max(start - seen, 0) : max(chosen.stop - seen, 0) : chosen.step]
        yield part
        start, seen = start + part.size * chosen.step, seen + array.size
