import random
import subprocess
import sys
import tomllib
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from sources import twins
from sources.reading import read, words

from rngsdp.errors import RngsdpError
from rngsdp.sources.catalogue import GENERATORS
from rngsdp.sources.spec import SourceSpec

VECTORS = tomllib.loads((Path(__file__).parent / "vectors.toml").read_text())
COMPILED = [name for name, generator in GENERATORS.items() if generator.factory[0] == "."]


def outputs(name, seed, count=10_000):
    return words(gen=name, seed=seed, limit=count * GENERATORS[name].word // 8)


@pytest.mark.parametrize("name", VECTORS)
def test_matches_its_outside_reference(name):
    for seed, expected in VECTORS[name]["seeds"].items():
        got = outputs(name, int(seed))
        assert [*got[:3], got[-1]][: len(expected)] == expected


@pytest.mark.parametrize("name", COMPILED)
def test_matches_its_slow_twin(name):
    seeds = GENERATORS[name].seeds
    for seed in (seeds[0], seeds[-1], 12345):
        assert outputs(name, seed, 1500) == list(islice(getattr(twins, name)(seed), 1500))


@pytest.mark.parametrize("name", ["PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"])
def test_numpy_generators_are_numpys(name):
    assert outputs(name.lower(), 7) == getattr(np.random, name)(7).random_raw(10_000).tolist()


def test_python_is_pythons():
    twin = random.Random(7)
    assert outputs("python", 7) == [twin.getrandbits(32) for _ in range(10_000)]


@pytest.mark.parametrize("name", GENERATORS)
def test_declares_its_true_width(name):
    got, info = read(gen=name, limit=1 << 12)
    assert (info.word, info.bits) == (GENERATORS[name].word, GENERATORS[name].bits)
    assert int(got.max()).bit_length() == info.bits


@pytest.mark.parametrize("name", COMPILED)
def test_state_carries_over_between_draws(name):
    draw = GENERATORS[name].start(5)
    assert np.concatenate([draw(count) for count in (1, 700, 0, 299)]).tolist() == outputs(name, 5, 1000)


@pytest.mark.parametrize(("name", "seed"), [("xorshift32", 0), ("minstd", 2**31 - 1), ("pcg64", -1), ("urandom", 1)])
def test_a_bad_seed_is_refused(name, seed):
    with pytest.raises(RngsdpError, match="seed"):
        read(gen=name, seed=seed)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(RngsdpError, match="did you mean 'xoshiro256_plus'"):
        SourceSpec(gen="xoshiro256+")
    with pytest.raises(RngsdpError, match="`rngsdp list` shows them all"):
        SourceSpec(gen="qqq")


def test_the_tables_import_nothing_heavy():
    code = "import sys, rngsdp.sources.spec; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
