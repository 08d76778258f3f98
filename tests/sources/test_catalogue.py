import random
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from sources.reading import read, words

from rngsdp.errors import RngsdpError
from rngsdp.sources.catalogue import GENERATORS
from rngsdp.sources.catalogue.state import MASK64, expand
from rngsdp.sources.spec import SourceSpec

VECTORS = tomllib.loads((Path(__file__).parent / "vectors.toml").read_text())


def outputs(name, seed, count=10_000):
    return words(gen=name, seed=seed, limit=count * GENERATORS[name].word // 8)


@pytest.mark.parametrize("name", VECTORS)
def test_matches_its_outside_reference(name):
    for seed, expected in VECTORS[name]["seeds"].items():
        got = outputs(name, int(seed))
        assert [*got[:3], got[-1]][: len(expected)] == expected


def mwc1616(seed):
    high, low = (1 + word % (18030 * 2**16 - 2) for word in expand(seed, 2))
    while True:
        high, low = 18030 * (high % 2**16) + (high >> 16), 30903 * (low % 2**16) + (low >> 16)
        yield high % 2**16 << 16 | low % 2**16


def mwc256(seed):
    x, y, z, carry = *expand(seed, 3), 1
    while True:
        yield z
        x, y, (carry, z) = y, z, divmod(0xFFF62CF2CCC0CDAF * x + carry, 2**64)


def xorshift128_plus(seed):
    x, y = expand(seed, 2)
    while True:
        x ^= x << 23 & MASK64
        x, y = y, x ^ y ^ x >> 17 ^ y >> 26
        yield x + y & MASK64


@pytest.mark.parametrize("twin", [mwc1616, mwc256, xorshift128_plus])
def test_matches_its_slow_twin(twin):
    stream = twin(MASK64)
    assert outputs(twin.__name__, MASK64, 1000) == [next(stream) for _ in range(1000)]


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


@pytest.mark.parametrize("name", [name for name, entry in GENERATORS.items() if entry.factory[0] == "."])
def test_state_carries_over_between_draws(name):
    draw = GENERATORS[name].start(5)
    assert np.concatenate([draw(count) for count in (1, 700, 0, 299)]).tolist() == outputs(name, 5, 1000)


@pytest.mark.parametrize(("name", "seed"), [("xorshift32", 0), ("minstd", 2**31 - 1), ("pcg64", -1), ("urandom", 1)])
def test_a_bad_seed_is_refused(name, seed):
    with pytest.raises(RngsdpError, match="seed"):
        read(gen=name, seed=seed)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(RngsdpError, match="did you mean xoshiro256_plus"):
        SourceSpec(gen="xoshiro256+")


def test_the_tables_import_nothing_heavy():
    code = "import sys, rngsdp.sources.spec; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
