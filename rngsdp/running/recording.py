"""Keeps a copy of a stream that no command could produce again."""

from typing import IO

from rngsdp.sources.base import Source


class Recording(Source):
    """Copies what is read to `tape`, unless the source is a file or a seeded stream that its arguments reopen."""

    def __init__(self, source: Source, tape: IO[bytes]) -> None:
        self.source, self.tape, self.info = source, tape, source.info
        self.reopens = bool(self.info.arguments) and (self.info.finite or self.info.seed is not None)

    def readinto(self, buffer: memoryview) -> int | None:
        count = self.source.readinto(buffer)
        self.info = self.source.info
        if count and not self.reopens:
            self.tape.write(buffer[:count])
        return count

    def close(self) -> None:
        self.source.close()
