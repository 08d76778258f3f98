"""Runs a batch on a Dask cluster, which reruns the rows of a worker that is lost."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rngsdp.errors import RngsdpError, spelled
from rngsdp.running.jobs import Finished, Job, run_job

CONNECT_SECONDS = 5


def run_on_cluster(jobs: list[Job], scheduler: str) -> Iterator[tuple[int, Finished]]:
    """Yields the index and row of each job as it ends."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        advice = 'run `pip install ".[dask]"` in the rngsdp checkout'
        raise RngsdpError(f"{spelled('scheduler')} needs Dask: {advice}") from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RngsdpError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        futures = client.map(run_job, [_for_worker(job) for job in jobs], pure=False)
        indices = {future.key: index for index, future in enumerate(futures)}
        for future in as_completed(futures, loop=client.loop):
            index = indices[future.key]
            try:
                row = future.result()
            except Exception as error:
                row = jobs[index].lost(f"the cluster lost this row: {type(error).__name__}: {error}")
            yield index, row


def _for_worker(job: Job) -> Job:
    """The job with an absolute path, and by default one thread, since Dask already runs a task on each core."""
    if job.spec.path is not None:
        job = replace(job, spec=replace(job.spec, target=str(Path(job.spec.path).absolute())))
    return job.on_threads(job.settings.threads or 1)
