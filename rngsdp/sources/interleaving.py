"""Several streams as one: the first value of each, then the second of each, and so on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.reads import from_chunks
from rngsdp.expectations.values import (
    alike,
)
from rngsdp.expectations.words import Meaning, Words
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats import raw

RAW_WORD = 32
"""The bits that one output of a raw stream is taken to have, if no word size is given."""


def join_words(streams: Sequence[Words], which: str) -> Words:
    """One stream as it is, or several interleaved word by word. The phrase `which` is added to the reading."""
    first = streams[0]
    reading = f"{first.reading}; {which}" if which else first.reading
    if len(streams) == 1:
        return replace(first, reading=reading)
    if other := next((words for words in streams if (words.word, words.bits) != (first.word, first.bits)), None):
        raise RngsdpError(
            f"one seed gives {first.reading} and another {other.reading}: give {spelled('bits')} or {spelled('range')}"
        )
    word = first.word or RAW_WORD
    merged = interleave([raw.items(ByteStream(words.readinto), f"<u{word // 8}") for words in streams])
    meaning = Meaning(
        derived=first.meaning.derived,
        unevenness=max(words.meaning.unevenness for words in streams),
        doubt=next(filter(None, (words.meaning.doubt for words in streams)), None),
    )
    return Words(from_chunks(merged), f"{reading}, {word} bits at a time", word, first.bits, meaning=meaning)


def interleave(streams: Sequence[Iterator[np.ndarray | None]], row: int = 1) -> Iterator[np.ndarray | None]:
    """Arrays that take `row` values from each stream in turn, until the shortest ends."""
    waiting = [np.empty(0)] * len(streams)
    while True:
        for i, stream in enumerate(streams):
            while waiting[i].size < row:
                try:
                    array = next(stream)
                except StopIteration:
                    return
                if array is None:
                    yield None
                else:
                    waiting[i] = np.concatenate(alike([waiting[i], array])) if waiting[i].size else array
        count = min(array.size for array in waiting) // row * row
        yield np.stack(alike([array[:count].reshape(-1, row) for array in waiting]), axis=1).ravel()
        waiting = [array[count:] for array in waiting]
