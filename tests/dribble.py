import itertools

from rngsdp.result import SourceInfo
from rngsdp.sources.base import Source


class Dribble(Source):
    """Gives its bytes in reads of the sizes given, in turn; size None is a silence."""

    def __init__(self, data, sizes=(1 << 20,), word=None, bits=None, ending=None):
        self.info = SourceInfo("test", "raw", word, bits, finite=True)
        self.rest, self.sizes, self.ending = memoryview(data).cast("B"), itertools.cycle(sizes), ending

    def readinto(self, buffer):
        if not self.rest and self.ending:
            raise self.ending
        if (size := next(self.sizes)) is None:
            return None
        count = min(size, len(buffer), len(self.rest))
        buffer[:count], self.rest = self.rest[:count], self.rest[count:]
        return count
