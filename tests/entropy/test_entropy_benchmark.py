"""The plumbing of the entropy benchmark. Nothing here depends on how long anything takes."""

import sys

import pytest

from rngsdp import cli
from rngsdp.measuring.benchmark import entropy
from rngsdp.measuring.known_entropy import KNOWN_SOURCES


def test_the_peers_figures_are_read():
    output = (
        "Bitstring Markov Estimate: P_0 = 0.5\nBitstring Markov Estimate: min entropy = 0.99\n"
        "Literal Lag Prediction Estimate: min entropy = 3.5\nAssessed min entropy: 3.5\n"
    )
    assert entropy.nist_figures(output) == {("Bitstring", "markov"): 0.99, ("Literal", "lag"): 3.5}


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark pins processes to cores")
def test_it_runs_without_the_peer(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(entropy, "QUICK", entropy.EntropyPlan(2000, 1, 1000))
    monkeypatch.setattr(entropy, "SCALING", ["constant"])
    monkeypatch.setattr(entropy, "GENERATORS", ["philox"])
    monkeypatch.setattr(entropy, "KNOWN_SOURCES", KNOWN_SOURCES[:1])
    assert cli.run(["benchmark", "--quick", "--only", "entropy", "--out", str(tmp_path)]) == 0
    page = (tmp_path / "entropy-quick.md").read_text()
    assert "no ea_non_iid" in page and "| constant |" in page and "| fair bits | 1.0000 |" in page
