import csv
import io
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from rich.console import Console

import rngsdp
from rngsdp.reporting import terminal, wording
from rngsdp.result import BatchResult, BatchRow

HERE = Path(__file__).parent
SCHEMA = json.loads((HERE.parents[1] / "docs" / "report.schema.json").read_text())
HOSTILE = "=<script>x</script> [red]a[/b] :smile: `b` | *c* [d](e) &amp; ]]> \x1b[2J\n\udcff.bin"
SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\n", "\\n").replace("\udcff", "\\udcff")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def batch(failed):
    hostile = replace(failed, source=replace(failed.source, name=HOSTILE, arguments=(HOSTILE,)), fields=())
    return BatchResult((BatchRow(HOSTILE, hostile), BatchRow("gone.bin", error=f"cannot read {HOSTILE}")), 1e-9)


def test_json_follows_the_published_schema_key_for_key(failed, batch):
    closed = {name: part | {"additionalProperties": False} for name, part in SCHEMA["$defs"].items()}
    verified = rngsdp.verify(failed, gen="lcg")
    for outcome in (failed, batch, verified, rngsdp.audit(b"", detectors="frequency")):
        jsonschema.validate(json.loads(rngsdp.render(outcome, "json")), SCHEMA | {"$defs": closed})
        rngsdp.save(outcome, "report.json")
        loaded = rngsdp.load_report("report.json")
        assert type(loaded) is type(outcome)
        assert rngsdp.render(loaded, "json") == rngsdp.render(outcome, "json")


def test_the_command_line_and_python_give_the_same_json(run):
    result = rngsdp.audit("bad.bin", detectors=["frequency"], threads=1)
    assert run("audit bad.bin --detector frequency --json -").out == rngsdp.render(result, "json")


def test_the_json_of_a_short_stream_and_of_a_batch_is_the_same_from_both(run):
    batch = rngsdp.audit_many(["good.bin", "bad.bin"], detectors="frequency", min_bytes="1M", effort=2, threads=1)
    ran = run("audit good.bin bad.bin --detector frequency --min-bytes 1M --effort 2 --threads 1 --json -")
    assert ran.out == rngsdp.render(batch, "json")


def test_a_report_of_schema_1_still_opens(run):
    ran = run("report", HERE / "stored" / "report-1.json")
    assert ran.code == 1
    assert ran.out.startswith("rngsdp FAIL  xorshift32")


