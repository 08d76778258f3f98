"""Reading a source to its end, as the tests of sources do."""

import io

import numpy as np
import pytest

from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec


class Trickle(io.RawIOBase):
    """A file that gives at most `step` bytes at a time, as a pipe may."""

    def __init__(self, data, step):
        self.data, self.step = io.BytesIO(data), step

    def read(self, size=-1):
        return self.data.read(min(size, self.step))


def read(target=None, limit=1 << 22, step=1 << 16, **options):
    """The words that a source delivers, up to `limit` bytes, and its info."""
    data, buffer = bytearray(), memoryview(bytearray(step))
    with open_source(SourceSpec(target, **options)) as source:
        while len(data) < limit and (count := source.readinto(buffer[: limit - len(data)])) != 0:
            data += buffer[: count or 0]
    size = (source.info.word or 8) // 8
    return np.frombuffer(data, f"<u{size}", len(data) // size), source.info


def words(target=None, **options):
    return read(target, **options)[0].tolist()


def lines(values, pattern="{}"):
    return "".join(pattern.format(value) + "\n" for value in np.asarray(values).tolist()).encode()


def finished(step):
    """The result of a step whose input is never silent."""
    with pytest.raises(StopIteration) as done:
        next(step)
    return done.value.value
