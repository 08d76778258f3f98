"""The picture of bytes to detection."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from rngsdp.measuring.benchmark.detection import Detection
from rngsdp.units import format_size


def detection_plot(detections: Sequence[Detection], log2_limit: int, with_peer: bool) -> Figure:
    passed = log2_limit + 2
    flawed = [one for one in detections if one.ours or one.theirs]
    flawed.sort(key=lambda one: (one.theirs or passed, one.ours or passed))
    figure = Figure(figsize=(7, 1.2 + 0.24 * len(flawed)), layout="constrained")
    axes = figure.subplots()
    names, ours = [one.generator for one in flawed], [one.ours or passed for one in flawed]
    axes.plot(ours, names, "o", color="#0072b2", label="rngsdp", zorder=3)
    if with_peer:
        theirs = [one.theirs or passed for one in flawed]
        axes.hlines(names, ours, theirs, color="0.85")
        axes.plot(theirs, names, "s", color="#d55e00", label="PractRand")
    ticks = range(10, log2_limit + 1, 5)
    axes.set_xticks([*ticks, passed], [*(format_size(1 << tick) for tick in ticks), "passes"])
    axes.axvline(passed - 1, color="0.5", linestyle=":")
    axes.set_xlabel("bytes read before the first FAIL")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure
