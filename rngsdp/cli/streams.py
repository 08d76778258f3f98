"""What a command tells its caller apart from its output: exit codes, and notes on standard error."""

import contextlib
import sys
import threading

from rngsdp.compiling import on_compile

PASS, FAIL, ERROR, INCONCLUSIVE = range(4)

_announced = threading.Lock()


def say(message: str) -> None:
    """One line on standard error. A closed standard error never changes the exit code."""
    with contextlib.suppress(OSError):
        print("rngsdp:", " ".join(message.split()), file=sys.stderr, flush=True)


def say_compiling() -> None:
    if _announced.acquire(blocking=False):
        say("compiling kernels; later runs load them from a cache")


def announce_compiling() -> None:
    """From now on, say once if numba compiles. Imports numba, so call it after checking the options."""
    on_compile(say_compiling)
