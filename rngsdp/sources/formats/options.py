"""All that a decoder is told."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Decoding:
    format: str | None = None
    """A name from FORMATS, or None to guess."""
    byte_order: str | None = None
    column: str | int | None = None
    """A name from the header, a number counted from 1, or "all"."""
    word: int | None = None
    """The size of one binary value in bits, or None for plain bytes."""
    ranged: bool = False
    """The values are integers from a range: binary words and groups of digits are returned as numbers."""
    signed: bool = False
    """Those binary words are in two's complement."""
    one_bit: bool = False
    """A value is one bit, so the characters 0 and 1 are never grouped into numbers."""
    rows: bool = False
    """A line is one shuffle or draw, so its columns belong together."""
    strings: bool = False
    """The values are text, even if they look like numbers."""
    decimal: bool = False
    """The values are decimal numbers, even if the first of them are all 0 or 1."""
    suffix: str = ""
    """Of the file's name."""
