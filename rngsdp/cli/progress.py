"""The live progress bar. It shows on a terminal only, so logs and pipes stay clean."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout


@contextmanager
def progress_bar(label: str, in_bytes: bool = True) -> Iterator[Callable[[int, int | None], None] | None]:
    """Yields a callback that takes the work done and the total, or None when there is no terminal.

    Meanwhile whatever a user's generator prints goes to standard error, and not into a report.
    """
    with redirect_stdout(sys.stderr):
        if not sys.stderr.isatty():
            yield None
            return
        from rich import progress
        from rich.console import Console

        amounts = [progress.DownloadColumn(binary_units=True), progress.TransferSpeedColumn()]
        with progress.Progress(
            progress.TextColumn(label),
            progress.BarColumn(bar_width=28),
            *(amounts if in_bytes else [progress.MofNCompleteColumn()]),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            speed_estimate_period=3,
        ) as bar:
            task = bar.add_task(label, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
