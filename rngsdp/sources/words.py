"""What every reader ends in, and the Source that is made of it."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from rngsdp.errors import ProducerError, RngsdpError
from rngsdp.result import SourceInfo
from rngsdp.sources.base import Source
from rngsdp.sources.bytestream import ReadInto, Waiting


@dataclass(frozen=True)
class Words:
    """A stream of words. The fields mean what they do in SourceInfo."""

    readinto: ReadInto
    reading: str
    word: int | None = None
    bits: int | None = None
    size: int | None = None


class WordSource(Source):
    """Works out how its input reads as soon as enough has come. Until then, `info` says only where it is from."""

    def __init__(self, info: SourceInfo, opening: Waiting[Words], close: Callable[[], object] = lambda: None) -> None:
        self.info = info
        self._opening = opening
        self._close = close
        self._words: Words | None = None
        self._failure: RngsdpError | None = None
        try:
            self._advance()
        except ProducerError:
            pass  # the first read meets it, as any later one would
        except BaseException:
            with contextlib.suppress(ProducerError):
                close()
            raise

    def _advance(self) -> None:
        if self._failure:
            raise self._failure
        try:
            next(self._opening)
        except RngsdpError as error:
            self._failure = error
            raise
        except StopIteration as done:
            self._words = words = done.value
            self.info = replace(self.info, reading=words.reading, word=words.word, bits=words.bits, size=words.size)

    def readinto(self, buffer: memoryview) -> int | None:
        if self._words is None:
            self._advance()
        return None if self._words is None else self._words.readinto(buffer.cast("B"))

    def close(self) -> None:
        self._close()


def describe_words(word: int, bits: int | None) -> str:
    counted = "" if bits in (None, word) else f", low {bits} bit{'s' * (bits != 1)} of each"
    return f"{word}-bit words{counted}"
