"""Many audits under one false-alarm bound."""

import itertools
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from rngsdp.errors import RngsdpError, spelled
from rngsdp.result import BatchResult, BatchRow, was_interrupted
from rngsdp.running.jobs import Finished, Job, run_job
from rngsdp.running.settings import Settings
from rngsdp.sources.spec import SourceSpec

MOST_SEEDS = 100_000
MOST_WINDOWS, ALL_WINDOWS = 1 << 12, 1 << 19
"""Kept of one stream, and of a whole batch, for comparing the streams."""


def plan(
    options: Mapping[str, Any], targets: Sequence[Any], seeds: Iterable[int] | None
) -> list[tuple[str, SourceSpec]]:
    """The name and source of each row, from the source options: one for each target, or one for each seed."""
    if seeds is None:
        specs = [SourceSpec(target, **options) for target in targets]
        _refuse_repeats(spec.path for spec in specs if spec.path)
        return [(spec.path or f"item {index}", spec) for index, spec in enumerate(specs)]
    if targets or not (options.get("gen") or options.get("cmd")):
        raise RngsdpError(f"{spelled('seeds')} needs {spelled('gen')} or {spelled('cmd')}, and no files")
    if options.get("seed") is not None:
        raise RngsdpError(f"give either {spelled('seed')} or {spelled('seeds')}")
    chosen = list(itertools.islice(seeds, MOST_SEEDS + 1))
    if len(chosen) > MOST_SEEDS:
        raise RngsdpError(f"{spelled('seeds')} takes at most {MOST_SEEDS:,} seeds")
    if repeated := [seed for seed, count in Counter(chosen).items() if count > 1]:
        raise RngsdpError(f"{spelled('seeds')} has {repeated[0]} twice")
    return [(f"seed {seed}", SourceSpec(**{**options, "seed": seed})) for seed in chosen]


def _refuse_repeats(paths: Iterable[str]) -> None:
    names: dict[str, str] = {}
    for path in paths:
        if (real := os.path.realpath(path)) in names:
            also = f", also as {names[real]}" * (names[real] != path)
            raise RngsdpError(f"{path} is given twice{also}: a batch needs different streams")
        names[real] = path


def _sketch_size(settings: Settings, rows: int) -> int:
    """Comparing the streams is the `repeat` detector's work."""
    is_wanted = "repeat" in (settings.detectors or ["repeat"]) and not {"repeat", "statistical"} & {*settings.allow}
    return min(MOST_WINDOWS, max(ALL_WINDOWS // rows, 1)) if is_wanted and rows > 1 else 0


def run_batch(
    sources: Sequence[tuple[str, SourceSpec]],
    settings: Settings,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    compiling: Callable[[], None] = lambda: None,
) -> BatchResult:
    """Audit every source, here or on the Dask cluster at `scheduler`. An interrupt keeps the rows that are done."""
    if not sources:
        raise RngsdpError("the batch is empty")
    share = replace(settings, false_alarm=settings.false_alarm / len(sources))  # The union bound.
    jobs = [Job(name, spec, share, _sketch_size(settings, len(sources))) for name, spec in sources]
    done: dict[int, Finished] = {}
    if progress:
        progress(0, len(jobs))
    with suppress(KeyboardInterrupt), closing(_start(jobs, scheduler, compiling)) as finishing:
        for index, finished in finishing:
            done[index] = finished
            if progress:
                progress(len(done), len(jobs))
            if was_interrupted(finished.row):
                break
    from rngsdp.running.comparing import compared  # it loads numba, which a mistake in the options should not wait for

    found = compared(done)
    rows = tuple(
        found.get(index) or BatchRow(job.name, error="interrupted", interrupted=True) for index, job in enumerate(jobs)
    )
    if len(rows) > 1 and all(row.is_broken for row in rows) and len({row.error for row in rows}) == 1:
        raise RngsdpError(rows[0].error)  # The same error in every row is one mistake in the options.
    return BatchResult(rows, settings.false_alarm, settings.effort)


def _start(
    jobs: list[Job], scheduler: str | None, compiling: Callable[[], None]
) -> Generator[tuple[int, Finished], None, None]:
    """Yields the index and row of each job as it ends."""
    portable = all(job.is_portable for job in jobs)
    if scheduler is not None:
        from rngsdp.running.cluster import run_on_cluster

        if not portable:
            raise RngsdpError(
                f"{spelled('scheduler')} needs files, {spelled('gen')} or {spelled('cmd')}: "
                "a pipe or object cannot be sent to a worker"
            )
        yield from run_on_cluster(jobs, scheduler)
        return
    from rngsdp.running.workers import available_cores

    cores = jobs[0].settings.threads or available_cores()
    if portable and min(cores, len(jobs)) > 1:
        from rngsdp.running.processes import run_in_processes

        yield from run_in_processes(jobs, cores, compiling)
    else:
        from rngsdp.compiling import on_compile

        with on_compile(compiling):
            yield from enumerate(map(run_job, jobs))
