"""The errors that users are meant to see. Each message is one line that names the cause."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

ON_COMMAND_LINE = ContextVar("on_command_line", default=False)
"""Whether messages name options as flags, or as Python keywords."""
PROJECT_KEYS: ContextVar[Mapping[str, str] | None] = ContextVar("project_keys", default=None)
"""How messages name the options whose values came from pyproject.toml, by option name."""


class RngsdpError(Exception):
    """Bad usage or unreadable input: exit code 2."""


class ProducerError(RngsdpError):
    """The producer died or stalled. An audit that has found nothing by then is inconclusive."""


@contextmanager
def using(variable: ContextVar[T], value: T) -> Iterator[None]:
    """Set `variable` to `value` inside a `with` block."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def flag(name: str) -> str:
    """The command-line flag of a Python keyword."""
    return "--detector" if name == "detectors" else "--" + name.replace("_", "-")


def spelled(name: str, value: object = None) -> str:
    """An option, with its value if given, as the user would type it: `--byte-order big` or `byte_order='big'`."""
    if key := (PROJECT_KEYS.get() or {}).get(name):
        return key if value is None else f"{key} = {value!r}"
    if ON_COMMAND_LINE.get():
        return flag(name) if value is None else f"{flag(name)} {value}"
    return f"`{name}`" if value is None else f"{name}={value!r}"


def unknown_name(what: str, name: str, known: Iterable[str], otherwise: str | None = None) -> RngsdpError:
    """Suggests the nearest known name. If none is near it gives the advice `otherwise`, or lists them all."""
    import difflib

    names = list(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else otherwise or f"choose from {', '.join(names)}"
    return RngsdpError(f"unknown {what} {name!r}; {advice}")
