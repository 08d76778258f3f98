"""Reading the versioned JSON files that rngsdp writes."""

import json
from pathlib import Path
from typing import Any, TypeVar

from rngsdp.checking import convert
from rngsdp.errors import RngsdpError

T = TypeVar("T")


def read_versioned(path: str | Path, what: str, key: str, newest: int) -> dict[str, Any]:
    """The JSON object in `path`, whose `key` holds a version of at most `newest`."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(64)  # A capture given by mistake may be huge.
            data = json.loads(start + file.read()) if b"{" in start else None
    except OSError as error:
        raise RngsdpError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise RngsdpError(f"{path} is damaged or is not a {what}: {error}") from error
    if not isinstance(data, dict) or type(data.get(key)) is not int:
        raise RngsdpError(f"{path} is not a {what}")
    if data[key] > newest:
        raise RngsdpError(f"{path} is a {what} of version {data[key]}, newer than this rngsdp reads ({newest})")
    return data


def rebuild(kind: type[T], data: Any, path: str | Path) -> T:
    """A dataclass from JSON data, with the type of every field checked."""
    try:
        return convert(data, kind)
    except ValueError as error:
        raise RngsdpError(f"{path} is damaged: {error}") from error
