"""Values and what was declared about them go in, and words with their meaning come out."""

from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.batches import peek
from rngsdp.expectations.continuous import from_continuous
from rngsdp.expectations.declared import Declared
from rngsdp.expectations.discrete import from_discrete, from_weights
from rngsdp.expectations.draws import from_rows, kind_of_rows
from rngsdp.expectations.floats import HEAD, LONG_HEAD, from_floats
from rngsdp.expectations.integers import ROW_HEAD, are_whole, from_integers
from rngsdp.expectations.laws import Weights
from rngsdp.expectations.raw import from_raw_words
from rngsdp.expectations.reads import Waiting
from rngsdp.expectations.refusal import refuse
from rngsdp.expectations.signs import LONGEST_ROW
from rngsdp.expectations.tokens import from_tokens
from rngsdp.expectations.values import Floats, Integers, Numbers, RawBytes, RawWords, Strings, Values
from rngsdp.expectations.words import Meaning, Words


def interpret(values: Values, declared: Declared) -> Waiting[Words]:
    """Reads only the first values. A later one that does not fit raises RngsdpError when its word is read."""
    if isinstance(values, RawBytes | RawWords):
        words = _from_binary(values, declared)
    elif isinstance(values, Numbers):
        words = yield from _from_numbers(values, declared)
    else:
        words = yield from _from_batches(values, declared)
    return replace(words, reading=words.reading.lstrip() + values.remark)


def _from_binary(values: RawBytes | RawWords, declared: Declared) -> Words:
    if values.size != 0 and (declared.kind or declared.law or declared.alphabet):
        raise RngsdpError(
            f"{spelled('alphabet' if declared.alphabet else 'expect')} does not apply to raw bytes: "
            f"for binary values give {spelled('word')} or {spelled('format', 'float64')}"
        )
    if isinstance(values, RawWords):
        return from_raw_words(values, declared)
    return Words(values.readinto, values.what, size=values.size, meaning=Meaning(packed_bits=values.packed_bits))


def _from_numbers(numbers: Numbers, declared: Declared) -> Waiting[Words]:
    """They are integers if the first of them are all whole."""
    (head, _), batches = yield from peek(numbers.batches, HEAD)
    is_whole = head.dtype.kind != "f" or are_whole(head).all()
    kind = Integers if is_whole else Floats
    values = kind(f"{numbers.what} {'integers' if is_whole else 'floats'}", batches, row=numbers.row)
    words = yield from _from_batches(values, declared)
    return replace(words, size=numbers.count and numbers.count * (words.word or 8) // 8)


def _from_batches(values: Integers | Floats | Strings, declared: Declared) -> Waiting[Words]:
    kind, law, what = declared.kind, declared.law, values.what
    if kind is None and law is None and not (declared.flat or declared.bits or isinstance(values, Floats)):
        head, batches = yield from peek(values.batches, ROW_HEAD)
        if (values.row or 0) > ROW_HEAD // 4 or (head.lines is not None and head.lines[-1] - head.lines[0] < 4):
            head, batches = yield from peek(batches, max(4 * min(values.row or 0, LONGEST_ROW), LONG_HEAD))
        values, kind = replace(values, batches=batches), kind_of_rows(head, values.row, declared.span)
    if isinstance(values, Strings):
        refuse("the values are not numbers", range=declared.span, word=declared.word, bits=declared.bits)
    if kind in ("shuffles", "draws"):
        return (
            yield from from_rows(
                values.batches, what + "names" * isinstance(values, Strings), values.row, kind, declared
            )
        )
    if isinstance(law, Weights):
        what += "names" * isinstance(values, Strings)
        return (yield from from_weights(values.batches, what, values.row, law, declared.span))
    if isinstance(values, Strings):
        refuse("the values are not numbers", expect=law)
        return (yield from from_tokens(values.batches, what, declared))
    refuse("the values are numbers, not text", expect=kind, alphabet=declared.alphabet)
    if law is not None:
        refuse("the distribution says which values come", range=declared.span, bits=declared.bits)
        if law.is_flat and law.pmf is not None and law.support[0] < law.support[1]:
            span = range(int(law.support[0]), int(law.support[1]) + 1)
            return (yield from from_integers(Integers(what, values.batches, row=values.row), Declared(span=span)))
        if not (law.is_flat and np.array_equal(law.support, (0, 1)) and isinstance(values, Floats)):
            return (yield from (from_discrete if law.pmf else from_continuous)(values.batches, what, values.row, law))
    if isinstance(values, Integers):
        return (yield from from_integers(values, declared))
    return (yield from from_floats(values, declared))
