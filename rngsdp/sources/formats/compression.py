"""Compressed bytes look random whatever they hold, so they are unpacked or refused, never audited."""

import re
import zlib
from collections.abc import Iterator

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.reads import from_chunks
from rngsdp.sources.bytestream import CHUNK, ByteStream

GZIP = 16 + zlib.MAX_WBITS
# Each signature fixes at least 32 bits, so random bytes all but never match.
OTHERS = {
    "zip archive (or .xlsx, .npz)": rb"PK\x03\x04.\x00",
    "bzip2 file": rb"BZh[1-9]1AY&SY",
    "xz file": rb"\xfd7zXZ\x00",
    "zstd file": rb"\x28\xb5\x2f\xfd",
    "7z archive": rb"7z\xbc\xaf\x27\x1c",
    "tar archive": rb".{257}ustar",
    "lzma file": rb"[\0-\xe0]\0[\0\x10\x20\x40\x80]..\xff{8}\0(?=.{2}[^\0\xff])|\x5d\0\0.[\0-\x40].{5}\0{4}(?=.?[^\0])",
    "lzip file": rb"LZIP\x01",
    "lz4 file": rb"\x04\x22\x4d\x18",
    "rar archive": rb"Rar!\x1a\x07",
    "Parquet file": rb"PAR1\x15",
    "HDF5 file": rb"\x89HDF\r\n",
    "old Office file (.xls)": rb"\xd0\xcf\x11\xe0\xa1\xb1",
    "PNG image": rb"\x89PNG\r\n",
}
BY_NAME = {".br": "brotli file", ".Z": "compress file", ".lzma": "lzma file"}
"""For those whose signature is too short to trust."""
ZLIB_PROOF = 256
"""Random bytes do not unpack this far without an error."""


def is_gzip(head: bytes, named_gzip: bool) -> bool:
    """Random bytes have gzip's signature once in 2^24, so the name must agree or the start must unpack."""
    if not head.startswith(b"\x1f\x8b\x08"):
        return False
    try:
        return named_gzip or bool(zlib.decompressobj(GZIP).decompress(head))
    except zlib.error:
        return False


def refuse_others(head: bytes, suffix: str) -> None:
    signed = (name for name, signature in OTHERS.items() if re.match(signature, head, re.DOTALL))
    if name := next(signed, None) or BY_NAME.get(suffix) or "zlib stream" * _is_zlib(head):
        advice = f"unpack it first, or give {spelled('format', 'raw')} to audit it as it is"
        raise RngsdpError(f"the input is a {name}: {advice}")


def _is_zlib(head: bytes) -> bool:
    try:
        return head.startswith(b"x") and len(zlib.decompressobj().decompress(head, CHUNK)) >= ZLIB_PROOF
    except zlib.error:
        return False


def gunzip(stream: ByteStream) -> ByteStream:
    return ByteStream(from_chunks(_inflate(stream)), stream.finite)


def _inflate(stream: ByteStream) -> Iterator[bytes | None]:
    """As `gzip.open` would, but without blocking on a silent pipe."""
    member = zlib.decompressobj(GZIP)
    for data in stream.chunks():
        if data is None:
            yield None
        while data:
            if member.eof:
                if not (data := data.lstrip(b"\0")):
                    break
                member = zlib.decompressobj(GZIP)
            try:
                yield member.decompress(data, CHUNK)
            except zlib.error as error:
                raise RngsdpError(f"the gzip data is damaged ({error})") from None
            data = member.unused_data if member.eof else member.unconsumed_tail
    if not member.eof:
        raise RngsdpError("the gzip data is cut short")
