"""Values and what was declared about them go in, and words come out."""

from dataclasses import replace

from rngsdp.expectations.batches import peek
from rngsdp.expectations.declared import Declared
from rngsdp.expectations.floats import HEAD, from_floats
from rngsdp.expectations.integers import are_whole, from_integers
from rngsdp.expectations.raw import from_raw_words
from rngsdp.expectations.reads import Waiting
from rngsdp.expectations.values import Floats, Integers, Numbers, RawBytes, RawWords, Values
from rngsdp.expectations.words import Words


def interpret(values: Values, declared: Declared) -> Waiting[Words]:
    """Reads only the first values. A later one that does not fit raises RngsdpError when its word is read."""
    match values:
        case RawBytes():
            words = Words(values.readinto, values.what, size=values.size)
        case RawWords():
            words = from_raw_words(values, declared)
        case Integers():
            words = yield from from_integers(values, declared)
        case Floats():
            words = yield from from_floats(values, declared)
        case Numbers():
            words = yield from _from_numbers(values, declared)
    return replace(words, reading=words.reading.lstrip() + values.remark)


def _from_numbers(numbers: Numbers, declared: Declared) -> Waiting[Words]:
    """They are integers if the first of them are all whole."""
    (head, _), batches = yield from peek(numbers.batches, HEAD)
    if head.dtype.kind != "f" or are_whole(head).all():
        words = yield from from_integers(Integers(f"{numbers.what} integers", batches), declared)
    else:
        words = yield from from_floats(Floats(f"{numbers.what} floats", batches), declared)
    return replace(words, size=numbers.count and numbers.count * (words.word or 8) // 8)
