"""Numbers as text: one to a line, many to a line, or in a column of a table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.expectations.reads import Waiting, from_chunks
from rngsdp.expectations.refusal import refuse
from rngsdp.expectations.signs import are_bare_uuids
from rngsdp.expectations.values import (
    Batches,
    Floats,
    Integers,
    RawBytes,
    Values,
)
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats import raw, scanner, strings, text
from rngsdp.sources.formats.cells import ALL, cells
from rngsdp.sources.formats.layout import find_layout
from rngsdp.sources.formats.options import Decoding

DIGIT_BITS = {"bits": 1, "hex": 4}
NAMES = {"bits": "binary", "hex": "hexadecimal"}


def decode(stream: ByteStream, decoding: Decoding) -> Waiting[Values]:
    """The numbers below any titles and header, in the chosen column or row by row."""
    head = yield from stream.peek(text.HEAD)
    try:
        layout = find_layout(head.decode(errors="replace"), len(head) < text.HEAD, decoding)
    except RngsdpError:
        if decoding.format in (None, "csv") and (decoding.rows or strings.are_plainly_strings(head, decoding)):
            return (yield from strings.decode(stream, decoding))
        raise
    if decoding.format is None and decoding.word is None and are_bare_uuids(layout.sample):
        return (yield from strings.decode(stream, decoding))
    stream.skip(len(head) - len(head.split(b"\n", layout.first_line)[-1]))
    line, where = layout.first_line + 1, "" if layout.column == ALL else f"column {decoding.column}: "
    body = cells(stream, line, layout.delimiter, layout.column, comma="." if layout.kind == "float" else ",")
    if layout.kind in DIGIT_BITS:
        values = yield from _binary_digits(body, line, layout.kind, layout.sample, replace(decoding, column=None))
    else:
        refuse("the numbers are printed in decimal", byte_order=decoding.byte_order)
        if layout.kind == "float":
            decimals = max(len(re.split("[.,]", token + ".")[1]) for token in layout.sample or [""])
            values = Floats("printed floats", scanner.floats(body, line), decimals)
        elif layout.kind == "digits":
            values = Integers("decimal digits", scanner.digits(body, line, 10))
        else:
            values = Integers("decimal integers", scanner.integers(body, line, 10))
    return replace(values, what=where + values.what, remark=f" (from line {line} on)" if line > 1 else "")


def _binary_digits(body: scanner.Text, line: int, kind: str, sample: list[str], decoding: Decoding) -> Waiting[Values]:
    """Bits and hex are either separate integers, or one run of digits that is packed into bytes and decoded as raw."""
    digit_bits, name = DIGIT_BITS[kind], NAMES[kind]
    bare = [re.sub(r"^[-+]?0[xX]" if kind == "hex" else "^0b", "", token) for token in sample]
    length, count = Counter(map(len, bare)).most_common(1)[0]
    padded = count >= len(bare) - 2 and not any("-" in token for token in sample)
    unpadded = not padded and not any(token[0] == "0" and len(token) > 1 for token in bare)
    width = length * digit_bits
    if unpadded and width > 64 and len(bare) > 100:
        raise RngsdpError(f"these {name} numbers are wider than 64 bits: print them with leading zeros")
    is_word = padded and (8 < width <= 64 if kind == "hex" else width in (16, 31, 32, 64)) and len(bare) > 2
    if kind == "bits" and decoding.one_bit:
        decoding = replace(decoding, word=None, ranged=False)  # the values are packed, eight to a byte
    elif width <= 64 and (is_word or unpadded or bare != sample or decoding.ranged):
        refuse(f"the numbers are printed in {name}; xxd -r -p gives their bytes", byte_order=decoding.byte_order)
        return Integers(f"{name} integers", scanner.integers(body, line, 2**digit_bits), width if padded else None)
    digits = scanner.digits(body, line, 2**digit_bits)
    packed = ByteStream(from_chunks(_pack(digits, digit_bits)))
    values = yield from raw.decode(packed, decoding, "ASCII bits, packed into" if kind == "bits" else "hexadecimal")
    return replace(values, packed_bits=True) if kind == "bits" and isinstance(values, RawBytes) else values


def _pack(digits: Batches, digit_bits: int) -> Iterator[np.ndarray | None]:
    """Digits as bytes. The first digit goes to the top of its byte, as in NIST's packed files."""
    rest = np.empty(0, np.uint8)
    for batch in digits:
        if batch is None:
            yield None
            continue
        values = np.concatenate([rest, batch.values])
        whole, rest = np.split(values, [values.size - values.size % (8 // digit_bits)])
        yield np.packbits(whole) if digit_bits == 1 else whole[::2] << 4 | whole[1::2]
