"""The JSON report, as report.schema.json describes it, and the way back from it to a result."""

import json
import math
import sys
from dataclasses import asdict
from typing import Any

from rngsdp.result import AuditResult

SCHEMA = 1


def render(result: AuditResult) -> str:
    return _dump(to_data(result)) + "\n"


def to_data(result: AuditResult) -> dict[str, Any]:
    data = {"schema": SCHEMA} | asdict(result)
    del data["seconds"]  # The same bytes give the same report.
    for entry, row in zip(data["detectors"], result.detectors, strict=True):
        entry |= {"rejection_rate": row.rejection_rate, "interval": row.interval}
    return data


def _dump(value: Any, indent: str = "") -> str:
    """Indented JSON that keeps each list of numbers on one line."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{json.dumps(key)}: {_dump(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple):
        if any(isinstance(item, dict | list | tuple) for item in value):
            return "[\n" + ",\n".join(inner + _dump(item, inner) for item in value) + f"\n{indent}]"
        return "[" + ", ".join(map(_dump, value)) + "]"
    if isinstance(value, float) and math.isinf(value):  # JSON has no infinity.
        value = math.copysign(sys.float_info.max, value)
    return json.dumps(value, allow_nan=False)
