"""Sound values of every expectation, rounded and printed in the ways that people do."""

import base64
import io
import uuid
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from rngsdp.expectations.charsets import BASE62
from rngsdp.measuring.calibration.streams import seeded_generator
from rngsdp.sources.base import Source
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

Rng = np.random.Generator
CHUNK = 1 << 12
"""Values or rows that are drawn at a time."""


class SoundSample(NamedTuple):
    draw: Callable[[Rng, int], Any]
    """An array, or bytes of text."""
    options: dict[str, Any]
    restart_every: int | None = None


def _sample(draw: Callable[[Rng, int], Any], form: str | None = None, **options: Any) -> SoundSample:
    """With a `form`, the values are printed."""
    return SoundSample(draw if form is None else lambda rng, count: _printed(draw(rng, count), form), options)


def _printed(values: Any, form: str) -> bytes:
    out = io.StringIO()
    out.writelines(form % value + "\n" for value in (values.tolist() if isinstance(values, np.ndarray) else values))
    return out.getvalue().encode()


def _orders(rng: Rng, count: int, size: int) -> np.ndarray:
    return rng.random((count // 8, size)).argsort(axis=1)


def _tokens(rng: Rng, count: int) -> np.ndarray:
    return np.array(list(BASE62))[rng.integers(62, size=(count // 8, 12))].view("U12").ravel()


def _pieces(rng: Rng, count: int) -> list[bytes]:
    data = rng.bytes(count)
    return [data[start : start + 16] for start in range(0, count, 16)]


def _steps(bits: int) -> Callable[[Rng, int], np.ndarray]:
    return lambda rng, count: rng.integers(2**bits, size=count) / 2**bits


SAMPLES = {
    "coin": _sample(lambda rng, n: rng.integers(2, size=n), range="0..1"),
    "dice, five to a row": _sample(lambda rng, n: rng.integers(1, 7, (n // 4, 5)), range="dice"),
    "boots of 40 coins": _sample(lambda rng, n: rng.integers(2, size=n), range="0..1")._replace(restart_every=40),
    "boots of 3 readings": _sample(lambda rng, n: rng.integers(300, size=n), range="0..299")._replace(restart_every=3),
    "six-digit codes": _sample(lambda rng, n: rng.integers(10**6, size=n), "%06d", range="0..999999"),
    "integers below 10^19": _sample(lambda rng, n: rng.integers(10**19, size=n, dtype="u8"), range=range(10**19)),
    "integers below 65,521, undeclared": _sample(lambda rng, n: rng.integers(65521, size=n)),
    "doubles": _sample(Rng.random),
    "doubles, rescaled": _sample(lambda rng, n: rng.uniform(0, 100, n) / 100),
    "doubles, less an added 1": _sample(lambda rng, n: rng.uniform(1, 2, n) - 1),
    "doubles as %.2g": _sample(Rng.random, "%.2g"),
    "doubles, to 3 decimals and then 2": _sample(lambda rng, n: rng.random(n).round(3).round(2)),
    "doubles, cut to 4 decimals": _sample(lambda rng, n: np.floor(rng.random(n) * 1e4) / 1e4),
    "32 bits as float32": _sample(lambda rng, n: _steps(32)(rng, n).astype("f4")),
    "24 bits as %f": _sample(_steps(24), "%f"),
    "20 bits to 6 decimals": _sample(lambda rng, n: _steps(20)(rng, n).round(6)),
    "15 bits to 4 decimals": _sample(lambda rng, n: _steps(15)(rng, n).round(4)),
    "float32 normals through their CDF": _sample(lambda rng, n: ndtr(rng.standard_normal(n, "f4").astype(float))),
    "normals": _sample(Rng.standard_normal, expect="norm"),
    "normals as float32": _sample(lambda rng, n: rng.standard_normal(n, "f4"), expect="norm"),
    "normals as %g": _sample(Rng.standard_normal, "%g", expect="norm"),
    "normals, cut to 2 decimals": _sample(lambda rng, n: np.trunc(rng.standard_normal(n) * 100) / 100, expect="norm"),
    "normals from 32 bits": _sample(lambda rng, n: ndtri(_steps(32)(rng, n) + 2.0**-33), expect="norm"),
    "exponentials from 24 bits": _sample(lambda rng, n: -np.log1p(-rng.random(n, "f4")), expect="expon"),
    "gammas to 6 decimals": _sample(lambda rng, n: rng.gamma(0.5, size=n).round(6), expect="gamma(0.5)"),
    "binomials": _sample(lambda rng, n: rng.binomial(301, 0.1, n), expect="binom(301, 0.1)"),
    "weights": _sample(lambda rng, n: rng.choice(3, n, p=[0.9, 0.09, 0.01]), expect=[90, 9, 1]),
    "shuffles of 4": _sample(lambda rng, n: _orders(rng, n, 4)),
    "shuffles of 52": _sample(lambda rng, n: _orders(rng, n, 52)),
    "draws of 5 from 12": _sample(lambda rng, n: _orders(rng, n, 12)[:, :5], expect="draws", range="0..11"),
    "sorted draws of 6 from 49": _sample(
        lambda rng, n: np.sort(_orders(rng, n, 49)[:, :6]), expect="draws", range="0..48"
    ),
    "base62 tokens": _sample(_tokens, "key_%s"),
    "base64 tokens": _sample(lambda rng, n: [base64.b64encode(one).decode() for one in _pieces(rng, n)], "%s"),
    "UUIDs": _sample(lambda rng, n: [uuid.UUID(bytes=one, version=4) for one in _pieces(rng, n)], "%s"),
}


def open_sample(name: str, seed: object) -> Source:
    """An endless stream, read as a user's would be."""
    sample, rng = SAMPLES[name], seeded_generator((name, seed))

    def chunks() -> Iterator[Any]:
        while True:
            yield sample.draw(rng, CHUNK)

    return open_source(SourceSpec(chunks(), **sample.options))