def holds(new, old):
    """Whether the JSON data `new` has every key and value of `old`."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize(
    ("name", "code"), [("report", 1), ("pass", 0), ("verify", 0), ("batch", 2), ("interrupted-batch", 3)]
)
def test_a_report_of_the_first_release_opens_whole(run, name, code):
    path = HERE / "stored" / f"{name}-1.json"
    ran = run("report --json - --markdown a --junit b --csv c --text d", path)
    assert ran.code == code
    old, new = json.loads(path.read_text()), json.loads(ran.out)
    assert holds(new, old)
    assert new["effort"] is None and "effort" not in Path("d").read_text()
    for report in (old, new):
        jsonschema.validate(report, SCHEMA)


@pytest.mark.parametrize("format", ["text", "markdown", "html", "junit", "svg", "csv", "json"])
def test_every_report_says_what_effort_was_used(failed, format):
    result = replace(failed, effort=2.5, fields=(), findings=(), trace=())
    for outcome in (result, BatchResult((BatchRow("lcg", result),), 1e-9, effort=2.5)):
        text = rngsdp.render(outcome, format)
        if format == "csv":
            assert next(csv.DictReader(io.StringIO(text)))["effort"] == "2.5"
        else:
            assert re.search(r"effort\W+2\.5", re.sub("<[^>]*>|&#160;", " ", text))


def test_a_damaged_report_names_the_field(run, failed):
    Path("report.json").write_text(json.dumps(json.loads(rngsdp.render(failed, "json")) | {"bytes_read": "many"}))
    ran = run("report report.json")
    assert ran.code == 2
    assert "damaged: bytes_read" in ran.err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"images": 11', '"images": true', "rows[0].result.detectors[0].images: Expected `int`"),
        ('"name": "seed 2",', "", "rows[1]: Object missing required field `name`"),
        ('"verdict": "pass"', '"verdict": "\\udcff"', "unexpected text"),
        ('"rows": [', '"rows": [3, ', "rows[0]: Expected `object`"),
    ],
)
def test_damage_deep_in_a_batch_gets_one_line(run, old, new, cause):
    Path("report.json").write_text((HERE / "stored" / "interrupted-batch-1.json").read_text().replace(old, new))
    ran = run("report report.json")
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert f"damaged: {cause}" in ran.err


def test_the_plain_report_fits_80_columns_and_shows_the_alternating_bit(failed):
    text = rngsdp.render(failed)
    assert max(map(len, text.splitlines())) <= 80
    assert "\x1b" not in text
    assert all(re.search(rf"^  {row.name} ", text, re.MULTILINE) for row in failed.detectors)
    low_bits = "".join(re.findall(r"^  ([=\-.+#])[=\-.+#]{30}", text, re.MULTILINE))
    assert low_bits in ("#=" * 6, "=#" * 6)


def test_a_colour_terminal_gets_a_heat_map(failed):
    console = Console(file=io.StringIO(), width=80, force_terminal=True, color_system="256", no_color=False)
    assert terminal.render_for(console, failed).count("▀") == 2 * 6 * 31


def test_a_pass_says_how_much_it_covers():
    text = rngsdp.render(rngsdp.audit("good.bin", detectors="frequency"))
    assert "no flaw found in 8 KiB" in text and "no cryptographic strength" in text


def test_names_stay_text_in_the_terminal(batch):
    text = rngsdp.render(batch.rows[0].result)
    assert SHOWN in text.splitlines()[0]
    assert "\x1b" not in text + rngsdp.render(batch)
    assert SHOWN[:40] in "".join(ElementTree.fromstring(rngsdp.render(batch.rows[0].result, "svg")).itertext()).replace(
        "\xa0", " "
    )


def test_junit_has_a_case_for_each_row(batch):
    suite = ElementTree.fromstring(rngsdp.render(batch, "junit").encode()).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["2", "1", "1"]
    assert [(case.get("name"), case[0].tag) for case in suite] == [(SHOWN, "failure"), ("gone.bin", "error")]
    assert "examined" in suite[0][0].text


def test_an_inconclusive_audit_is_not_green_in_junit():
    assert "<error" in rngsdp.render(rngsdp.audit(b"", detectors="frequency"), "junit")


def test_names_stay_text_in_markdown(batch):
    for outcome in (batch, batch.rows[0].result):
        page = Page(MarkdownIt().enable("table").render(rngsdp.render(outcome, "markdown")))
        assert SHOWN in page.text
        assert "table" in page.tags and not {"script", "a", "em"} & set(page.tags)


def test_names_stay_text_in_csv(batch):
    rows = list(csv.DictReader(io.StringIO(rngsdp.render(batch, "csv"))))
    assert [(row["name"], row["verdict"]) for row in rows] == [("'" + SHOWN, "fail"), ("gone.bin", "error")]


def test_the_page_is_self_contained_and_names_stay_text(batch):
    result = batch.rows[0].result
    page = Page(rngsdp.render(batch, "html"))
    assert SHOWN in page.text and result.findings[0].description in page.text
    assert "script" not in page.tags
    assert len(page.links) >= 3 and all(link.startswith("data:image/svg+xml") for link in page.links)


def test_tiny_p_values_are_rounded_up():
    assert [wording.format_p(x) for x in (0, -1.301, -9.7, -12345.6)] == ["1", "0.05", "1e-9", "1e-12345"]
