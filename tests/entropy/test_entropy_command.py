"""`rngsdp entropy` and `rngsdp.entropy`, as a user meets them."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rngsdp
from rngsdp import cli
from rngsdp.assessing import samples

SIZE = 7000
NIBBLES = np.random.default_rng(1).integers(16, size=SIZE, dtype=np.uint8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NIBBLES.tofile("nibbles.bin")


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = cli.run(["entropy", *map(str, arguments)])
        out, err = capsys.readouterr()
        return code, out, "".join(line for line in err.splitlines(True) if "compiling" not in line)

    return run


@pytest.fixture(scope="module")
def nibbles():
    return rngsdp.entropy(NIBBLES, bits=4)


def test_json_has_the_figures_in_bits_a_sample(run, nibbles):
    code, out, _ = run("nibbles.bin", "--bits", 4, "--json", "-", "--threads", 1)
    report = json.loads(out)
    assert (code, report["schema"], report["verdict"], len(report["estimates"])) == (0, 1, None, 10)
    assert 2.5 < report["sp800_90b"] == min(report["estimates"].values()) == nibbles.sp800_90b
    assert report["proven_at_most"] == 4 and len(report["symbol_estimates"]) == 7
    assert cli.run(["entropy", "nibbles.bin", "--json", "saved.json"]) == 0 and cli.run(["report", "saved.json"]) == 2


def test_the_gate_sets_the_exit_code(run, nibbles):
    for at_least, expected, word in ((nibbles.sp800_90b, 0, "PASS"), (nibbles.sp800_90b + 1e-6, 1, "FAIL")):
        code, out, _ = run("nibbles.bin", "--bits", 4, "--at-least", at_least)
        assert code == expected and out.startswith(f"rngsdp {word}")
        assert "No test proves a lower bound" in out and "no certification" in " ".join(out.split())


def test_a_guessed_width_decides_no_gate(run, nibbles):
    guessed = rngsdp.entropy(NIBBLES, at_least=0.1)
    assert (guessed.verdict, guessed.bits, guessed.estimates) == ("pass", 4, nibbles.estimates)
    code, out, _ = run("nibbles.bin", "--at-least", 2.5)
    assert code == 3 and "give --bits 4 or --bits 8" in out
    assert rngsdp.entropy(NIBBLES, at_least=3.99).verdict == "fail"


def test_wide_samples_are_estimated_on_eight_bits_and_bounded_whole():
    noise = np.random.default_rng(2).integers(256, size=SIZE, dtype=np.uint16)
    low, high = (rngsdp.entropy(noise << 8, low_bit=bit) for bit in (None, 8))
    assert (low.sp800_90b, low.assessed_bits, high.assessed_bits) == (0, (0, 7), (8, 15))
    assert high.estimates == rngsdp.entropy(noise.astype(np.uint8)).estimates
    assert 8 <= low.proven_at_most == high.proven_at_most < 10 and "low_bit" in low.notes[0]


def test_values_of_a_range_are_not_dithered():
    rolls = np.random.default_rng(3).integers(1, 7, SIZE)
    np.savetxt("rolls.txt", rolls, "%d")
    result = rngsdp.entropy("rolls.txt", range="dice")
    assert result.estimates == rngsdp.entropy(rolls - 1, bits=3).estimates and "1 to 6" in result.source.reading
    assert np.log2(6) <= result.proven_at_most < 2.7
    for stray in (7, 9):
        with pytest.raises(rngsdp.RngsdpError, match=rf"{stray} is outside range='1\.\.6'"):
            rngsdp.entropy([*rolls, stray], range="dice")


def test_characters_can_be_one_bit_samples():
    (NIBBLES % 2 + ord("0")).tofile("bits.txt")
    assert rngsdp.entropy("bits.txt", bits=1).estimates == rngsdp.entropy(NIBBLES, bits=1).estimates
    assert rngsdp.entropy("bits.txt", word=8).samples == SIZE // 8


@pytest.mark.parametrize("period", [[0], [200], [0, 255], [3, 1, 4, 1, 5, 9, 2, 6]])
def test_a_cycle_has_no_entropy(period):
    result = rngsdp.entropy(np.resize(np.array(period, np.uint8), SIZE), at_least=0.1)
    assert result.sp800_90b < 0.001 and result.proven_at_most < 0.02 and not result


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("missing.bin", "missing.bin"),
        ("nibbles.bin --at-least 0", "--at-least must be a positive"),
        ("nibbles.bin --at-least nan", "--at-least must be a positive"),
        ("nibbles.bin --bits 4 --at-least 5", "can never be met"),
        ("nibbles.bin --word 16 --at-least 9", "at most 8 bits"),
        ("nibbles.bin --low-bit 1", "wider than 8 bits"),
        ("nibbles.bin --word 16 --bits 12 --low-bit 5", "from 0 to 4"),
        ("nibbles.bin --json nibbles.bin", "an input"),
        ("floats.txt", "integer samples"),
        ("rounded.txt", "integer samples"),
        ("bits.txt", "give --bits 1"),
    ],
)
def test_bad_usage_gets_one_line(run, arguments, message):
    np.savetxt("floats.txt", np.random.default_rng(4).random(SIZE), "%.3f")
    np.savetxt("rounded.txt", np.random.default_rng(4).random(SIZE), "%.9f")
    (NIBBLES % 2 + ord("0")).tofile("bits.txt")
    code, out, err = run(*arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1) and message in err


def test_limits(run, monkeypatch):
    monkeypatch.setattr(samples, "MOST_SAMPLES", 5000)
    monkeypatch.setattr(samples, "STANDARD_SAMPLES", 2000)
    for source in (["nibbles.bin"], ["--gen", "philox", "--word", 8, "--max-bytes", 5001]):
        code, _, err = run(*source)
        assert code == 2 and "more than the 5,000 samples" in err and "--max-bytes" in err
    assert rngsdp.entropy("nibbles.bin", max_bytes=5000).samples == 5000
    assert rngsdp.entropy(gen="lcg").samples == 2000


def test_too_few_samples_and_a_dead_producer_are_inconclusive(run):
    Path("empty.bin").touch()
    Path("dies.py").write_text("import sys; sys.stdout.buffer.write(open('nibbles.bin', 'rb').read()); sys.exit(5)")
    for source in (["empty.bin"], ["nibbles.bin", "--max-bytes", 999], ["--cmd", f"{sys.executable} dies.py"]):
        code, out, _ = run(*source, "--at-least", 1, "--html", "page.html")
        assert code == 3 and out.startswith("rngsdp INCONCLUSIVE")


def test_a_file_name_stays_text(run):
    Path("nibbles.bin").rename("<i>[red]x.bin")
    _, out, _ = run("<i>[red]x.bin", "--html", "page.html")
    page = Path("page.html").read_text()
    assert "<i>[red]x.bin" in out and "<i>" not in page and "&lt;i&gt;" in page
    assert "data:image/svg+xml" in page and "LZ78Y" in page and "no certification" in page


def test_python_names_its_keywords_and_saves_reports(nibbles):
    assert {"at_least", "bits", "gen", "low_bit"} <= set(inspect.signature(rngsdp.entropy).parameters)
    with pytest.raises(rngsdp.RngsdpError, match="did you mean 'at_least'"):
        rngsdp.entropy(NIBBLES, atleast=1)
    rngsdp.save(nibbles, "saved.json")
    assert json.loads(Path("saved.json").read_text())["estimates"] == nibbles.estimates
    with pytest.raises(rngsdp.RngsdpError, match="json, html, text"):
        rngsdp.save(nibbles, "saved.xml")


def test_help_imports_nothing_heavy():
    code = "import sys; from rngsdp import cli; cli.run(['entropy', '--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
