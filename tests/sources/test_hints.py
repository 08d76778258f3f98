import numpy as np
import pytest
from sources.reading import read

from rngsdp.explaining.hints import plumbing_hints
from rngsdp.sources.catalogue import GENERATORS

VALUES = np.random.default_rng(1).integers(0, 2**32, 8192, np.uint32)
DATA = VALUES.tobytes()


def hints(target=None, **options):
    got, info = read(target, limit=1 << 15, **options)
    return plumbing_hints(got.tobytes(), info)


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        ((VALUES >> 1).tobytes(), {}, "use --word 32 --bits 31."),
        ((VALUES >> 1).tobytes(), {"word": 32}, "use --bits 31."),
        ((VALUES >> 17).tobytes(), {}, "use --word 32 --bits 15."),
        (VALUES.astype(np.uint64).tobytes(), {}, "use --word 64 --bits 32."),
        ((VALUES >> 1).byteswap().tobytes(), {}, "--bits 31 --byte-order big."),
        (bytes(byte & 1 for byte in DATA), {}, "use --word 8 --bits 1."),
        ((VALUES % 6 + 1).astype(np.uint8), {}, "--range 1..6."),
        (DATA.replace(b"\n", b"\r\n"), {}, "CRLF"),
        (DATA.decode("latin-1").encode(), {}, "text encoding"),
        (DATA.decode(errors="replace").encode(), {}, "text encoding"),
        (DATA.decode("latin-1").encode("ascii", "replace"), {}, "ASCII"),
        (DATA.decode("cp437").encode("utf-16"), {}, "UTF-16"),
        (DATA.hex().encode(), {"format": "raw"}, "leave out --format raw"),
        ((VALUES / 2**32).tobytes(), {}, "--format float64."),
        ((VALUES / 2**32).astype(np.float32).tobytes(), {}, "--format float32."),
        (DATA[:5000] * 9, {}, "every 5,000 bytes"),
        (bytes(4096), {}, "Every byte read is 0x00"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_plumbing_mistake_gets_its_one_hint(data, options, expected):
    (hint,) = hints(data, **options)
    assert expected in hint


@pytest.mark.parametrize("name", GENERATORS)
def test_a_generator_read_rightly_gets_none(name):
    assert hints(gen=name) == ()


def test_samples_read_at_their_width_get_none():
    assert hints(bytes(byte < 9 for byte in DATA), word=8, bits=1) == ()
