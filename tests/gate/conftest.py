import random
from pathlib import Path
from typing import NamedTuple

import pytest

import rngsdp
from rngsdp import cli


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in an empty project that holds a sound capture and a biased one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    Path("pyproject.toml").touch()
    noise = random.Random(1).randbytes(8192)
    Path("good.bin").write_bytes(noise)
    Path("bad.bin").write_bytes(bytes(byte | 1 for byte in noise))
    return tmp_path


@pytest.fixture
def run(capsys):
    """Runs a command line in this process. A single string is split at spaces."""

    def run(line, *more):
        code = cli.run([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        return Ran(code, out, "".join(line for line in err.splitlines(True) if "compiling" not in line))

    return run


@pytest.fixture(scope="session")
def failed():
    return rngsdp.audit(gen="lcg")
