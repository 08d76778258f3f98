"""JUnit XML: a test case for each audit. An inconclusive audit is an error, because a skip would show as green."""

from xml.etree import ElementTree

from rngsdp.reporting import terminal, wording
from rngsdp.result import BatchRow, Outcome, rows_of


def render(outcome: Outcome) -> str:
    rows = rows_of(outcome)
    totals = {
        "name": "rngsdp",
        "tests": str(len(rows)),
        "failures": str(sum(row.verdict == "fail" for row in rows)),
        "errors": str(sum(row.verdict in ("inconclusive", "error") for row in rows)),
        "time": _seconds(*rows),
    }
    root = ElementTree.Element("testsuites", totals)
    ElementTree.SubElement(root, "testsuite", totals, skipped="0").extend([_case(row) for row in rows])
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"


def _case(row: BatchRow) -> ElementTree.Element:
    case = ElementTree.Element("testcase", classname="rngsdp", name=wording.printable(row.name), time=_seconds(row))
    if row.verdict == "pass":
        detail = ElementTree.SubElement(case, "system-out")
    else:
        tag = "failure" if row.verdict == "fail" else "error"
        detail = ElementTree.SubElement(case, tag, type=row.verdict, message=wording.row_note(row))
    detail.text = wording.row_note(row) if row.result is None else terminal.render(row.result)
    return case


def _seconds(*rows: BatchRow) -> str:
    return f"{sum(row.result.seconds for row in rows if row.result is not None):.3f}"
