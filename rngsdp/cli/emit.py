"""`rngsdp emit`."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from typing import Annotated, Any

import typer

from rngsdp.cli.options import one_source, option, source_options, with_options
from rngsdp.cli.streams import announce_compiling, say
from rngsdp.errors import RngsdpError
from rngsdp.options import LimitOptions
from rngsdp.running.config import read_options
from rngsdp.sources.base import Source

CHUNK = 1 << 18


@with_options(source=source_options)
def emit(
    *,
    file: Annotated[str | None, typer.Argument(metavar="FILE", help="A capture to convert to raw words.")] = None,
    source: dict[str, Any],
    max_bytes: Annotated[str | None, option("SIZE", "Stop here. Default: when the reader closes the pipe.")] = None,
    pack: Annotated[bool, typer.Option("--pack", help="Join the counted bits, leaving out the unused ones.")] = False,
) -> None:
    """Write a source's little-endian words to standard output.

    \b
      rngsdp emit --gen xoshiro256_plus | RNG_test stdin64
      rngsdp emit --gen lcg --pack --max-bytes 1MB > lcg.bin
    """
    spec = one_source(source, file)
    limit = read_options({"max_bytes": max_bytes}, LimitOptions).get("max_bytes", sys.maxsize)
    if sys.stdout.isatty():
        raise RngsdpError("emit writes binary data: pipe it to a tester, or redirect it to a file")
    from rngsdp.sources.opening import open_source

    out = sys.stdout.buffer
    announce_compiling()
    # A tester ends an endless stream by closing the pipe.
    with redirect_stdout(sys.stderr), open_source(spec) as opened, suppress(BrokenPipeError):
        for chunk in _packed(opened) if pack else _unpacked(opened):
            limit -= out.write(chunk[:limit])
            if not limit:
                break
        out.flush()


def _chunks(source: Source) -> Iterator[memoryview]:
    """Full chunks, then the rest. Each is overwritten by the next."""
    buffer, filled = memoryview(bytearray(CHUNK)), 0
    while (count := source.readinto(buffer[filled:])) != 0:
        filled += count or 0
        if filled == CHUNK:
            yield buffer
            filled = 0
    yield buffer[:filled]


def _unpacked(source: Source) -> Iterator[memoryview]:
    for index, chunk in enumerate(_chunks(source)):
        word, bits = source.info.word, source.info.bits
        if index == 0 and word and bits and bits < word:
            say(f"only {bits} bits of each {word}-bit word count; --pack leaves out the others")
        yield chunk


def _packed(source: Source) -> Iterator[memoryview]:
    import numpy as np

    for chunk in _chunks(source):
        word = source.info.word or 8
        bits = np.unpackbits(np.frombuffer(chunk, np.uint8), bitorder="little")
        counted = bits[: len(bits) // word * word].reshape(-1, word)[:, : source.info.bits].ravel()
        yield np.packbits(counted[: len(counted) // 8 * 8], bitorder="little").data
