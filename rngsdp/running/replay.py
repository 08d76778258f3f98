"""The message of a failed `assert_random`: the report, and commands that replay it from saved evidence."""

import shlex
import tempfile
from pathlib import Path

from rngsdp.errors import RngsdpError
from rngsdp.reporting import render, save
from rngsdp.result import AuditResult
from rngsdp.running.config import settings_arguments
from rngsdp.running.recording import Recording
from rngsdp.running.settings import Settings


def explain_failure(result: AuditResult, settings: Settings, recording: Recording, parent: Path | None) -> str:
    """The message for a result that is not a pass. A failure's evidence is saved in a new folder in `parent`."""
    if result.verdict != "fail":
        return render(result)
    try:
        folder, arguments = _keep_evidence(result, recording, parent)
    except (OSError, RngsdpError) as error:
        return f"{render(result)}\nThe evidence could not be saved: {error}"
    audit = shlex.join(["rngsdp", "audit", *arguments, *settings_arguments(settings), "--no-config"])
    verify = shlex.join(["rngsdp", "verify", str(folder / "flaw.witness"), *arguments])
    return f"{render(result)}\nReplay the audit:\n  {audit}\nApply its witnesses alone:\n  {verify}"


def _keep_evidence(result: AuditResult, recording: Recording, parent: Path | None) -> tuple[Path, list[str]]:
    """Returns the new folder, and the arguments that open the audited stream."""
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="rngsdp-", dir=parent))
    save(result, folder / "report.json")
    save(result, folder / "flaw.witness")
    return folder, recording.save(folder)
