"""Binary words as words: the bytes are neither changed nor copied."""

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.declared import Declared
from rngsdp.expectations.values import RawWords
from rngsdp.expectations.words import Words, describe_words


def from_raw_words(values: RawWords, declared: Declared) -> Words:
    """A declared `word` regroups the bytes of full words, and declared `bits` narrow or widen what counts."""
    word, bits = values.word, values.bits
    if declared.word is not None and declared.word != word:
        if bits not in (None, word):
            raise RngsdpError(
                f"{spelled('word', declared.word)} does not apply: these are {describe_words(word, bits)}"
            )
        word = bits = declared.word
    if (declared.bits or 0) > word:
        raise RngsdpError(f"{spelled('bits', declared.bits)} is more than these {word}-bit words hold")
    if word == bits == 8 and not (declared.word or declared.bits):
        return Words(values.readinto, f"{values.what} raw bytes", size=values.size)
    bits = declared.bits or bits
    return Words(values.readinto, f"{values.what} {describe_words(word, bits)}", word, bits, values.size)
