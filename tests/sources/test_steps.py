"""Decoding gives plain values, and raw input passes through all three steps without a copy."""

import subprocess
import sys

import numpy as np
import pytest
from sources.reading import finished, read

from rngsdp.errors import RngsdpError
from rngsdp.expectations.declared import Declared
from rngsdp.expectations.interpret import interpret
from rngsdp.expectations.reads import from_chunks
from rngsdp.expectations.values import Floats, Integers
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats.decoding import decode
from rngsdp.sources.formats.options import Decoding


@pytest.mark.parametrize(
    ("text", "kind", "width", "expected"),
    [
        (b"roll\n3\n\n-700\n5\n", Integers, None, [(2, 3), (4, -700), (5, 5)]),
        (b"00ff 1a2b\n" * 4, Integers, 16, [(line, value) for line in (1, 2, 3, 4) for value in (0xFF, 0x1A2B)]),
        (b"type: o\nnumbit: 5\n17\n", Integers, 5, [(3, 15)]),
        (b"2.5\n-0.25\n", Floats, None, [(1, 2.5), (2, -0.25)]),
    ],
)
def test_a_decoder_gives_the_values_as_written_with_their_lines(text, kind, width, expected):
    values = finished(decode(ByteStream(from_chunks([text])), Decoding()))
    got = [pair for batch in values.batches for pair in zip(batch.lines, batch.values, strict=True)]
    assert (type(values), getattr(values, "width", None), got) == (kind, width, expected)


@pytest.mark.parametrize("word", [None, 32])
def test_raw_input_is_read_straight_into_the_callers_buffer(word):
    stream = ByteStream(from_chunks([np.random.default_rng(1).bytes(4096)]))
    values = finished(decode(stream, Decoding(word=word)))
    assert finished(interpret(values, Declared(word))).readinto == stream.readinto


def test_raw_input_needs_no_compiler():
    code = (
        "import sys; from rngsdp.sources.opening import open_source, SourceSpec\n"
        "open_source(SourceSpec(bytes(9))); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_later_block_that_holds_no_numbers_is_named():
    with pytest.raises(RngsdpError, match="not an array of object"):
        read(iter([np.arange(9), None]))
