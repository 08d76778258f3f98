"""Chooses the reader for a stream of bytes, from a fixed number of its first bytes."""

import pkgutil
import re
from dataclasses import replace

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import ByteStream, Waiting
from rngsdp.sources.formats import FORMATS, compression, text
from rngsdp.sources.spec import SourceSpec
from rngsdp.sources.words import Words

SNIFF = 1024


def read_bytes(stream: ByteStream, spec: SourceSpec) -> Waiting[Words]:
    try:
        return (yield from _read(stream, spec))
    except RngsdpError:
        stream.raise_pending()  # the last words of a producer that died need not make sense
        raise


def _read(stream: ByteStream, spec: SourceSpec) -> Waiting[Words]:
    head = yield from stream.peek(SNIFF)
    if not head:
        return Words(stream.readinto, "nothing arrived", size=0)
    layers = []
    if compression.is_gzip(head, spec.path):
        stream = compression.gunzip(stream)
        head = yield from stream.peek(SNIFF)
        layers.append("gzip")
    if spec.format is None:
        compression.refuse_others(head)
    name = spec.format or _by_signature(head, is_text=False)
    encoding = text.find_encoding(head)
    if FORMATS[name].text if name else encoding:
        stream = text.decode(stream, encoding or "utf-8")
        name = name or _by_signature((yield from stream.peek(text.HEAD)), is_text=True) or "csv"
        if encoding not in (None, "utf-8"):
            layers.append("UTF-16")
    words = yield from pkgutil.resolve_name(f"{__package__}.{FORMATS[name or 'raw'].reader}")(stream, spec)
    return replace(words, reading=f"{words.reading} (saved as {' and '.join(layers)})") if layers else words


def _by_signature(head: bytes, is_text: bool) -> str | None:
    for name, entry in FORMATS.items():
        if entry.signature and entry.text == is_text and re.search(entry.signature, head):
            return name
    return None
