"""Which seeds and streams were asked for. Imports nothing heavy."""

from dataclasses import dataclass

from rngsdp.expectations.refusal import refuse

DEFAULT_SEED = 1
DEFAULT_STREAMS = 4


@dataclass(frozen=True)
class Seeding:
    """The options `seed`, `streams` and `stream_mode`, as given."""

    seed: int | None = None
    streams: int | None = None
    mode: str | None = None

    @property
    def first_seed(self) -> int:
        return DEFAULT_SEED if self.seed is None else self.seed

    def seeds(self, first_outputs: int) -> range:
        """A seed for each stream. Without `streams`, the mode "first" takes `first_outputs` seeds."""
        default = 1 if self.mode is None else first_outputs if self.mode == "first" else DEFAULT_STREAMS
        return range(self.first_seed, self.first_seed + (self.streams or default))

    def refuse(self, because: str) -> None:
        """Raise if any of the three options was given."""
        refuse(because, seed=self.seed, streams=self.streams, stream_mode=self.mode)


def describe_seeds(seeds: range, first_only: bool) -> str:
    """The phrase of a report that says which streams were read."""
    which = f"seeds {seeds[0]} to {seeds[-1]}"
    return f"the first output of {which}" if first_only else f"{which} interleaved"
