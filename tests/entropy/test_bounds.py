"""The proven upper bound: that it is one, and that it is tight enough to be of use."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

import rngsdp
from rngsdp.estimating import bounds
from rngsdp.measuring.known_entropy import KNOWN_SOURCES


@pytest.mark.parametrize("width, size", [(1, 8), (2, 4), (3, 3)])
def test_each_context_model_is_a_distribution_on_captures(width, size, monkeypatch):
    monkeypatch.setattr(bounds, "TABLE_BITS", 7)
    captures = (np.array(one, np.uint8) for one in itertools.product(range(2**width), repeat=size))
    wealth = [[2**model.saved for model in bounds.context_models(capture, width)] for capture in captures]
    assert np.mean(wealth, axis=0) == pytest.approx([1] * 4)


def test_a_context_never_guesses_what_it_learned_from():
    """In a large table most contexts come once, and a guess that had seen their followers would be right."""
    samples = np.random.default_rng(1).integers(256, size=5000, dtype=np.uint8)
    assert max(model.right for model in bounds.context_models(samples, 8)) < 45


@pytest.mark.parametrize("chance", [1 / 256, 0.5, 0.98, 1.0])
def test_the_guessing_bound_misses_no_more_often_than_its_level(chance):
    missed = [right for right in range(401) if bounds.by_guessing(right, 400, 0.05) < -math.log2(chance)]
    assert stats.binom.pmf(missed, 400, chance).sum() <= 0.05


@pytest.mark.parametrize("source", KNOWN_SOURCES, ids=lambda source: source.name)
def test_the_bound_covers_a_known_entropy(source):
    result = rngsdp.entropy(source.draw(np.random.default_rng(1), 8000), bits=source.bits, false_alarm=0.01)
    assert source.min_entropy <= result.proven_at_most <= source.bits
    assert min(result.bounds["witnesses"], result.bounds["contexts"]) >= source.min_entropy
    assert result.proven_at_most < source.min_entropy + 1.5


@pytest.mark.parametrize("bits", [1, 3, 8, 12, 31])
def test_the_witnesses_save_no_more_than_the_samples_hold(bits):
    """The lowest bit is random and the others are stuck, so the bound may not fall below 1, whatever the padding."""
    samples = np.random.default_rng(bits).integers(2, size=4000, dtype=np.uint32)
    assert 1 <= rngsdp.entropy(samples, bits=bits).bounds["witnesses"] <= max(1, bits - 1)


def test_a_linear_congruential_generator_is_refuted_and_a_cipher_is_not():
    java, philox = (rngsdp.entropy(gen=name, word=8, max_bytes=60_000, at_least=4) for name in ("java", "philox"))
    assert java.sp800_90b > 5 and java.proven_at_most < 4 and java.verdict == "fail"
    assert "refuted" in rngsdp.render(java)
    assert philox.proven_at_most > 7.9 and philox.verdict == "pass"
