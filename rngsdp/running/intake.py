"""Reads a source up to the audit's limits, and remembers why it stopped."""

import time

import numpy as np
from numpy.typing import NDArray

from rngsdp.errors import ProducerError
from rngsdp.running.settings import DEFAULT_MAX_BYTES, Settings
from rngsdp.sources.base import Source

HEAD = 1 << 20
INTERRUPTED = "interrupted"


class Intake:
    def __init__(self, source: Source, settings: Settings) -> None:
        self.source = source
        self.limit = settings.max_bytes or (None if source.info.finite else max(DEFAULT_MAX_BYTES, settings.min_bytes))
        self.deadline = time.monotonic() + (settings.max_time or np.inf)
        self.count = 0
        self.head = bytearray()
        """The first MiB, for the report's hash and hints."""
        self.ending: str | None = None
        self.broken = False
        # A source that guesses its format knows its words only once data has come, so wait for one byte.
        self.pending = b""
        first = np.empty(1, np.uint8)
        try:
            self.pending = first[: self.fill(first)].tobytes()
        except KeyboardInterrupt:
            self.ending, self.broken = INTERRUPTED, True
        self.count = 0
        self.head.clear()

    def fill(self, out: NDArray[np.uint8]) -> int:
        """Fill `out`, however the source sizes its reads. Less comes only at the end."""
        buffer = out.data[: None if self.limit is None else self.limit - self.count]
        filled = len(self.pending)
        buffer[:filled], self.pending = self.pending, b""
        while filled < len(buffer) and not self.ending:
            try:
                got = self.source.readinto(buffer[filled:])
            except ProducerError as error:
                self.ending, self.broken = str(error), True
                break
            filled += got or 0
            if got == 0:
                self.ending = "the stream ended"
            elif time.monotonic() > self.deadline:
                self.ending = "the time limit was reached"
        self.head += buffer[: min(filled, HEAD - len(self.head))]
        self.count += filled
        if self.count == self.limit:
            self.ending = self.ending or "the byte limit was reached"
        return filled

    def abandon(self) -> None:
        """Make a `fill` that waits in another thread return."""
        self.ending = self.ending or "abandoned"
