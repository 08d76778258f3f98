import math
from types import SimpleNamespace

import numpy as np
import pytest

from rngsdp.proof.evidence import Evidence, Purse, instalment


def gambler(key, score):
    return SimpleNamespace(key=key, score=score)


def none_allowed(_):
    return False


def play(evidence):
    block = SimpleNamespace(start=evidence.position, stop=evidence.position + 1)
    evidence.settle(block, [account.witness.score(block) for account in evidence.open(block)])


@pytest.mark.parametrize("spread", [4, 16])
def test_instalments_sum_to_one(spread):
    assert 0.999 < sum(math.exp(instalment(index, spread)) for index in range(100_000)) <= 1


def test_all_stakes_ever_paid_stay_under_one():
    purses = [Purse(name, 0.5, [gambler(k, lambda _: 0.0) for k in range(2)]) for name in "ab"]
    evidence = Evidence(purses, 0.5, none_allowed)
    for index in range(300):
        for purse in purses:
            purse.admit([gambler((index, k), lambda _: 0.0) for k in range(3)], 10**9)
        play(evidence)
    assert 0.5 < math.exp(evidence.log_peak) <= 1


def test_restarts_and_retirements_keep_the_bound():
    rng = np.random.default_rng(0)

    def fair(_):
        return rng.normal(-0.5, 1)

    failures = 0
    for _ in range(400):
        purse = Purse("a", 1.0, [gambler("opening", fair)])
        evidence = Evidence([purse], 0.1, none_allowed)
        for index in range(60):
            purse.admit([gambler(rng.integers(20), fair)], index)
            play(evidence)
        failures += evidence.failed
    assert 0 < failures <= 40


def test_a_replacement_inherits_wealth_and_not_a_new_stake():
    purse = Purse("a", 1.0, [])
    evidence = Evidence([purse], 1e-9, none_allowed)
    purse.admit([gambler("lens", lambda _: -2.0)], 1)
    play(evidence)
    purse.admit([gambler("lens", lambda _: 0.0)], 2)
    play(evidence)
    assert evidence.log_total == pytest.approx(instalment(0, 4) - 2)


def test_an_allowed_witness_is_proven_but_fails_nothing():
    purse = Purse("a", 1.0, [])
    evidence = Evidence([purse], 1e-9, lambda _: True)
    purse.admit([gambler("lens", lambda _: 99.0)], 0)
    play(evidence)
    assert purse.accounts[0].proven_at == 1
    assert not evidence.failed


def test_evidence_refuses_a_block_out_of_turn_and_a_witness_that_has_seen_its_block():
    evidence, block = Evidence([Purse("a", 1.0)], 1e-9, none_allowed), SimpleNamespace(start=0, stop=10)
    with pytest.raises(RuntimeError, match="learned from"):
        evidence.admit("a", [], learned_until=10)
    evidence.open(block)
    with pytest.raises(RuntimeError, match="learned from"):
        evidence.admit("a", [], learned_until=0)
    evidence.settle(block, [])
    with pytest.raises(RuntimeError, match="once each"):
        evidence.open(block)
