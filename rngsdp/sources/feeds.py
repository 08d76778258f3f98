"""What opening a source returns: its bytes or arrays, not yet decoded."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rngsdp.errors import RngsdpError
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats.arrays import NumberArrays
from rngsdp.sources.formats.options import Decoding


@dataclass(frozen=True)
class Feed:
    """One stream of data."""

    data: ByteStream | NumberArrays
    decoding: Decoding
    """As asked for, unless opening has already picked the column or cut the bytes into words."""

    @contextmanager
    def producer_errors_first(self) -> Iterator[None]:
        """If the data makes no sense and its producer has died, raise the producer's error instead."""
        try:
            yield
        except RngsdpError:
            if isinstance(self.data, ByteStream):
                self.data.raise_pending()
            raise


@dataclass(frozen=True)
class Opened:
    name: str
    feeds: Iterable[Feed | None]
    """One feed, or one for each run of a program whose runs are interleaved. None stands for a silence."""
    finite: bool = False
    seed: int | None = None
    streams: str = ""
    """The phrase that says which streams are read, if there are several."""
    close: Callable[[], object] = lambda: None
