import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rngsdp.cli.commands import COMMANDS
from rngsdp.detectors import DETECTORS
from rngsdp.sources.catalogue import GENERATORS

QUICK = "--detector frequency"
PROGRAM = [sys.executable, "-m", "rngsdp"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


@pytest.mark.parametrize(
    ("source", "code", "verdict"),
    [("good.bin", 0, "PASS"), ("bad.bin", 1, "FAIL"), ("good.bin --min-bytes 1M", 3, "INCONCLUSIVE")],
)
def test_the_exit_code_is_the_verdict(run, source, code, verdict):
    ran = run(f"audit {source} {QUICK}")
    assert (ran.code, ran.out.split()[1], ran.err) == (code, verdict, "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "name a command"),
        ("audt", "'audit'"),
        ("audit missing.bin", "missing.bin"),
        ("audit .", "folder"),
        ("audit good.bin --bogus", "--bogus"),
        ("audit good.bin --gen lcg", "one source"),
        ("audit --gen pcg46", "pcg64"),
        ("audit good.bin --max-bytes 64bananas", "not a size"),
        ("audit good.bin --false-alarm 2", "between 0 and 1"),
        ("audit good.bin --detector frequncy", "'frequency'"),
        ("audit good.bin --seeds 0..3", "--gen or --cmd"),
        ("audit --gen lcg --seeds 3..0", "rising range"),
        ("audit --gen lcg --seeds 0..99999999999", "at most"),
        ("audit --gen lcg --seeds 0..3 --seed 1", "either"),
        ("audit good.bin --scheduler inproc://unused", "runs a batch"),
        ("audit --gen pcg64 --max-bytes 1P --html nowhere/page.html", "no folder nowhere"),
        ("audit good.bin --json .", "is a folder"),
        ("audit good.bin --json - --csv -", "taken by --json"),
        ("list generator", "'generators'"),
    ],
)
def test_a_mistake_gets_one_line_and_code_2(run, line, cause):
    ran = run(line)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


def test_a_crash_is_never_a_verdict(run, monkeypatch):
    monkeypatch.setattr("rngsdp.running.engine.run_audit", lambda *_: 1 / 0)
    ran = run("audit good.bin")
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert "internal error: ZeroDivisionError" in ran.err


@pytest.mark.parametrize("line", ["good.bin --json good.bin", "--json good.bin bad.bin", "--csv rolls.csv bad.bin"])
def test_a_report_never_replaces_a_capture(run, folder, line):
    Path("rolls.csv").write_text("1\n6\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run(f"audit {line}").code == 2
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_reports_replace_older_reports(run):
    line = f"audit bad.bin {QUICK} --json a --junit b --markdown c --csv d.csv --text e.txt --svg f --witness g"
    assert [run(line).code, run(line).code] == [1, 1]


def test_json_is_alone_on_standard_output_even_if_the_generator_prints(run):
    Path("noisy.py").write_text("print('hello')\ndef zero():\n    return bytes(4096)\n")
    ran = run(f"audit --gen noisy.py:zero {QUICK} --json -")
    assert (json.loads(ran.out)["verdict"], ran.err) == ("fail", "hello\n")


def test_list_names_every_generator_and_detector_within_80_columns(run):
    lines = run("list").out.splitlines()
    assert {*GENERATORS, *DETECTORS} <= {line.split()[0] for line in lines if line}
    assert max(map(len, run("list generators").out.splitlines())) <= 80


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run, command):
    ran = run(f"{command} --help")
    assert ran.code == 0
    assert ran.out.startswith(f"Usage: rngsdp {command}")


def test_emit_writes_the_words_or_packs_their_counted_bits(capsysbinary):
    from rngsdp.cli import run

    assert run(["emit", "--gen", "pcg64", "--seed", "5", "--max-bytes", "300000"]) == 0
    assert capsysbinary.readouterr().out == np.random.PCG64(5).random_raw(37500).astype("<u8").tobytes()

    assert run(["emit", "--gen", "pcg64", "--seed", "5", "--bits", "31", "--pack", "--max-bytes", "310000"]) == 0
    joined = int.from_bytes(capsysbinary.readouterr().out, "little")
    words = np.random.PCG64(5).random_raw(80000).tolist()
    assert all(joined >> (31 * at) & (2**31 - 1) == words[at] % 2**31 for at in (0, 1, 32768, 79999))


def test_help_list_and_usage_errors_import_nothing_heavy():
    script = """
import sys, rngsdp, rngsdp.testing
assert not {"typer", "rich", "dataclasses"} & set(sys.modules)
from rngsdp.cli import run
codes = [run(line.split()) for line in ("--help", "audit --help", "verify --help", "list", "audit --gen lgc")]
assert codes == [0, 0, 0, 0, 2], codes
assert not {"numpy", "numba", "scipy", "matplotlib", "msgspec"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_compiling_is_announced_once_and_only_when_it_happens():
    Path("job.py").write_text("""
from rngsdp.cli.streams import announce_compiling
from rngsdp.jit import kernel
announce_compiling()
@kernel
def one(): return 1
@kernel
def two(): return 2
one(), two()
""")
    runs = [subprocess.run([sys.executable, "job.py"], capture_output=True, text=True, check=True) for _ in range(2)]
    assert [done.stderr.count("compiling") for done in runs] == [1, 0]


def test_an_empty_pipe_is_inconclusive_in_one_line():
    done = subprocess.run([*PROGRAM, "audit", *QUICK.split()], input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("\n"), done.stderr) == (3, 1, "")


@posix
@pytest.mark.parametrize(("line", "code"), [(f"audit good.bin {QUICK} --json kept.json", 2), ("emit --gen pcg64", 0)])
def test_a_closed_output_pipe_loses_no_file(line, code):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, *line.split()], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert done.returncode == code
    assert ("pipe was closed" in done.stderr) == Path("kept.json").exists() == (code == 2)
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_inconclusive_and_still_reports(number):
    command = [*PROGRAM, "audit", *QUICK.split(), "--json", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdin.write(np.random.default_rng(1).bytes(2 << 20))  # Returns once the audit is under way.
        child.send_signal(number)
        report = json.load(child.stdout)
        assert b"Traceback" not in child.stderr.read()
    assert (child.returncode, report["verdict"], report["reason"]) == (3, "inconclusive", "interrupted")
