"""`rngsdp list`."""

from typing import Annotated

import typer

from rngsdp.detectors import DETECTORS
from rngsdp.errors import unknown_name
from rngsdp.expectations.declared import ROW_KINDS
from rngsdp.sources.catalogue import GENERATORS
from rngsdp.sources.formats import FORMATS
from rngsdp.sources.spec import STREAM_MODES

TABLES: dict[str, list[tuple[str, ...]]] = {
    "generators": [("--gen", "bits", ""), *((name, str(one.bits), one.summary) for name, one in GENERATORS.items())],
    "detectors": [("--detector", ""), *((name, one.summary) for name, one in DETECTORS.items())],
    "formats": [("--format", ""), *((name, one.summary) for name, one in FORMATS.items())],
    "expectations": [
        ("--expect", ""),
        *ROW_KINDS.items(),
        ("'norm(0, 1)'", "any distribution in scipy.stats, continuous or discrete"),
        ("'{1: 5, 2: 3}'", "a weight for each value"),
    ],
    "stream-modes": [("--stream-mode", ""), *STREAM_MODES.items()],
}


def list_tables(
    topic: Annotated[str | None, typer.Argument(metavar="TOPIC", help=f"One of {', '.join(TABLES)}.")] = None,
) -> None:
    """Describe the built-in generators, the detectors, the input formats, the expectations and the stream modes."""
    if topic is not None and topic not in TABLES:
        raise unknown_name("topic", topic, TABLES)
    print("\n\n".join(_section(name) for name in TABLES if topic in (None, name)), flush=True)


def _section(name: str) -> str:
    rows = TABLES[name]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(["", *map(str.ljust, row, widths)]).rstrip() for row in rows)
    return "\n".join([f"{name.replace('-', ' ').capitalize()}:", *lines])
