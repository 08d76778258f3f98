"""The one interface between an audit and whatever it reads."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class SourceInfo:
    """What a source is and how it is read. Reports show all of it."""

    name: str
    reading: str
    """How the input becomes words, such as "decimal integers from 1 to 6, dithered to 8-bit words"."""
    word: int | None = None
    """Bits in a word (8, 16, 32 or 64), or None for raw bytes of unknown width."""
    bits: int | None = None
    """How many low bits of each word count, or None for all."""
    seed: int | None = None
    finite: bool = False
    """A file or an array, which is read whole unless the user sets a limit."""
    size: int | None = None
    """Bytes of words that it will deliver, where that is known."""
    arguments: tuple[str, ...] = ()
    """Command-line arguments that open the same stream again; empty if there are none."""


class Source(ABC):
    """A stream of little-endian words whose counted bits are uniform and independent if the generator is sound."""

    info: SourceInfo

    @abstractmethod
    def readinto(self, buffer: memoryview) -> int | None:
        """Write the next bytes to the start of `buffer` and return how many, as `io.RawIOBase` does.

        0 ends the stream. None means that nothing came for a moment, so that the caller can watch the clock.
        The bytes never depend on how reads are sized. Raises ProducerError once a producer that died or stalled
        has no more to give, and RngsdpError on input that cannot be understood.
        """

    def close(self) -> None:  # noqa: B027
        """Release whatever was opened. Raises ProducerError if the producer turns out to have crashed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
