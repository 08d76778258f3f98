"""The words that `interpret` returns."""

from dataclasses import dataclass

from rngsdp.expectations.reads import ReadInto


@dataclass(frozen=True)
class Words:
    """Little-endian words whose counted bits are uniform and independent if the values are."""

    readinto: ReadInto
    reading: str
    """The sentence that tells the user how the input was read."""
    word: int | None = None
    """In bits. None for bytes with no word size."""
    bits: int | None = None
    """How many low bits of a word count. None for all."""
    size: int | None = None
    """In bytes, if known."""


def describe_words(word: int, bits: int | None) -> str:
    """Such as "32-bit words, low 31 bits of each"."""
    counted = "" if bits in (None, word) else f", low {bits} bit{'s' * (bits != 1)} of each"
    return f"{word}-bit words{counted}"
