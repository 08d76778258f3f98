"""What the user declared about the values. Imports nothing heavy."""

from dataclasses import dataclass
from typing import Any

WORDS = (8, 16, 32, 64)
ROW_KINDS = {
    "shuffles": "each row is a permutation of the same things",
    "draws": "each row is drawn from --range without replacement, sorted or not",
    "tokens": "each line is a string of characters from --alphabet, with any fixed prefix",
    "uuids": "each line is a UUID",
}


@dataclass(frozen=True)
class Declared:
    word: int | None = None
    """The size of one value, in bits."""
    bits: int | None = None
    """How many bits of a value count: the low ones of an integer, the leading ones of a float."""
    span: range | None = None
    """The integers that should come equally often."""
    kind: str | None = None
    """One of ROW_KINDS."""
    law: Any = None
    """A distribution, as `laws.parse_law` returns it."""
    alphabet: str | None = None
    """The characters of tokens."""
    flat: bool = False
    """The rows of a table mean nothing: the user chose its columns, and did not say what a row is."""
    learned_bits: int | None = None
    """How many bits of rounded floats the witnesses that are being replayed were learned on."""

    @property
    def binary_word(self) -> int | None:
        """The size of a value in binary data: `word`, or else the smallest word that holds `bits` or `span`."""
        span = self.span
        bits = self.bits if span is None else max(span[-1], -span[0] - 1).bit_length() + (span.start < 0)
        return self.word or (container(bits) if bits else None)


def container(bits: int) -> int:
    """The smallest word that holds so many bits."""
    return next(word for word in WORDS if word >= bits)
