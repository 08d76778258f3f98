"""Opens built-in generators and Python objects."""

import importlib
import operator
import runpy
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.reads import from_chunks
from rngsdp.expectations.refusal import refuse
from rngsdp.sources.arranging import arrange, merge
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.catalogue import find_generator
from rngsdp.sources.feeds import Feed, Opened
from rngsdp.sources.formats.arrays import NumberArrays, column_index
from rngsdp.sources.formats.options import Decoding
from rngsdp.sources.objects import (
    GENERATOR_TYPES,
    Producer,
    died,
    drawn,
    is_generator,
    parameters_of,
    producer_of,
)
from rngsdp.sources.seeding import Seeding

ARRAY_VALUES = 1 << 15
"""How many values are drawn at a time."""


def open_built_in(name: str, seeding: Seeding, decoding: Decoding) -> Opened:
    generator = find_generator(name)
    if generator.seeds is None:
        seeding.refuse(f"{name} cannot be seeded")

    def wrap(made: Any) -> Producer:
        return producer_of(made) if isinstance(made, GENERATOR_TYPES) else drawn(made, generator.word, generator.bits)

    producer, streams = arrange(generator.start, wrap, seeding, decoding.word)
    seed = None if generator.seeds is None else seeding.first_seed
    return Opened(name, [_feed(producer, decoding)], producer.finite, seed, streams)


def open_object(thing: Any, name: str, seeding: Seeding, decoding: Decoding, bits: int | None) -> Opened:
    """`bits` is how many to ask of a function like `getrandbits`. An exception in `thing` becomes an RngsdpError."""
    try:
        return _open_object(thing, name, seeding, decoding, bits)
    except RngsdpError:
        raise
    except (Exception, SystemExit) as error:
        raise RngsdpError(str(died(error))) from error


def load(reference: str) -> Any:
    """The object named by `module:name`, also from the current folder, or by `path/to/file.py:name`."""
    module, _, name = reference.rpartition(":")
    folder = str(Path(module).resolve().parent if module.endswith(".py") else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        found = SimpleNamespace(**runpy.run_path(module)) if module.endswith(".py") else importlib.import_module(module)
        return operator.attrgetter(name)(found)
    except (Exception, SystemExit) as error:
        cause = " ".join(str(error).replace("'types.SimpleNamespace' object", module).split())
        raise RngsdpError(f"cannot load {reference}: {type(error).__name__}: {cause}") from error


def _open_object(thing: Any, name: str, seeding: Seeding, decoding: Decoding, bits: int | None) -> Opened:
    parameters = parameters_of(thing) if callable(thing) else {}
    seed: int | None = seeding.first_seed

    def wrap(made: Any) -> Producer:
        if isinstance(made, GENERATOR_TYPES) and (decoding.decimal or decoding.rows or decoding.strings):
            raise RngsdpError(
                f"{spelled('expect')} does not apply to a generator's raw words: give a method, such as rng.normal"
            )
        is_output = seeding.mode == "first" and isinstance(made, int | float | np.number)
        is_output |= seeding.mode == "first" and decoding.rows and isinstance(made, list | tuple | np.ndarray)
        return replace(producer_of([made] if is_output else made, bits, decoding.strings), keeps_rows=decoding.rows)

    if parameters and "seed" in parameters and parameters["seed"].kind != parameters["seed"].POSITIONAL_ONLY:
        producer, streams = arrange(lambda seed: thing(seed=seed), wrap, seeding, decoding.word)
    elif (isinstance(thing, type) and parameters != {}) or "seed" in (parameters or {}):
        producer, streams = arrange(thing, wrap, seeding, decoding.word)
    else:
        seed, unseeded = None, f"{name} takes no seed; give a class, or a function with a `seed` parameter"
        refuse(unseeded, seed=seeding.seed)
        if seeding.mode in (None, "seeds", "first"):
            seeding.refuse(unseeded)
        if decoding.column not in (None, "all") and hasattr(thing, "__array__"):
            thing, decoding = _column(thing, decoding.column), replace(decoding, column=None)
        if isinstance(thing, list | tuple) and thing and is_generator(thing[0]):
            producer = merge([wrap(each) for each in thing], decoding.word)
            streams = f"{len(thing)} generators interleaved"
        else:
            producer, streams = arrange(
                lambda _: thing() if isinstance(thing, type) else thing, wrap, seeding, decoding.word
            )
    return Opened(name, [_feed(producer, decoding)], producer.finite, seed, streams)


def _column(table: Any, column: str | int | None) -> Any:
    if column in getattr(table, "columns", ()):  # a data frame
        return table[column]
    values = np.asarray(table)
    return values[:, column_index(values.shape, column)]


def _feed(producer: Producer, decoding: Decoding) -> Feed:
    arrays = _guarded(producer)
    if producer.is_bytes:
        return Feed(ByteStream(from_chunks(arrays), size=producer.count), decoding)
    return Feed(NumberArrays(arrays, producer.dtype, producer.bits, producer.count, producer.row), decoding)


def _guarded(producer: Producer) -> Iterator[np.ndarray]:
    """The producer's arrays. An exception in the user's code becomes a ProducerError."""
    try:
        for array in producer.arrays(ARRAY_VALUES):
            if array.dtype.kind not in "buif":
                raise RngsdpError(f"the generator must give integers, floats or bytes, not an array of {array.dtype}")
            yield array
    except RngsdpError:
        raise
    except (Exception, SystemExit) as error:
        raise died(error) from error
