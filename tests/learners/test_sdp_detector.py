import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from rngsdp.learners.base import PROMISING
from rngsdp.learners.searches import receptive_fields
from rngsdp.proof.block import Block, Layout
from rngsdp.proof.witnesses.sdp import SdpWitness
from rngsdp.running.engine import run_audit
from rngsdp.running.settings import Settings
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec


def audit(spec, **settings):
    with open_source(spec) as source:
        return run_audit(source, Settings(detectors=("sdp",), **settings))


def noise_block(seed, size=1 << 15, start=0, layout=None):
    data = np.random.default_rng(seed).integers(256, size=size, dtype=np.uint8)
    return Block(data, start, start + size, layout or Layout(), str(seed).encode())


@pytest.fixture(scope="module")
def lcg():
    return audit(SourceSpec(gen="lcg"), alpha=0.005, max_bytes=256 << 10)


def test_lcg_is_rejected_and_its_low_bit_is_plain_to_see(lcg):
    assert lcg.verdict == "fail"
    assert lcg.detectors[0].rejection_rate >= 0.99
    assert "bit 0 alternates" in lcg.findings[0].description
    field = np.array(lcg.fields[0].values)
    assert field.shape == (31, 31)
    assert (field[1:, 0] * field[:-1, 0] < 0).all()


def test_random_is_rejected_at_alpha():
    result = audit(SourceSpec(gen="random"), max_bytes=1 << 20)
    row = result.detectors[0]
    assert result.verdict == "pass"
    assert row.images > 500
    assert stats.binomtest(row.rejections, row.images, 0.05).pvalue > 1e-3


def test_a_late_fault_is_caught():
    words = np.random.default_rng(0).integers(1 << 32, size=12 << 20, dtype=np.uint32)
    words[5 << 20 :] &= ~np.uint32(1 << 9)
    assert audit(SourceSpec(words)).findings[0].description.startswith("Bit 9 of")


@pytest.mark.parametrize("layout", [Layout(), Layout(8, 5), Layout(64, 11)])
def test_noise_earns_no_proposal_and_uniform_p_values(layout):
    (search,) = receptive_fields.searches(layout)
    lead = search.run(search.sample(noise_block(0, 1 << 16, layout=layout), 0), 0)
    assert lead.score < PROMISING
    p_values = np.concatenate([lead.train().p_values(noise_block(seed, layout=layout)) for seed in range(1, 60)])
    assert stats.kstest(p_values, "uniform").pvalue > 1e-3


def test_the_score_is_an_e_value(lcg):
    fields = _witness(lcg)
    witness = SdpWitness(fields.grid, fields.fields[:4], np.full(4, 0.2), np.full(4, 1.2))
    e_values = np.exp([witness.score(noise_block(seed, 256)) for seed in range(3000)])
    assert e_values.std() > 0.3
    assert abs(e_values.mean() - 1) < 4 * stats.sem(e_values)


def test_only_fresh_bytes_are_scored(lcg):
    block = replace(noise_block(0, 4096), start=1024)
    other_past = replace(block, data=np.concatenate([np.zeros(1024, np.uint8), block.fresh]))
    assert _witness(lcg).score(block) == _witness(lcg).score(other_past) < 0
    assert _witness(lcg).score(noise_block(0, 64)) == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data["fields"].__setitem__(1, data["fields"][0]),
        lambda data: data["fields"].__setitem__(0, "AAAA"),
        lambda data: data["variances"].__setitem__(0, float("nan")),
        lambda data: data["means"].pop(),
        lambda data: data["grid"].update(low=9),
        lambda data: data.pop("grid"),
    ],
)
def test_a_damaged_witness_is_refused(lcg, damage):
    data = _witness(lcg).to_data()
    damage(data)
    with pytest.raises((ValueError, KeyError)):
        SdpWitness.from_data(data)


def _witness(result):
    saved = json.loads(json.dumps(result.findings[0].witness))
    return SdpWitness.from_data(saved["data"])
