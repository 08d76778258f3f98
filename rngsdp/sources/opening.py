"""From what the user asked for to a Source."""

import importlib
import io
import operator
import os
import runpy
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from rngsdp.errors import RngsdpError
from rngsdp.result import SourceInfo
from rngsdp.sources.base import Source
from rngsdp.sources.bytestream import CHUNK, ByteStream, from_chunks, from_file, open_path
from rngsdp.sources.catalogue import find_generator
from rngsdp.sources.commands import read_command
from rngsdp.sources.formats.arrays import column_index
from rngsdp.sources.formats.guess import read_bytes
from rngsdp.sources.objects import (
    GENERATOR_TYPES,
    Producer,
    died,
    drawn,
    is_generator,
    name_of,
    parameters_of,
    producer_of,
)
from rngsdp.sources.seeding import arrange, merge, read_producer
from rngsdp.sources.spec import SourceSpec
from rngsdp.sources.words import WordSource


def open_source(spec: SourceSpec) -> Source:
    if spec.cmd is not None:
        seed, stack = spec.first_seed if "{seed}" in spec.cmd else None, ExitStack()
        info = _info(spec.cmd, spec, seed, finite=spec.stream_mode == "first")
        return WordSource(info, read_command(spec.cmd, spec, stack), stack.close)
    if spec.path is not None:
        file = open_path(spec.path)
        stream = from_file(file)
        name = "standard input" if spec.path == "-" else spec.path
        return WordSource(_info(name, spec, finite=stream.finite), read_bytes(stream, spec), file.close)
    if spec.gen is not None and ":" not in spec.gen:
        return _open_builtin(spec.gen, spec)
    thing = spec.target if spec.gen is None else _load(spec.gen)
    if hasattr(thing, "read") and not isinstance(thing, type):
        return _open_file_object(thing, spec)
    try:
        return _open_object(thing, spec)
    except RngsdpError:
        raise
    except (Exception, SystemExit) as error:  # from the user's code
        raise RngsdpError(str(died(error))) from error


def _info(name: str, spec: SourceSpec, seed: int | None = None, finite: bool = False) -> SourceInfo:
    return SourceInfo(name, "nothing arrived", seed=seed, finite=finite, arguments=spec.arguments(seed))


def _open_builtin(name: str, spec: SourceSpec) -> Source:
    entry = find_generator(name)
    if entry.seeds is None:
        spec.refuse("seed", "streams", "stream_mode", because=f"{name} cannot be seeded")

    def wrap(made: Any) -> Producer:
        return producer_of(made) if isinstance(made, GENERATOR_TYPES) else drawn(made, entry.word, entry.bits)

    producer, streams = arrange(entry.start, wrap, spec)
    info = _info(name, spec, None if entry.seeds is None else spec.first_seed, producer.finite)
    return WordSource(info, read_producer(producer, streams, spec))


def _open_object(thing: Any, spec: SourceSpec) -> Source:
    name, seed = spec.gen or name_of(thing), None
    parameters = parameters_of(thing) if callable(thing) else {}

    def wrap(made: Any) -> Producer:
        is_output = spec.stream_mode == "first" and isinstance(made, int | float | np.number)
        return producer_of([made] if is_output else made, spec.bits)

    if parameters and "seed" in parameters and parameters["seed"].kind != parameters["seed"].POSITIONAL_ONLY:
        seed, (producer, streams) = spec.first_seed, arrange(lambda seed: thing(seed=seed), wrap, spec)
    elif (isinstance(thing, type) and parameters != {}) or "seed" in (parameters or {}):
        seed, (producer, streams) = spec.first_seed, arrange(thing, wrap, spec)
    else:
        unseeded = f"{name} takes no seed; give a class, or a function with a `seed` parameter"
        spec.refuse("seed", because=unseeded)
        if spec.stream_mode in (None, "seeds", "first"):
            spec.refuse("streams", "stream_mode", because=unseeded)
        if spec.column is not None and hasattr(thing, "__array__"):
            thing, spec = _column(thing, spec), replace(spec, column=None)
        if isinstance(thing, list | tuple) and thing and is_generator(thing[0]):
            producer, streams = merge([wrap(each) for each in thing], spec), f"{len(thing)} generators interleaved"
        else:
            producer, streams = arrange(lambda _: thing() if isinstance(thing, type) else thing, wrap, spec)
    return WordSource(_info(name, spec, seed, producer.finite), read_producer(producer, streams, spec))


def _column(table: Any, spec: SourceSpec) -> Any:
    if spec.column in getattr(table, "columns", ()):  # a data frame
        return table[spec.column]
    values = np.asarray(table)
    return values[:, column_index(values.shape, spec)]


def _open_file_object(file: Any, spec: SourceSpec) -> Source:
    """It is read from where it stands, and left open."""
    spec.refuse("seed", "streams", "stream_mode", because="a file cannot be seeded")
    file = getattr(file, "buffer", file)
    finite = isinstance(file, io.BytesIO | io.StringIO)
    with suppress(AttributeError, OSError, ValueError):
        finite = stat.S_ISREG(os.fstat(file.fileno()).st_mode)

    read = file.read1 if isinstance(file, io.BufferedReader) else file.read  # whatever a slow pipe has

    def chunks() -> Iterator[bytes | None]:
        try:
            while (data := read(CHUNK)) is None or data:
                yield data.encode() if isinstance(data, str) else data
        except (OSError, EOFError, ValueError) as error:
            raise RngsdpError(f"cannot read the file object: {error}") from error

    name = file.name if isinstance(getattr(file, "name", None), str) else name_of(file)
    return WordSource(_info(name, spec, finite=finite), read_bytes(ByteStream(from_chunks(chunks())), spec))


def _load(reference: str) -> Any:
    """`module:name`, also from the current folder, or `path/to/file.py:name`."""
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
