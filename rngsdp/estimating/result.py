"""What `rngsdp entropy` returns and its reports render. Imports nothing heavy."""

from dataclasses import dataclass, field

from rngsdp.result import SourceInfo, Verdict

ESTIMATORS = {
    "most_common_value": "most common value",
    "collision": "collision",
    "markov": "Markov",
    "compression": "compression",
    "t_tuple": "t-tuple",
    "lrs": "longest repeated substring",
    "multi_mcw": "MultiMCW prediction",
    "lag": "lag prediction",
    "multi_mmc": "MultiMMC prediction",
    "lz78y": "LZ78Y prediction",
}
"""Their names and titles, in the order of sections 6.3.1 to 6.3.10."""
BOUNDS = {
    "witnesses": "the audit's witnesses",
    "contexts": "counts by context",
    "guesses": "rate of right guesses",
}
STANDARD_SAMPLES = 1_000_000
"""How many samples the standard asks for."""


@dataclass(frozen=True)
class EntropyResult:
    """Every figure is in bits a sample. An inconclusive result may have none."""

    verdict: Verdict | None
    """Of the gate. None if there are figures and no gate."""
    reason: str
    """The verdict or the figures, as a phrase."""
    source: SourceInfo
    samples: int
    bits: int
    """The width of a sample."""
    assessed_bits: tuple[int, int]
    """The lowest and the highest bit of a sample that the estimators of SP 800-90B saw."""
    sha256: str
    """The hash of the samples, as little-endian words."""
    false_alarm: float
    """Bounds the chance that `proven_at_most` is below the truth."""
    effort: float
    at_least: float | None = None
    sp800_90b: float | None = None
    """The assessed min-entropy: the lowest of `estimates`."""
    proven_at_most: float | None = None
    """The lowest of `bounds`."""
    estimates: dict[str, float] = field(default_factory=dict)
    """By estimator, the lower of its figures in the next two."""
    symbol_estimates: dict[str, float] = field(default_factory=dict, repr=False)
    bit_string_estimates: dict[str, float] = field(default_factory=dict, repr=False)
    """The figure for one bit, times the number of assessed bits."""
    bounds: dict[str, float] = field(default_factory=dict)
    """Upper bounds on the min-entropy, by the names in BOUNDS. All hold together."""
    notes: tuple[str, ...] = ()
    """What a reader must know of how these samples were taken."""
    seconds: float = field(default=0.0, compare=False)

    @property
    def lowest(self) -> float | None:
        """The lower of the two figures, which is what a gate compares."""
        return min((one for one in (self.sp800_90b, self.proven_at_most) if one is not None), default=None)

    def __bool__(self) -> bool:
        """False if it failed its gate or is inconclusive."""
        return self.verdict in ("pass", None)
