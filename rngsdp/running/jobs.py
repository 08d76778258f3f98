"""One row of a batch, as it is handed to a worker."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from rngsdp.errors import ON_COMMAND_LINE, RngsdpError, using
from rngsdp.result import BatchRow
from rngsdp.running.settings import Settings
from rngsdp.sources.spec import SourceSpec


@dataclass(frozen=True)
class Job:
    name: str
    spec: SourceSpec
    settings: Settings
    on_command_line: bool = field(default_factory=ON_COMMAND_LINE.get)
    """How the caller spells options, so that an error in another process spells them the same way."""

    @property
    def is_portable(self) -> bool:
        """Whether another process would open the same stream."""
        if self.spec.path is None:
            return self.spec.target is None
        return self.spec.path != "-" and not self.spec.path.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))

    def on_threads(self, threads: int) -> Self:
        return replace(self, settings=replace(self.settings, threads=threads))


def run_job(job: Job, progress: Callable[[int, int | None], None] | None = None) -> BatchRow:
    """Audit one job. An exception becomes the row's `error`."""
    from rngsdp.running.engine import run_audit
    from rngsdp.sources.opening import open_source

    try:
        with using(ON_COMMAND_LINE, job.on_command_line):
            return BatchRow(job.name, run_audit(open_source(job.spec), job.settings, progress))
    except (RngsdpError, OSError) as error:
        return BatchRow(job.name, error=str(error))
    except Exception as error:
        return BatchRow(job.name, error=f"internal error: {type(error).__name__}: {error}")
