"""Times whole processes."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from rngsdp.errors import RngsdpError

RNGSDP = (sys.executable, "-m", "rngsdp")
Command = Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str
    cpu_seconds: float


def find_practrand() -> str | None:
    return shutil.which("RNG_test")


def timed(
    command: Command,
    feed: Command | None = None,
    cores: int | None = None,
    environment: Mapping[str, str] | None = None,
    codes: Sequence[int] = (0,),
) -> Timing:
    """Runs `feed | command`, both confined to `cores` cores. An exit code outside `codes` spoils the measurement."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]

    def start(arguments: Command, **streams: object) -> subprocess.Popen[str]:
        return subprocess.Popen(
            arguments,
            env=os.environ | dict(environment or {}),
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            text=True,
            stdout=subprocess.PIPE,
            **streams,  # type: ignore[call-overload]
        )

    with ExitStack() as stack:
        started = time.perf_counter()
        producer = feed and stack.enter_context(start(feed, stderr=subprocess.DEVNULL))
        source = producer.stdout if producer else subprocess.DEVNULL
        consumer = stack.enter_context(start(command, stdin=source, stderr=subprocess.STDOUT))
        output = "".join(consumer.stdout or ())
        _, status, usage = os.wait4(consumer.pid, 0)
        seconds = time.perf_counter() - started
        consumer.returncode = os.waitstatus_to_exitcode(status)
    if consumer.returncode not in codes:
        raise RngsdpError(f"{' '.join(map(str, command))} exited with {consumer.returncode}: {output[-200:]}")
    return Timing(seconds, usage.ru_maxrss << 10, output, usage.ru_utime + usage.ru_stime)


def emit(path: Path, generator: str, size: int) -> Path:
    with path.open("wb") as file:
        subprocess.run([*RNGSDP, "emit", "--gen", generator, "--max-bytes", str(size)], stdout=file, check=True)
    return path
