"""The chart of an entropy assessment."""

from rngsdp.estimating.result import ESTIMATORS, EntropyResult
from rngsdp.reporting.charts import ALARM, INK, data_uri, new_axes


def chart(result: EntropyResult) -> str:
    """Each estimate, and the region that the proven bound rules out, as an SVG data URI."""
    assert result.sp800_90b is not None and result.proven_at_most is not None
    axes, places = new_axes((8.0, 3.6)), {name: place for place, name in enumerate(ESTIMATORS)}
    right = 1.04 * max(result.bits, result.at_least or 0)
    axes.axvspan(result.proven_at_most, right, color=ALARM, alpha=0.12, linewidth=0, label="proven impossible")
    axes.axvline(result.sp800_90b, color=INK, linewidth=1, label="SP 800-90B figure")
    if result.at_least is not None:
        axes.axvline(result.at_least, color="black", linestyle="--", linewidth=1, label="required")
    for label, figures, fill in (
        ("on symbols", result.symbol_estimates, INK),
        ("on the bit string", result.bit_string_estimates, "none"),
    ):
        if figures:
            rows = [places[name] for name in figures]
            axes.plot(list(figures.values()), rows, "o", color=INK, markerfacecolor=fill, label=label, clip_on=False)
    axes.set_yticks(range(len(places)), ESTIMATORS.values())
    axes.set(xlim=(0, right), ylim=(len(places) - 0.5, -0.5), xlabel="min-entropy, bits a sample")
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    return data_uri(axes)
