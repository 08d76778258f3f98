"""Picks the population that a command line names."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rngsdp.errors import RngsdpError, spelled
from rngsdp.papers.populations.arrays import ImageArray, read_array
from rngsdp.papers.populations.base import Population
from rngsdp.papers.populations.bits import BitImages
from rngsdp.papers.populations.imagefiles import SUFFIXES
from rngsdp.papers.populations.photographs import Photographs
from rngsdp.papers.populations.walsh import WalshMixtures
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

OTHER_PICTURES = (".avif", ".bmp", ".dng", ".gif", ".heic", ".pgm", ".ppm", ".webp")
"""Refused as photographs, and so never mistaken for streams of bits."""


@contextmanager
def open_population(
    inputs: Sequence[str], source: dict[str, Any], *, walsh: bool, size: int, keep_uniform: bool = False
) -> Iterator[Population]:
    """`source` holds fields of a SourceSpec; a seed counts only for a generator. `size` is the side of a patch."""
    given = {name: value for name, value in source.items() if value is not None}
    generated = "gen" in given or "cmd" in given
    if bool(inputs) + generated + walsh > 1:
        raise RngsdpError(f"name one population: files, {spelled('gen')}, {spelled('cmd')} or {spelled('walsh')}")
    if "gen" not in given and "{seed}" not in given.get("cmd", ""):
        given.pop("seed", None)
    if generated or (len(inputs) == 1 and not holds_images(inputs[0])):
        with open_source(SourceSpec(inputs[0] if inputs else None, **given)) as stream:
            yield BitImages(stream)
        return
    if given:
        raise RngsdpError(f"{spelled(next(iter(given)))} is for streams of bits, not for images")
    yield WalshMixtures(size) if walsh else open_images(inputs, size, keep_uniform=keep_uniform)


def open_images(
    inputs: Sequence[str], size: int, *, keep_uniform: bool = False, continuous: bool = False
) -> Population:
    """One .npy array, or photographs. `continuous` asks for values that have entropies."""
    if len(inputs) == 1 and Path(inputs[0]).suffix.lower() == ".npy":
        return ImageArray(read_array(inputs[0]), inputs[0], dequantise=continuous)
    return Photographs(inputs, size, keep_uniform=keep_uniform, log_intensity=continuous)


def holds_images(name: str) -> bool:
    path = Path(name)
    if path.suffix.lower() == ".npy":
        return read_array(path).ndim > 1
    return path.is_dir() or path.suffix.lower() in SUFFIXES + OTHER_PICTURES
