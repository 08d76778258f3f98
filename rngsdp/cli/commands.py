"""The table of commands. Only the one that is run gets imported.

A command is a typer function that returns its exit code, or None for 0, and raises RngsdpError on bad input.
"""

from typing import NamedTuple


class Command(NamedTuple):
    location: str
    summary: str


COMMANDS = {
    "audit": Command("rngsdp.cli.audit:audit", "Look for flaws in a generator, file, pipe or program."),
}
