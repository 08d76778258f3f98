"""One line to gate a generator in a test suite. Importing this loads nothing heavy."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from rngsdp.result import AuditResult

DEFAULT_MAX_BYTES = 16 << 20
"""Of an endless source: seconds, even for a generator in pure Python."""


class Session(NamedTuple):
    """What the pytest plugin knows about the run."""

    project: Path | None = None
    max_bytes: str | None = None
    evidence: Path | None = None


session = Session()


def assert_random(source: Any = None, /, **options: Any) -> "AuditResult":
    """Raise AssertionError unless an audit passes. Takes what `rngsdp.audit` takes, over `[tool.rngsdp]`.

    The message has the findings, and commands that replay them from files kept in a new folder.
    """
    __tracebackhide__ = True
    import tempfile
    from dataclasses import replace

    from rngsdp.running.api import split_options, uninterrupted
    from rngsdp.running.engine import run_audit
    from rngsdp.running.recording import Recording
    from rngsdp.running.replay import explain_failure
    from rngsdp.sources.opening import open_source
    from rngsdp.sources.spec import SourceSpec

    reading, settings = split_options({"max_bytes": session.max_bytes} | options, session.project or Path.cwd())
    with tempfile.TemporaryFile() as tape:
        recording = Recording(open_source(SourceSpec(source, **reading)), tape)
        if settings.max_bytes is None and not recording.info.finite:
            settings = replace(settings, max_bytes=max(DEFAULT_MAX_BYTES, settings.min_bytes))
        result = uninterrupted(run_audit(recording, settings))
        if result.verdict != "pass":
            raise AssertionError(explain_failure(result, settings, tape, session.evidence))
    return result
