"""The output of a generator in this process: one stream, several interleaved, or the first outputs of many seeds."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import ByteStream, Waiting, from_chunks
from rngsdp.sources.formats import raw
from rngsdp.sources.formats.arrays import declared_words, read_arrays
from rngsdp.sources.formats.guess import read_bytes
from rngsdp.sources.interleaving import RAW_WORD, interleave, seeds_of
from rngsdp.sources.numbers.batches import batched
from rngsdp.sources.numbers.floats import read_numbers
from rngsdp.sources.objects import Producer, died
from rngsdp.sources.spec import SourceSpec
from rngsdp.sources.words import Words

BATCH = 1 << 15
FIRST_SEEDS = 1 << 14


def arrange(make: Callable[[int], Any], wrap: Callable[[Any], Producer], spec: SourceSpec) -> tuple[Producer, str]:
    """The streams that `spec` asks for as one producer, and a phrase that says which they are."""
    seeds = seeds_of(spec, FIRST_SEEDS)
    count, mode = seeds.stop - seeds.start, spec.stream_mode or "seeds"
    if mode == "first":
        return _firsts(
            lambda seed: _in_words(wrap(make(seed)), spec), seeds
        ), f"the first output of seeds {_ends(seeds)}"
    if count == 1:
        return wrap(make(seeds[0])), ""
    if mode == "seeds":
        return merge([wrap(make(seed)) for seed in seeds], spec), f"seeds {_ends(seeds)} interleaved"
    streams = _derive(make(seeds[0]), mode, count)
    kinds = {"spawn": "spawned streams", "jump": "jumped streams", "advance": "streams 2^64 steps apart"}
    return merge([wrap(stream) for stream in streams], spec), f"{count} {kinds[mode]} interleaved"


def merge(producers: list[Producer], spec: SourceSpec) -> Producer:
    producers = [_in_words(producer, spec) for producer in producers]
    if len({(str(producer.dtype), producer.bits) for producer in producers}) > 1:
        raise RngsdpError("generators that give different kinds of value cannot be interleaved")

    def arrays(count: int) -> Any:
        return interleave([producer.arrays(max(256, count // len(producers))) for producer in producers])

    return replace(producers[0], arrays=arrays, count=None)


def read_producer(producer: Producer, streams: str, spec: SourceSpec) -> Waiting[Words]:
    arrays = _guarded(producer)
    if producer.is_bytes:
        words = yield from read_bytes(ByteStream(from_chunks(arrays), size=producer.count), spec)
    else:
        spec.refuse("format", "byte_order", "column", because="the source gives numbers, not a file")
        if producer.dtype is None:
            words = yield from read_numbers(batched(arrays), "Python", spec)
        elif producer.bits:
            words = declared_words(arrays, producer.dtype.itemsize * 8, producer.bits, "", spec)
        else:
            words = yield from read_arrays(arrays, producer.dtype, "", spec, producer.count)
    return replace(words, reading=f"{words.reading}; {streams}".strip("; "))


def _guarded(producer: Producer) -> Iterator[np.ndarray]:
    try:
        yield from producer.arrays(BATCH)
    except RngsdpError:
        raise
    except (Exception, SystemExit) as error:
        raise died(error) from error


def _derive(parent: Any, mode: str, count: int) -> list[Any]:
    generator = getattr(parent, "bit_generator", parent)
    method = {"spawn": "spawn", "jump": "jumped", "advance": "advance"}[mode]
    if not hasattr(generator, method):
        raise RngsdpError(f"--stream-mode {mode} needs a numpy bit generator that has `{method}`, such as pcg64")
    if mode == "spawn":
        return list(generator.spawn(count))
    if mode == "jump":
        return list(accumulate(range(count - 1), lambda last, _: last.jumped(), initial=generator))
    return [copy.deepcopy(generator).advance(i << 64) for i in range(count)]


def _firsts(start: Callable[[int], Producer], seeds: range) -> Producer:
    first = start(seeds[0])

    def arrays(_count: int) -> Iterator[np.ndarray]:
        for producer in chain([first], map(start, seeds[1:])):
            values = next((array for array in producer.arrays(1) if array.size), None)
            if values is None:
                raise RngsdpError("the generator gave nothing for one of the seeds")
            yield values[:1]

    return replace(first, arrays=arrays, finite=True, count=seeds.stop - seeds.start)


def _in_words(producer: Producer, spec: SourceSpec) -> Producer:
    """A stream of bytes has no outputs to count until it is given a word size."""
    if not producer.is_bytes:
        return producer
    if producer.is_text:
        raise RngsdpError("to compare streams, the generator must give numbers or bytes, not strings")
    dtype = np.dtype(f"<u{(raw.word_of(spec) or RAW_WORD) // 8}")

    def arrays(count: int) -> Any:
        return raw.items(ByteStream(from_chunks(producer.arrays(count * dtype.itemsize))), dtype)

    return Producer(arrays, dtype, finite=producer.finite)


def _ends(seeds: range) -> str:
    return f"{seeds[0]} to {seeds[-1]}"
