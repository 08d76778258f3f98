"""The Python functions behind `rngsdp.audit`, `rngsdp.audit_many` and `rngsdp.verify`.

Their keyword arguments are the command-line options, with underscores for hyphens.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from rngsdp.errors import RngsdpError
from rngsdp.reporting import witness_file
from rngsdp.result import AuditResult, BatchResult, Outcome, Verification, rows_of, was_interrupted
from rngsdp.running.batch import plan, run_batch
from rngsdp.running.config import CONVERTERS, make_settings, unknown_name
from rngsdp.running.engine import run_audit
from rngsdp.running.settings import Settings
from rngsdp.running.verification import run_verification
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

T = TypeVar("T", bound=Outcome)

SOURCE_KEYS = [field.name for field in fields(SourceSpec) if field.name != "target"]


def audit(source: Any = None, /, **options: Any) -> AuditResult:
    """Audit a generator object, function, iterator, array, bytes, file or path; or `gen="lcg"`; or `cmd="./mygen"`."""
    reading, settings = split_options(options)
    return uninterrupted(run_audit(open_source(SourceSpec(source, **reading)), settings))


def audit_many(
    sources: Iterable[Any] = (), /, *, seeds: Iterable[int] | None = None, scheduler: str | None = None, **options: Any
) -> BatchResult:
    """Audit several sources, or `gen` or `cmd` at several seeds, under one false-alarm bound.

    It starts worker processes, so a script must call it under `if __name__ == "__main__":`.
    """
    if isinstance(sources, str | bytes | os.PathLike):
        raise RngsdpError("audit_many takes a list of sources; for one, call audit")
    reading, settings = split_options(options)
    return uninterrupted(run_batch(plan(reading, list(sources), seeds), settings, scheduler))


def verify(witnesses: str | Path | AuditResult, source: Any = None, /, **options: Any) -> Verification:
    """Apply a witness file, or the witnesses of a failed audit, to `source`. It fails if the flaw is still there."""
    reading, settings = split_options(options)
    saved = witness_file.witnesses_of(witnesses) if isinstance(witnesses, AuditResult) else witness_file.load(witnesses)
    if saved is None:
        raise RngsdpError("only a failed audit has witnesses to verify")
    return uninterrupted(run_verification(saved, open_source(SourceSpec(source, **reading)), settings))


def split_options(options: Mapping[str, Any], project: Path | None = None) -> tuple[dict[str, Any], Settings]:
    """The options that describe the source, and the settings that the others make."""
    for key in options:
        if key not in SOURCE_KEYS and key not in CONVERTERS:
            raise unknown_name("option", key, [*SOURCE_KEYS, *CONVERTERS])
    reading = {key: value for key, value in options.items() if key in SOURCE_KEYS}
    return reading, make_settings({key: value for key, value in options.items() if key in CONVERTERS}, project)


def uninterrupted(outcome: T) -> T:
    """In Python, Ctrl-C stops the caller too, and not just one audit of its loop."""
    if any(map(was_interrupted, rows_of(outcome))):
        raise KeyboardInterrupt
    return outcome
