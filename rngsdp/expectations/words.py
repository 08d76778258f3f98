"""The words that `interpret` returns."""

from dataclasses import dataclass

from rngsdp.expectations.reads import ReadInto
from rngsdp.expectations.symbols import SymbolQueue


@dataclass(frozen=True)
class Meaning:
    """How the words relate to the user's values. The default is for words that are the values."""

    symbols: SymbolQueue | None = None
    derived: bool = False
    """The bits of the words are not the user's own: they hold dither, or went through a distribution function."""
    unevenness: float = 0.0
    """By what fraction rounding may have changed the probability of any word."""
    worth: float | None = None
    """The bits that a word counts for towards the least input for a pass, if it leaves out digits of its value."""
    doubt: str | None = None
    """Why a pass would rest on a guess, and the option that settles it."""
    packed_bits: bool = False
    """The user's values are single bits, eight to a byte."""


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
    meaning: Meaning = Meaning()


def describe_words(word: int, bits: int | None) -> str:
    """Such as "32-bit words, low 31 bits of each"."""
    counted = "" if bits in (None, word) else f", low {bits} bit{'s' * (bits != 1)} of each"
    return f"{word}-bit words{counted}"
