"""The reports of an entropy assessment."""

import io
from collections.abc import Iterator
from dataclasses import asdict

from rich.console import Console, RenderableType
from rich.text import Text

from rngsdp.estimating.result import EntropyResult
from rngsdp.reporting import entropy_wording as wording
from rngsdp.reporting.json_report import dump
from rngsdp.reporting.terminal import headed_table, labelled, lay_out

SCHEMA = 1


def render_json(result: EntropyResult) -> str:
    data = {"schema": SCHEMA, "mode": "entropy"} | asdict(result) | {"caveat": wording.CAVEAT}
    del data["seconds"]  # The same samples give the same report.
    return dump(data) + "\n"


def render_html(result: EntropyResult) -> str:
    from rngsdp.reporting import entropy_chart, html

    return html.template("entropy.html.jinja").render(result=result, wording=wording, chart=entropy_chart.chart)


def render_text(result: EntropyResult) -> str:
    return render_for(Console(file=io.StringIO(), width=80, color_system=None), result)


def render_for(console: Console, result: EntropyResult) -> str:
    return lay_out(console, wording.badge(result), wording.headline(result), _sections(result))


def _sections(result: EntropyResult) -> Iterator[RenderableType]:
    if not result.bounds:
        return
    if notes := wording.notes(result):
        yield labelled((Text("note", "bold yellow"), Text(note)) for note in notes)
    yield labelled((Text(label, "dim"), Text(text)) for label, text in wording.facts(result))
    for headings, rows in wording.tables(result):
        table = headed_table(headings, right=range(1, len(headings)))
        for is_lowest, cells in rows:
            table.add_row(*map(Text, cells), style="bold cyan" if is_lowest else None)
        yield table
    yield Text(f"Figures are min-entropy in bits a sample. {wording.CAVEAT}", "dim")
