"""One row of a batch, as it is handed to a worker."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from rngsdp.errors import RngsdpError
from rngsdp.result import BatchRow
from rngsdp.running.settings import Settings
from rngsdp.sources.spec import SourceSpec


@dataclass(frozen=True)
class Job:
    name: str
    spec: SourceSpec
    settings: Settings

    @property
    def is_portable(self) -> bool:
        """Whether another process would open the same stream."""
        if self.spec.path is None:
            return self.spec.target is None
        return self.spec.path != "-" and not self.spec.path.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))

    def on_threads(self, threads: int) -> Self:
        return replace(self, settings=replace(self.settings, threads=threads))


def run_job(job: Job, progress: Callable[[int, int | None], None] | None = None) -> BatchRow:
    """Whatever goes wrong stays in this row."""
    from rngsdp.running.engine import run_audit
    from rngsdp.sources.opening import open_source

    try:
        return BatchRow(job.name, run_audit(open_source(job.spec), job.settings, progress))
    except (RngsdpError, OSError) as error:
        return BatchRow(job.name, error=str(error))
    except Exception as error:
        return BatchRow(job.name, error=f"internal error: {type(error).__name__}: {error}")
