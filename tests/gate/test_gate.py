import json
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import rngsdp
from rngsdp import testing


@pytest.fixture
def session(folder, monkeypatch):
    Path("pyproject.toml").write_text('[tool.rngsdp]\ndetectors = ["frequency"]\nmax-bytes = "16k"')
    monkeypatch.setattr(testing, "session", testing.Session(project=folder, evidence=folder / "the evidence"))


def odd_words():
    source = random.Random(1)
    return lambda: source.getrandbits(32) | 1


def test_a_sound_generator_passes_under_the_project_settings(session):
    result = testing.assert_random(random.Random(1))
    assert (result.bytes_read, [row.name for row in result.detectors]) == (16384, ["frequency"])


@pytest.mark.parametrize("arguments", [lambda: (odd_words(), {}), lambda: (None, {"gen": "randu", "seed": 3})])
def test_a_failure_prints_findings_and_commands_that_replay_them(session, run, arguments):
    source, options = arguments()
    with pytest.raises(AssertionError, match="rngsdp FAIL") as failure:
        testing.assert_random(source, **options)
    audit, verify = (shlex.split(line)[1:] for line in str(failure.value).splitlines() if line.startswith("  rngsdp "))
    (kept,) = Path("the evidence").glob("*/report.json")
    original, replayed = json.loads(kept.read_text()), json.loads(run("", *audit, "--json", "-").out)
    assert (replayed["sha256"], replayed["findings"]) == (original["sha256"], original["findings"])
    assert run("", *verify).code == 1


def test_the_replay_command_keeps_the_effort(session):
    with pytest.raises(AssertionError, match=r"rngsdp audit .* --effort 0\.5 "):
        testing.assert_random(odd_words(), effort=0.5)


def test_an_inconclusive_audit_does_not_pass_the_gate(session):
    with pytest.raises(AssertionError, match="INCONCLUSIVE"):
        testing.assert_random(random.Random(1).randbytes(100))


def test_ctrl_c_stops_the_caller():
    def interrupted():
        yield random.Random(1).randbytes(1 << 18)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rngsdp.audit(interrupted(), detectors="frequency")


def test_a_misspelt_option_is_an_error():
    with pytest.raises(rngsdp.RngsdpError, match="did you mean 'max_bytes'"):
        rngsdp.audit(gen="lcg", maxbytes=1024)


def test_the_installed_plugin_is_light_and_reads_the_project_of_the_tests(folder):
    project = folder / "project"
    project.mkdir()
    (project / "pyproject.toml").write_text('[tool.pytest.ini_options]\n[tool.rngsdp]\ndetectors = "frequency"')
    (project / "test_mine.py").write_text("""
import random, sys

def test_unrelated():
    assert not {"numpy", "numba", "typer", "msgspec", "rngsdp.running"} & set(sys.modules)

def test_sound(assert_random):
    result = assert_random(random.Random(1))
    assert (result.bytes_read, len(result.detectors)) == (4096, 1)

def test_constant(assert_random):
    assert_random(bytes(4096))
""")
    command = [sys.executable, "-m", "pytest", "project", "--rngsdp-max-bytes=4k", "--rngsdp-evidence=kept"]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    assert "1 failed, 2 passed" in output, output
    assert "Replay the audit" in output
    assert len(list(Path("kept").glob("*/flaw.witness"))) == 1
