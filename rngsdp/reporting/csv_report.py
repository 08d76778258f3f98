"""CSV: a row for each audit."""

import csv
import io

from rngsdp.reporting import wording
from rngsdp.result import BatchRow, Outcome, rows_of

COLUMNS = "name,verdict,seed,reading,bytes_read,log10_p,false_alarm,detected_at,sha256,note,effort"


def render(outcome: Outcome) -> str:
    out = io.StringIO()
    writer = csv.DictWriter(out, COLUMNS.split(","), lineterminator="\n")
    writer.writeheader()
    writer.writerows(map(_record, rows_of(outcome)))
    return out.getvalue()


def _record(row: BatchRow) -> dict[str, object]:
    record: dict[str, object] = {"name": _text(row.name), "verdict": row.verdict, "note": _text(wording.row_note(row))}
    if row.result is None:
        return record
    return record | {
        "seed": row.result.source.seed,
        "reading": _text(row.result.source.reading),
        "bytes_read": row.result.bytes_read,
        "log10_p": row.result.log10_p,
        "false_alarm": row.result.false_alarm,
        "detected_at": min((one.detected_at for one in row.result.findings if not one.allowed), default=None),
        "sha256": _text(row.result.sha256),
        "effort": row.result.effort,
    }


def _text(text: str) -> str:
    """Printable text, after an apostrophe if a spreadsheet would otherwise run it as a formula."""
    return ("'" if text.lstrip().startswith(("=", "+", "-", "@")) else "") + wording.printable(text)
