"""Arrays of numbers: .npy files, bare binary floats, and arrays in memory."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import ByteStream, Waiting, from_chunks
from rngsdp.sources.formats import raw
from rngsdp.sources.numbers.batches import batched
from rngsdp.sources.numbers.floats import read_floats, read_numbers
from rngsdp.sources.spec import SourceSpec
from rngsdp.sources.words import Words, describe_words

Arrays = Iterator[np.ndarray | None]
NPY_HEADER_LIMIT = 1 << 14


def read_arrays(arrays: Arrays, dtype: np.dtype, what: str, spec: SourceSpec, count: int | None) -> Waiting[Words]:
    """An unsigned type declares its width, as raw words do. Other types leave the range to be found."""
    if dtype.kind not in "buif":
        raise RngsdpError(f"an array of {dtype} cannot be audited: it must hold integers, floats or booleans")
    if dtype.kind in "bu" and spec.span is None:
        words = declared_words(arrays, dtype.itemsize * 8, 1 if dtype.kind == "b" else None, what, spec)
        return replace(words, size=count and count * dtype.itemsize)
    words = yield from read_numbers(batched(arrays), what, spec)
    return replace(words, size=count and count * (words.word or 8) // 8)


def declared_words(arrays: Arrays, word: int, bits: int | None, what: str, spec: SourceSpec) -> Words:
    """Arrays of whole words. `--word` regroups their bytes, and `--bits` narrows or widens what counts."""
    bits = bits or word
    if spec.word not in (None, word) and bits != word:
        raise RngsdpError(f"--word {spec.word} does not apply: these are {describe_words(word, bits)}")
    dtype = f"<u{word // 8}"
    chunks = from_chunks(None if array is None else np.ascontiguousarray(array, dtype) for array in arrays)
    if spec.word not in (None, word):
        word = bits = spec.word
    if (spec.bits or 0) > word:
        raise RngsdpError(f"--bits {spec.bits} is more than these {word}-bit words hold")
    if word == bits == 8 and not (spec.word or spec.bits):
        return Words(chunks, f"{what} raw bytes".strip())
    return Words(chunks, f"{what} {describe_words(word, spec.bits or bits)}".strip(), word, spec.bits or bits)


def read_bare(stream: ByteStream, spec: SourceSpec) -> Waiting[Words]:
    spec.refuse("column", because="the input is not a table")
    dtype = np.dtype(spec.format).newbyteorder(">" if spec.byte_order == "big" else "<")
    return read_floats(batched(raw.items(stream, dtype)), f"binary {dtype.itemsize * 8}-bit floats", spec)


def read_npy(stream: ByteStream, spec: SourceSpec) -> Waiting[Words]:
    spec.refuse("byte_order", because="a .npy file states its own")
    header = io.BytesIO((yield from stream.peek(NPY_HEADER_LIMIT)))
    try:
        old = np.lib.format.read_magic(header) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, by_column, dtype = read_header(header)
    except Exception as error:  # numpy lets the errors of Python's own tokenizer through
        raise RngsdpError(f"the .npy header cannot be read: {str(error).splitlines()[0]}") from None
    stream.skip(header.tell())
    arrays, count = raw.items(stream, dtype), math.prod(shape)
    if spec.column is None:
        return (yield from read_arrays(_slice(arrays, range(count)), dtype, "a .npy array of", spec, count))
    column = column_index(shape, spec)
    chosen = range(column * shape[0], (column + 1) * shape[0]) if by_column else range(column, count, shape[1])
    return (yield from read_arrays(_slice(arrays, chosen), dtype, "a .npy column of", spec, shape[0]))


def column_index(shape: tuple[int, ...], spec: SourceSpec) -> int:
    if len(shape) != 2 or not str(spec.column).isdecimal() or not 1 <= int(str(spec.column)) <= shape[1]:
        raise RngsdpError(f"an array of shape {shape} has no column {spec.column!r}; they are counted from 1")
    return int(str(spec.column)) - 1


def _slice(arrays: Arrays, chosen: range) -> Arrays:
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
