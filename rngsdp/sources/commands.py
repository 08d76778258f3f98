"""Opens a command: one run, several to be interleaved, or the first output of each of many."""

import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from rngsdp.errors import ProducerError, RngsdpError, spelled
from rngsdp.expectations.reads import Waiting, from_chunks
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.feeds import Feed, Opened
from rngsdp.sources.formats import FORMATS, text
from rngsdp.sources.formats.decoding import SNIFF
from rngsdp.sources.formats.options import Decoding
from rngsdp.sources.interleaving import RAW_WORD
from rngsdp.sources.process import Program
from rngsdp.sources.seeding import Seeding, describe_seeds

FIRST_SEEDS = 2048


def open_command(command: str, seeding: Seeding, decoding: Decoding) -> Opened:
    """The programs start when the first feed is asked for, and `close` stops them."""
    seeds, first_only, stack = seeding.seeds(FIRST_SEEDS), seeding.mode == "first", ExitStack()
    feeds = (_firsts if first_only else _runs)(command, seeds, decoding, stack)
    seed = seeding.first_seed if "{seed}" in command else None
    streams = describe_seeds(seeds, first_only) if first_only or len(seeds) > 1 else ""
    return Opened(command, feeds, finite=first_only, seed=seed, streams=streams, close=stack.close)


def _runs(command: str, seeds: range, decoding: Decoding, stack: ExitStack) -> Iterator[Feed | None]:
    """A feed for each seed. All the programs start before any is read."""
    programs = []
    for seed in seeds:
        programs.append(Program(command, seed))
        stack.callback(programs[-1].close)
    for program in programs:
        yield Feed(program.stream, decoding)


def _firsts(command: str, seeds: range, decoding: Decoding, stack: ExitStack) -> Iterator[Feed | None]:
    """One feed: the first line of each run if it prints text, else the first word."""

    def head_of(seed: int, size: int) -> Waiting[bytes]:
        program = Program(command, seed)
        try:
            head = yield from program.stream.peek(size)
            program.stream.raise_pending()
        finally:
            program.stop()
        if not head:
            raise ProducerError(f"the command printed nothing for seed {seed}")
        return head

    def outputs(size: int | None) -> Generator[bytes | None, None, None]:
        for seed in seeds:
            head = yield from head_of(seed, size or SNIFF)
            if size and len(head) < size:
                raise RngsdpError(
                    f"the command printed {len(head)} bytes for seed {seed}, less than a word: give {spelled('word')}"
                )
            yield head if size else head.lstrip().partition(b"\n")[0] + b"\n"

    probe = head_of(seeds[0], SNIFF)
    stack.callback(probe.close)
    head = yield from probe
    # A few raw bytes may be printable by chance, but hardly spell a number.
    looks_printed = text.find_encoding(head) and (len(head) > 16 or re.fullmatch(rb"[-\dxa-fA-F.]+\s*", head))
    if FORMATS[decoding.format].text if decoding.format else looks_printed:
        size = None
    elif decoding.format in ("float32", "float64"):
        size = np.dtype(decoding.format).itemsize
    else:
        word = decoding.word or RAW_WORD
        decoding, size = replace(decoding, format="raw", word=word), word // 8
    firsts = outputs(size)
    stack.callback(firsts.close)
    yield Feed(ByteStream(from_chunks(firsts)), decoding)
