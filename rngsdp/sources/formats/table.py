"""Numbers as text: one to a line, many to a line, or in a column of a table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import ByteStream, Waiting, from_chunks
from rngsdp.sources.formats import raw, scanner, text
from rngsdp.sources.formats.cells import ALL, cells
from rngsdp.sources.formats.layout import find_layout
from rngsdp.sources.numbers.batches import Batches
from rngsdp.sources.numbers.floats import read_floats
from rngsdp.sources.numbers.integers import read_integers
from rngsdp.sources.spec import SourceSpec
from rngsdp.sources.words import Words

DIGIT_BITS = {"bits": 1, "hex": 4}
NAMES = {"bits": "binary", "hex": "hexadecimal"}


def read(stream: ByteStream, spec: SourceSpec) -> Waiting[Words]:
    head = yield from stream.peek(text.HEAD)
    layout = find_layout(head.decode(errors="replace"), len(head) < text.HEAD, spec)
    stream.skip(len(head) - len(head.split(b"\n", layout.first_line)[-1]))
    body = cells(stream, layout.delimiter, layout.column, comma="." if layout.kind == "float" else ",")
    line, where = layout.first_line + 1, "" if layout.column == ALL else f"column {spec.column}: "
    spec = replace(spec, column=None)
    if layout.kind in DIGIT_BITS:
        words = yield from _read_binary_digits(body, line, layout.kind, layout.sample, spec)
    else:
        spec.refuse("byte_order", because="the numbers are printed in decimal")
        if layout.kind == "float":
            words = yield from read_floats(scanner.floats(body, line), "printed floats", spec)
        elif layout.kind == "digits":
            words = yield from read_integers(scanner.digits(body, line, 10), "decimal digits", spec)
        else:
            words = yield from read_integers(scanner.integers(body, line, 10), "decimal integers", spec)
    return replace(words, reading=where + words.reading + (f" (from line {line} on)" if line > 1 else ""))


def _read_binary_digits(
    body: scanner.Text, line: int, kind: str, sample: list[str], spec: SourceSpec
) -> Waiting[Words]:
    """Bits and hex are either separate numbers, or one run of digits in which spaces mean nothing."""
    digit_bits, name = DIGIT_BITS[kind], NAMES[kind]
    bare = [re.sub(r"^[-+]?0[xX]" if kind == "hex" else "^0b", "", token) for token in sample]
    length, count = Counter(map(len, bare)).most_common(1)[0]
    padded = count >= len(bare) - 2 and not any("-" in token for token in sample)
    unpadded = not padded and not any(token[0] == "0" and len(token) > 1 for token in bare)
    width = length * digit_bits
    if unpadded and width > 64 and len(bare) > 100:
        raise RngsdpError(f"these {name} numbers are wider than 64 bits: print them with leading zeros")
    is_word = padded and (8 < width <= 64 if kind == "hex" else width in (16, 31, 32, 64)) and len(bare) > 2
    if kind == "bits" and (spec.bits == 1 or spec.span == range(2)):
        spec = replace(spec, word=None, bits=None, range=None)  # the characters are the 1-bit samples
    elif width <= 64 and (is_word or unpadded or bare != sample or spec.span):
        spec.refuse("byte_order", because=f"the numbers are printed in {name}; xxd -r -p gives their bytes")
        batches = scanner.integers(body, line, 2**digit_bits)
        return (yield from read_integers(batches, f"{name} integers", spec, width if padded else None))
    digits = scanner.digits(body, line, 2**digit_bits)
    packed = ByteStream(from_chunks(_pack(digits, digit_bits)))
    return (yield from raw.read(packed, spec, "ASCII bits, packed into" if kind == "bits" else "hexadecimal"))


def _pack(digits: Batches, digit_bits: int) -> Iterator[np.ndarray | None]:
    """The first digit goes to the top of its byte, as in NIST's packed files."""
    rest = np.empty(0, np.uint8)
    for batch in digits:
        if batch is None:
            yield None
            continue
        values = np.concatenate([rest, batch.values])
        whole, rest = np.split(values, [values.size - values.size % (8 // digit_bits)])
        yield np.packbits(whole) if digit_bits == 1 else whole[::2] << 4 | whole[1::2]
