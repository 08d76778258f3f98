"""What the user declared about the values. Imports nothing heavy."""

from dataclasses import dataclass

WORDS = (8, 16, 32, 64)


@dataclass(frozen=True)
class Declared:
    word: int | None = None
    """The size of one value, in bits."""
    bits: int | None = None
    """How many bits of a value count: the low ones of an integer, the leading ones of a float."""
    span: range | None = None
    """The integers that should come equally often."""

    @property
    def binary_word(self) -> int | None:
        """The size of a value in binary data: `word`, or else the smallest word that holds `bits` or `span`."""
        span = self.span
        bits = self.bits if span is None else max(span[-1], -span[0] - 1).bit_length() + (span.start < 0)
        return self.word or (container(bits) if bits else None)


def container(bits: int) -> int:
    """The smallest word that holds so many bits."""
    return next(word for word in WORDS if word >= bits)
