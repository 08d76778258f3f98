"""One line to gate a generator in a test suite. Importing this loads nothing heavy."""

from pathlib import Path
from typing import NamedTuple, Protocol, Unpack

import rngsdp
from rngsdp.keywords import named_keywords
from rngsdp.options import AuditOptions

DEFAULT_MAX_BYTES = 16 << 20
"""How much of an endless source is read. It takes seconds, even from a generator in pure Python."""


class Session(NamedTuple):
    """What the pytest plugin knows about the run."""

    project: Path | None = None
    max_bytes: int | None = None
    evidence: Path | None = None


session = Session()


class AssertRandom(Protocol):
    """The type of `assert_random`, for annotating the pytest fixture of that name."""

    def __call__(self, source: object = None, /, **options: Unpack[AuditOptions]) -> "rngsdp.AuditResult": ...


@named_keywords
def assert_random(source: object = None, /, **options: Unpack[AuditOptions]) -> "rngsdp.AuditResult":
    """Return the result of an audit that passes, and raise AssertionError for any other.

    The message has the findings, and commands that replay them from files kept in a new folder.
    It takes what `rngsdp.audit` takes, with two other defaults: a setting that is not given comes from
    `[tool.rngsdp]` if it is there, and 16 MiB of an endless source are read.
    """
    __tracebackhide__ = True
    import tempfile
    from dataclasses import replace

    from rngsdp.running.api import spec_of, uninterrupted
    from rngsdp.running.config import make_settings
    from rngsdp.running.engine import run_audit
    from rngsdp.running.recording import Recording
    from rngsdp.running.replay import explain_failure

    settings = make_settings({"max_bytes": session.max_bytes, **options}, session.project or Path.cwd())
    with tempfile.TemporaryFile() as word_file, tempfile.TemporaryFile() as value_file:
        recording = Recording(spec_of(source, options), word_file, value_file)
        if settings.max_bytes is None and not recording.info.finite:
            settings = replace(settings, max_bytes=max(DEFAULT_MAX_BYTES, settings.min_bytes))
        result = uninterrupted(run_audit(recording, settings))
        if result.verdict != "pass":
            raise AssertionError(explain_failure(result, settings, recording, session.evidence))
    return result
