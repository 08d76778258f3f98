"""The table of commands. Only the one that is run gets imported.

A command is a typer function that returns its exit code, or None for 0, and raises RngsdpError on bad input.
"""

from typing import NamedTuple


class Command(NamedTuple):
    location: str
    summary: str


COMMANDS = {
    "audit": Command("rngsdp.cli.audit:audit", "Look for flaws in a generator, file, pipe or program."),
    "verify": Command("rngsdp.cli.verify:verify", "Apply saved witnesses: is the flaw still there?"),
    "entropy": Command(
        "rngsdp.cli.entropy:entropy", "Estimate a noise source's min-entropy, and prove an upper bound."
    ),
    "report": Command("rngsdp.cli.report:report", "Show a stored JSON report, or convert it."),
    "list": Command("rngsdp.cli.listing:list_tables", "Describe the generators, detectors and input formats."),
    "emit": Command("rngsdp.cli.emit:emit", "Write a generator's raw words, for other testers."),
    "learn": Command("rngsdp.cli.learn:learn", "Train receptive fields on images or bit-images, and save them."),
    "test": Command("rngsdp.cli.test_model:apply_model", "Apply a saved model, or any basis, to fresh images."),
    "redundancy": Command("rngsdp.cli.redundancy:redundancy", "Measure redundancy reduction in natural images."),
    "reproduce": Command("rngsdp.cli.reproduce:reproduce", "Run every experiment of both papers."),
    "calibrate": Command("rngsdp.cli.calibrate:calibrate", "Check the false-alarm bound, and what a pass is worth."),
    "benchmark": Command("rngsdp.cli.benchmark:benchmark", "Measure speed and bytes to detection, beside PractRand."),
}
