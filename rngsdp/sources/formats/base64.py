"""One long run of base64, on one line or wrapped."""

import binascii
from collections.abc import Iterator

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.reads import Waiting, from_chunks
from rngsdp.expectations.values import Values
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats import raw
from rngsdp.sources.formats.options import Decoding

URL_SAFE = bytes.maketrans(b"-_", b"+/")


def decode(stream: ByteStream, decoding: Decoding) -> Waiting[Values]:
    """The bytes that were encoded, decoded as raw."""
    return (yield from raw.decode(ByteStream(from_chunks(_bytes(stream))), decoding, "base64 of"))


def _bytes(stream: ByteStream) -> Iterator[bytes | None]:
    rest = b""
    for chunk in stream.chunks():
        if chunk is None:
            yield None
            continue
        data = rest + chunk.translate(URL_SAFE, b" \t\n")
        whole = max(len(data) - 1, 0) // 4 * 4  # the last group waits, since only it may be padded
        rest = data[whole:]
        yield _decoded(data[:whole].replace(b"=", b"!"))
    rest = rest.rstrip(b"=")
    yield _decoded(rest + b"=" * (-len(rest) % 4)) if len(rest) > 1 else b""


def _decoded(data: bytes) -> bytes:
    try:
        return binascii.a2b_base64(data, strict_mode=True)
    except binascii.Error:
        advice = f"if each line is encoded apart, give {spelled('expect', 'tokens')}"
        raise RngsdpError(f"the base64 has a foreign character, or padding before its end: {advice}") from None
