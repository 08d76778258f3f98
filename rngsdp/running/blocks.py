"""Cuts a stream into blocks whose boundaries depend on nothing but position."""

import hashlib
from collections.abc import Iterator

import numpy as np

from rngsdp.detectors.block import HISTORY, Block
from rngsdp.running.packing import Words

FIRST = 256
SMALLEST = 128
LARGEST = 8 << 20


def block_size(start: int) -> int:
    """Four blocks to a doubling, so that little fresh data waits for a witness."""
    return min(max(1 << start.bit_length() >> 3, SMALLEST), LARGEST) if start else FIRST


def read_blocks(words: Words) -> Iterator[Block]:
    """Two buffers take turns, so a block stays intact while the next one is read."""
    buffers = [np.empty(HISTORY + LARGEST, np.uint8) for _ in range(2)]
    past = buffers[1][:0]
    start, key = 0, b""
    while not words.intake.ending:
        buffer, kept = buffers[0], len(past)
        buffer[:kept] = past
        got = words.fill(buffer[kept : kept + block_size(start)])
        if not got:
            return
        data = buffer[: kept + got]
        key = key or hashlib.sha256(data.data).digest()
        yield Block(data, start, start + got, words.layout, key)
        start += got
        past = data[-HISTORY:]
        buffers.reverse()
