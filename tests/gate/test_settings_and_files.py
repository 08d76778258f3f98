import json
import os
from pathlib import Path

import pytest

from rngsdp.errors import RngsdpError
from rngsdp.files import check_writable, write_whole
from rngsdp.running.config import make_settings
from rngsdp.running.settings import Settings
from rngsdp.units import format_size, parse_duration, parse_size


def test_sizes_and_durations():
    sizes = {"1048576": 2**20, "64MB": 2**26, "64m": 2**26, "1.5 GiB": 3 * 2**29, "2^30": 2**30, "1e6": 10**6}
    assert {text: parse_size(text) for text in sizes} == sizes
    assert [parse_duration(text) for text in ("90", "30s", "5m", "1.5h")] == [90, 30, 300, 5400]
    assert [format_size(size) for size in (0, 1023, 1536, 2**28)] == ["0 B", "1023 B", "1.5 KiB", "256 MiB"]


@pytest.mark.parametrize("text", ["", "64 bananas", "-1", "1.5", "2^", "2^9999", "1,000", "inf"])
def test_what_is_not_a_size(text):
    with pytest.raises(RngsdpError, match="not a size"):
        parse_size(text)


def test_options_override_the_nearest_pyproject(folder):
    text = '[tool.rngsdp]\r\nmax-bytes = "1MB"\r\nfalse_alarm = 1e-6\r\nallow = ["algebraic"]\r\n'
    Path("pyproject.toml").write_bytes(text.encode("utf-8-sig"))
    settings = make_settings({"false_alarm": 1e-3, "max_bytes": None}, folder / "src" / "deep")
    assert settings == Settings(max_bytes=2**20, false_alarm=1e-3, allow=("algebraic",))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("max-byte = 4096", "did you mean 'max-bytes'"),
        ("threads = true", "threads: True is not a whole number"),
        ("allow = 3", "not a name"),
        ('allow = ["algebriac"]', "'algebraic'"),
        ("alpha = ", "line 2"),
    ],
)
def test_a_bad_pyproject_is_an_error_that_names_it(run, line, cause):
    Path("pyproject.toml").write_text(f"[tool.rngsdp]\n{line}\n")
    ran = run("audit good.bin")
    assert ran.code == 2
    assert "pyproject.toml" in ran.err and cause in ran.err
    assert run("audit good.bin --detector frequency --no-config").code == 0


def test_an_allowed_recurrence_is_shown_but_a_statistical_flaw_still_fails(run):
    Path("pyproject.toml").write_text('[tool.rngsdp]\nallow = "algebraic"\ndetectors = ["parity", "frequency"]')
    allowed = run("audit --gen xoshiro256_plus --max-bytes 32k --json -")
    report = json.loads(allowed.out)
    assert (allowed.code, report["bytes_read"]) == (0, 32768)
    assert {(one["kind"], one["allowed"]) for one in report["findings"]} == {("algebraic", True)}
    assert run("audit bad.bin").code == 1


def test_a_failed_write_leaves_the_old_file_and_no_litter(folder, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = {path: path.read_bytes() for path in folder.iterdir()}
    check_writable("new.json")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(RngsdpError, match="No space left"):
        write_whole("good.bin", b"new")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_links_modes_and_named_pipes_survive_a_write():
    Path("link").symlink_to("good.bin")
    Path("good.bin").chmod(0o600)
    write_whole("link", b"new")
    assert Path("link").is_symlink()
    assert (Path("good.bin").read_bytes(), Path("good.bin").stat().st_mode & 0o777) == (b"new", 0o600)

    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole("pipe", b"through")
        assert reader.read() == b"through"
