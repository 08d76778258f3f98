"""The values that a decoder returns and `interpret` takes. They say what was read, not what it should cover."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rngsdp.expectations.reads import ReadInto


class ValueBatch(NamedTuple):
    """Consecutive values, any count of them."""

    values: np.ndarray
    lines: np.ndarray | None = None
    """The line that each value stands on, if they come from text."""

    def place(self, index: int, earlier: int = 0) -> str:
        """Where a value stands, for a message. `earlier` values came before this batch."""
        return f"value {earlier + index + 1}" if self.lines is None else f"line {self.lines[index]}"

    def part(self, begin: int, end: int | None = None) -> "ValueBatch":
        return ValueBatch(self.values[begin:end], None if self.lines is None else self.lines[begin:end])


Batches = Iterator[ValueBatch | None]


@dataclass(frozen=True)
class Described:
    """The decoder's part of the sentence that tells the user how the input was read."""

    what: str
    """Its start, such as "decimal integers"."""
    remark: str = field(default="", kw_only=True)
    """Its end, such as " (from line 3 on)"."""
    row: int | None = field(default=None, kw_only=True)
    """The values in a row of an array. Text shows its rows by its lines."""


@dataclass(frozen=True)
class RawBytes(Described):
    """Bytes with no word size, of which every bit counts."""

    readinto: ReadInto
    size: int | None = None
    """In bytes, if known."""
    packed_bits: bool = False
    """They were written as single bits."""


@dataclass(frozen=True)
class RawWords(Described):
    """Little-endian words of `word` bits."""

    readinto: ReadInto
    word: int
    bits: int | None = None
    """How many low bits the source says that it fills, if it says."""
    size: int | None = None
    """In bytes, if known."""


@dataclass(frozen=True)
class Integers(Described):
    batches: Batches
    width: int | None = None
    """The number of bits that the format declares, if it does."""


@dataclass(frozen=True)
class Floats(Described):
    batches: Batches
    decimals: int | None = None
    """The most decimals that the first of them were printed with, trailing zeros too."""


@dataclass(frozen=True)
class Strings(Described):
    """Tokens or names, as arrays of numpy's string type."""

    batches: Batches


@dataclass(frozen=True)
class Numbers(Described):
    """Integers or floats: their type does not tell, since floats may all be whole."""

    batches: Batches
    count: int | None = None
    """How many there are, if known."""


Values = RawBytes | RawWords | Integers | Floats | Numbers | Strings


def batched(arrays: Iterable[np.ndarray | None]) -> Batches:
    """Arrays as batches with no line numbers."""
    return (None if array is None else ValueBatch(array) for array in arrays)


def alike(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The arrays with one type. numpy itself would join signed and unsigned integers as floats."""
    kinds = {array.dtype.kind for array in arrays}
    return [array.astype(np.int64) if kinds == {"i", "u"} else array for array in arrays]
