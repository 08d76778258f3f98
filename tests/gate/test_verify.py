import json
from pathlib import Path

import pytest

import rngsdp
from rngsdp.reporting.witness_file import SavedFinding, Witnesses
from rngsdp.running.verification import bytes_needed

STORED = Path(__file__).parent / "stored" / "xorshift32-1.witness"


def test_a_saved_flaw_shows_at_another_seed_and_is_gone_from_a_sound_generator(run):
    assert run("audit --gen xorshift32 --detector parity --witness flaw.witness").code == 1
    again = run("verify flaw.witness --gen xorshift32 --seed 99")
    assert again.code == 1 and "still there" in again.out
    fixed = run("verify flaw.witness --gen pcg32 --max-bytes 1M")
    assert fixed.code == 0 and "is gone" in fixed.out


def test_a_witness_file_of_version_1_still_replays():
    assert rngsdp.verify(STORED, gen="xorshift32", seed=7).verdict == "fail"


def test_a_flaw_is_never_gone_on_too_little_data(failed):
    result = rngsdp.verify(failed, gen="pcg32", bits=31, max_bytes=failed.bytes_read - 4)
    assert result.verdict == "inconclusive"
    assert "to call this flaw gone" in result.reason


def test_the_data_needed_grows_with_a_late_proof_and_a_stricter_bound():
    witnesses = Witnesses("late", 1 << 20, 1e-3, (SavedFinding("", 1 << 20, {}),))
    assert bytes_needed(witnesses, 0.1) == 4 << 20
    assert bytes_needed(witnesses, 1e-9) == pytest.approx(12 << 20, abs=1)


def test_project_policy_cannot_excuse_a_saved_flaw(run):
    Path("pyproject.toml").write_text('[tool.rngsdp]\nallow = ["parity"]')
    assert run("verify --gen xorshift32", STORED).code == 1


def test_a_pass_leaves_an_older_witness_file_alone(run):
    Path("flaw.witness").write_bytes(STORED.read_bytes())
    ran = run("audit good.bin --detector frequency --witness flaw.witness")
    assert ran.code == 0 and "no witness was written" in ran.err
    assert Path("flaw.witness").read_bytes() == STORED.read_bytes()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "not a witness file"),
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"word":32', '"word":64'), "checksum"),
        (lambda text: text.replace('"rngsdp_witness":1', '"rngsdp_witness":2'), "version 2, newer"),
        (lambda text: '{"a":' * 100_000, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_clear_error(run, damage, cause):
    Path("flaw.witness").write_text(damage(STORED.read_text()))
    ran = run("verify flaw.witness good.bin")
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert cause in ran.err


def test_a_file_that_an_editor_reformatted_still_replays():
    Path("flaw.witness").write_text(json.dumps(json.loads(STORED.read_text()), indent=4), "utf-16", newline="\r\n")
    assert rngsdp.verify("flaw.witness", gen="xorshift32").verdict == "fail"
