"""The output of xxd and hexdump -C: an offset, a fixed band of hex digits, and text to ignore."""

import re
from collections.abc import Iterator

from rngsdp.errors import RngsdpError
from rngsdp.expectations.reads import Waiting, from_chunks
from rngsdp.expectations.values import (
    Values,
)
from rngsdp.sources.bytestream import CHUNK, ByteStream
from rngsdp.sources.formats import raw, text
from rngsdp.sources.formats.options import Decoding

FIRST_LINE = re.compile(rb"(?mi)^[0-9a-f]{7,16}(?:: +((?:[0-9a-f]{2,} ?)+)|  ((?:[0-9a-f]{2} *)+))")
CUT_IN_A_BYTE = re.compile(rb"^[^ ]* [0-9a-fA-F ]* ([0-9a-fA-F]{2})*[0-9a-fA-F]$|: [0-9a-fA-F]$")
LONGEST_LINE = 4096


def decode(stream: ByteStream, decoding: Decoding) -> Waiting[Values]:
    """The bytes that were dumped, decoded as raw."""
    head = yield from stream.peek(text.HEAD)
    if not (first := FIRST_LINE.search(head)):
        raise RngsdpError("the input has no line as xxd or hexdump -C writes them")
    group = 1 if first[1] else 2
    if re.fullmatch(rb"([01]{8} ){6}", first[group]):
        raise RngsdpError("the input is a dump in binary digits: leave out xxd's -b")
    band = slice(first.start(group) - first.start(), first.end(group) - first.start())
    stream.skip(first.start())
    data = _bytes(stream, band, head.count(b"\n", 0, first.start()) + 1)
    return (yield from raw.decode(ByteStream(from_chunks(data)), decoding, "a hex dump of"))


def _bytes(stream: ByteStream, band: slice, number: int) -> Iterator[bytes | None]:
    previous, repeating = b"", False
    for lines in _lines(stream):
        if lines is None:
            yield None
            continue
        if not repeating and b"*" not in lines and (data := _unhex(lines, band)) is not None:
            yield data
            previous = next((line for line in reversed(lines) if line), previous)
            number += len(lines)
            continue
        for line in lines:
            if line == b"*":
                repeating = True
            elif line:
                if (data := _unhex([line], band)) is None:
                    raise text.not_understood(number, line, "a line of this hex dump")
                if repeating:
                    yield from _repeats(_unhex([previous], band) or b"\0", _offset(line) - _offset(previous))
                yield data
                previous, repeating = line, False
            number += 1


def _unhex(lines: list[bytes], band: slice) -> bytes | None:
    try:
        bytes.fromhex(b" ".join([line[:6] for line in lines]).decode())
        return bytes.fromhex(b" ".join([line[band] for line in lines]).decode())
    except ValueError:
        return None


def _offset(line: bytes) -> int:
    return int(b"0" + re.split(rb"[^0-9a-fA-F]", line, maxsplit=1)[0], 16)


def _repeats(row: bytes, distance: int) -> Iterator[bytes]:
    """A `*` stands for copies of the row before it, up to the next offset."""
    most = CHUNK // len(row) + 1
    for left in range(distance // len(row) - 1, 0, -most):
        yield row * min(left, most)


def _lines(stream: ByteStream) -> Iterator[list[bytes] | None]:
    """A last line that was cut in the middle of a byte loses that digit."""
    held: list[bytes] = []
    for lines in text.lines_of(stream, LONGEST_LINE):
        yield None if lines is None else held
        held = held if lines is None else lines
    yield [line[:-1] if CUT_IN_A_BYTE.search(line) else line for line in held]
