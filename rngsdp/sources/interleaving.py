"""Several streams as one: the first value of each, then the second of each, and so on."""

from collections.abc import Iterator, Sequence

import numpy as np

from rngsdp.sources.numbers.batches import alike
from rngsdp.sources.spec import SourceSpec

DEFAULT_STREAMS = 4
RAW_WORD = 32
"""The bits that one output of a raw stream is taken to have, without `--word`."""


def seeds_of(spec: SourceSpec, first_seeds: int) -> range:
    """A seed for each stream. `first_seeds` is how many give their first output, unless the user says."""
    default = 1 if spec.stream_mode is None else first_seeds if spec.stream_mode == "first" else DEFAULT_STREAMS
    return range(spec.first_seed, spec.first_seed + (spec.streams or default))


def interleave(streams: Sequence[Iterator[np.ndarray | None]]) -> Iterator[np.ndarray | None]:
    """Ends with the shortest stream."""
    waiting = [np.empty(0)] * len(streams)
    while True:
        for i, stream in enumerate(streams):
            while not waiting[i].size:
                try:
                    array = next(stream)
                except StopIteration:
                    return
                if array is None:
                    yield None
                else:
                    waiting[i] = array
        count = min(array.size for array in waiting)
        yield np.stack(alike([array[:count] for array in waiting]), axis=1).ravel()
        waiting = [array[count:] for array in waiting]
