"""The pytest plugin. pytest loads it in every run, so it imports nothing of the audit."""

from pathlib import Path

import pytest

from rngsdp import testing
from rngsdp.errors import RngsdpError
from rngsdp.units import parse_size


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rngsdp", "randomness gates")
    group.addoption("--rngsdp-max-bytes", metavar="SIZE", help="bytes for each assert_random that sets no max_bytes")
    group.addoption("--rngsdp-evidence", metavar="DIR", help="keep the evidence of failed gates here")


def pytest_configure(config: pytest.Config) -> None:
    previous, evidence = testing.session, config.getoption("rngsdp_evidence")
    size = config.getoption("rngsdp_max_bytes")
    try:
        max_bytes = None if size is None else parse_size(size)
    except RngsdpError as error:
        raise pytest.UsageError(f"--rngsdp-max-bytes: {error}") from error
    testing.session = testing.Session(
        project=config.rootpath,
        max_bytes=max_bytes,
        evidence=Path(evidence).absolute() if evidence else None,
    )
    config.add_cleanup(lambda: setattr(testing, "session", previous))


@pytest.fixture(scope="session")
def assert_random() -> testing.AssertRandom:
    """`rngsdp.testing.assert_random`: fails the test unless an audit of its argument passes."""
    return testing.assert_random
