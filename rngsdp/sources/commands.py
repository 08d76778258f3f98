"""The output of `--cmd`: one run, several interleaved, or the first output of each of many."""

import re
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from rngsdp.errors import ProducerError, RngsdpError
from rngsdp.sources.bytestream import ByteStream, Waiting, from_chunks
from rngsdp.sources.formats import FORMATS, raw, text
from rngsdp.sources.formats.guess import SNIFF, read_bytes
from rngsdp.sources.interleaving import RAW_WORD, interleave, seeds_of
from rngsdp.sources.process import Program
from rngsdp.sources.spec import SourceSpec
from rngsdp.sources.words import Words

FIRST_SEEDS = 2048


def read_command(command: str, spec: SourceSpec, stack: ExitStack) -> Waiting[Words]:
    seeds = seeds_of(spec, FIRST_SEEDS)
    if spec.stream_mode == "first":
        return (yield from _read_firsts(command, seeds, spec, stack))
    programs = []
    for seed in seeds:
        programs.append(Program(command, seed))
        stack.callback(programs[-1].close)
    streams = []
    for program in programs:
        streams.append((yield from read_bytes(program.stream, spec)))
    first = streams[0]
    if len(streams) == 1:
        return first
    if other := next((words for words in streams if (words.word, words.bits) != (first.word, first.bits)), None):
        raise RngsdpError(f"one seed gives {first.reading} and another {other.reading}: give --bits or --range")
    word = first.word or RAW_WORD
    merged = interleave([raw.items(ByteStream(words.readinto), f"<u{word // 8}") for words in streams])
    reading = f"{first.reading}; seeds {seeds[0]} to {seeds[-1]} interleaved, {word} bits at a time"
    return Words(from_chunks(merged), reading, word, first.bits)


def _read_firsts(command: str, seeds: range, spec: SourceSpec, stack: ExitStack) -> Waiting[Words]:
    """The first line of each run if it prints text, else the first word."""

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
                    f"the command printed {len(head)} bytes for seed {seed}, less than a word: give --word"
                )
            yield head if size else head.lstrip().partition(b"\n")[0] + b"\n"

    probe = head_of(seeds[0], SNIFF)
    stack.callback(probe.close)
    head = yield from probe
    # A few raw bytes may be printable by chance, but hardly spell a number.
    looks_printed = text.find_encoding(head) and (len(head) > 16 or re.fullmatch(rb"[-\dxa-fA-F.]+\s*", head))
    if FORMATS[spec.format].text if spec.format else looks_printed:
        size = None
    elif spec.format in ("float32", "float64"):
        size = np.dtype(spec.format).itemsize
    else:
        word = raw.word_of(spec) or RAW_WORD
        spec, size = replace(spec, format="raw", word=word), word // 8
    firsts = outputs(size)
    stack.callback(firsts.close)
    words = yield from read_bytes(ByteStream(from_chunks(firsts)), spec)
    return replace(words, reading=f"{words.reading}; the first output of seeds {seeds[0]} to {seeds[-1]}")
