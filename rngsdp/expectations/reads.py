"""How data passes from step to step without blocking: None always means that the input was silent for a moment."""

from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

T = TypeVar("T")
Waiting = Generator[None, None, T]
"""A step that yields None whenever its input is silent, and returns its result. Run it with `yield from`."""
ReadInto = Callable[[memoryview], int | None]
"""Writes the next bytes to the start of a buffer and returns how many: 0 at the end, None after a silence."""


def from_chunks(chunks: Iterable[Any]) -> ReadInto:
    """Read from bytes or contiguous arrays, with None among them for silence."""
    iterator = iter(chunks)
    rest = memoryview(b"")

    def readinto(buffer: memoryview) -> int | None:
        nonlocal rest
        while not rest:
            try:
                chunk = next(iterator)
            except StopIteration:
                return 0
            if chunk is None:
                return None
            if len(chunk):
                rest = memoryview(chunk).cast("B")
        count = min(len(buffer), len(rest))
        buffer[:count], rest = rest[:count], rest[count:]
        return count

    return readinto
