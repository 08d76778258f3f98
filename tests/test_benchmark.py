"""The benchmark's plumbing. Nothing here depends on how long anything takes."""

import sys

import numpy as np
import planted
import pytest

import rngsdp
from rngsdp import cli
from rngsdp.errors import RngsdpError
from rngsdp.learners.roster import LADDERS
from rngsdp.measuring.benchmark import composed, composer, detection, interfaces, stopwatch, suite

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark pins processes to cores")


def test_a_pipeline_is_fed_pinned_and_measured():
    program = "import os, sys; data = b'x' * 10**8; print(len(sys.stdin.read()), len(os.sched_getaffinity(0)))"
    timing = stopwatch.timed([sys.executable, "-c", program], ["echo", "abc"], cores=1)
    assert timing.output == "4 1\n" and timing.peak_bytes > 10**8


def test_a_crash_is_not_a_timing():
    with pytest.raises(RngsdpError, match="exited with 7"):
        stopwatch.timed([sys.executable, "-c", "exit(7)"])


def test_the_peers_first_failure_is_read():
    clean = "length= 1 kibibyte (2^10 bytes), time= 0.1 seconds\n  no anomalies in 6 test result(s)\n"
    failing = "length= 2 kibibytes (2^11 bytes), time= 0.2 seconds\n  BRank(12):128(1)  R=+99  FAIL !!\n"
    assert detection.first_failure(clean) is None
    assert detection.first_failure(clean + failing + clean) == 11


@pytest.mark.parametrize("name", interfaces.TEXT_FORMATS)
def test_the_text_inputs_are_sound_and_of_the_stated_size(name, tmp_path):
    characters, write = interfaces.TEXT_FORMATS[name]
    path = tmp_path / "input.txt"
    size = path.write_text(write(np.random.default_rng(0).integers(2**32, size=2000, dtype=np.uint32)) + "\n")
    assert size == pytest.approx(2000 * characters, rel=0.05)
    assert rngsdp.audit(path, column="x" if "CSV" in name else None, detectors=["frequency"]).verdict == "pass"


def test_it_runs_without_the_peer_and_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(suite, "GENERATORS", ["java", "pcg32"])
    monkeypatch.setattr(suite, "QUICK", suite.QUICK._replace(size=1 << 12))
    assert cli.run(["benchmark", "--quick", "--only", "detection", "--out", str(tmp_path)]) == 0
    assert "RNG_test is not on the PATH" in capsys.readouterr().err
    page = (tmp_path / "detection-quick.md").read_text()
    assert "| java | 1 KiB | lattice |  |" in page and "| pcg32 | pass |" in page
    assert (tmp_path / "detection.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("index", range(24))
def test_a_composed_generator_runs_its_program(index):
    recipe, c = composer.compose("practice", index), composer
    bits = recipe.state_bits
    start = (np.random.PCG64(0).random_raw(c.REGISTERS + c.RING) >> np.uint64(64 - bits)).tolist()
    state, ring, words = start[: c.REGISTERS], start[c.REGISTERS :], []
    operations = {
        c.ADD: lambda x, k: x + state[k],
        c.SUBTRACT: lambda x, k: x - state[k],
        c.XOR: lambda x, k: x ^ state[k],
        c.TIMES: lambda x, k: (x | 1) * (state[k] | 1),
        c.COPY: lambda x, k: state[k],
        c.PLUS: lambda x, k: x + k,
        c.SCALE: lambda x, k: x * k,
        c.ROTATE: lambda x, k: x << k | x >> bits - k,
        c.FOLD_DOWN: lambda x, k: x ^ x >> k,
        c.FOLD_UP: lambda x, k: x ^ x << k,
        c.RECALL: lambda x, k: ring[-k],
        c.LOOK_UP: lambda x, k: ring[-1 - (x & k)],
        c.REMEMBER: lambda x, k: ring.append(x) or x,
    }
    for _ in range(c.RING + 20):
        for operation, target, operand in recipe.program:
            state[target] = operations[operation](state[target], operand) % 2**bits
        words.append(state[0] >> recipe.shift)
    assert recipe.words(20).tolist() == words[c.RING :]
    assert recipe == composer.compose("practice", index) != composer.compose("held out", index)


def test_a_ladder_is_credited_only_with_what_it_catches():
    words = planted.truncated_lcg(2048)
    assert composed.catches_alone(LADDERS["lattices"], words)
    assert not composed.catches_alone(LADDERS["windows"], words)
