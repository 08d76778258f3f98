"""Bytes or arrays go in, and values come out. The format of bytes is chosen from a fixed number of the first."""

import pkgutil
import re
from dataclasses import replace

from rngsdp.expectations.reads import Waiting
from rngsdp.expectations.values import (
    RawBytes,
    Values,
)
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats import FORMATS, compression, text
from rngsdp.sources.formats.arrays import NumberArrays, decode_arrays
from rngsdp.sources.formats.options import Decoding

SNIFF = 1024
NOTHING = "nothing arrived"
"""How an empty input is said to have been read."""


def decode(data: ByteStream | NumberArrays, decoding: Decoding) -> Waiting[Values]:
    """Reads only as far as it must to know the format. The rest is decoded as the values are read."""
    if isinstance(data, NumberArrays):
        return (yield from decode_arrays(data, decoding))
    return (yield from _decode_bytes(data, decoding))


def _decode_bytes(stream: ByteStream, decoding: Decoding) -> Waiting[Values]:
    head = yield from stream.peek(SNIFF)
    if not head:
        return RawBytes(NOTHING, stream.readinto, size=0)
    layers = []
    if compression.is_gzip(head, decoding.suffix == ".gz"):
        stream = compression.gunzip(stream)
        head = yield from stream.peek(SNIFF)
        layers.append("gzip")
    if decoding.format is None:
        compression.refuse_others(head, decoding.suffix)
    name = decoding.format or _by_signature(head, is_text=False)
    encoding = text.find_encoding(head)
    if FORMATS[name].text if name else encoding or decoding.strings:
        stream = text.as_utf8(stream, encoding or "utf-8")
        if decoding.strings and name in (None, "csv"):
            name = "strings"
        name = name or _by_signature((yield from stream.peek(text.HEAD)), is_text=True) or "csv"
        if encoding not in (None, "utf-8"):
            layers.append("UTF-16")
    decoder = pkgutil.resolve_name(f"{__package__}.{FORMATS[name or 'raw'].decoder}")
    values = yield from decoder(stream, decoding)
    return replace(values, remark=f"{values.remark} (saved as {' and '.join(layers)})") if layers else values


def _by_signature(head: bytes, is_text: bool) -> str | None:
    for name, entry in FORMATS.items():
        if entry.signature and entry.text == is_text and re.search(entry.signature, head):
            return name
    return None
