"""An error names an option as a flag on the command line, and as a keyword in Python."""

import bz2
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import numpy as np
import pytest
from sources.reading import lines, read

from rngsdp.errors import ON_COMMAND_LINE, RngsdpError
from rngsdp.sources.opening import open_source
from rngsdp.sources.spec import SourceSpec

VALUES = np.random.default_rng(1).integers(0, 2**32, 1000, np.uint32)
ROLLS = VALUES % 6 + 1
TABLE = b"n,value\n" + b"".join(b"%d,%d\n" % row for row in enumerate(VALUES.tolist()))


def on_command_line(function, *arguments, **options):
    context = copy_context()
    context.run(ON_COMMAND_LINE.set, True)
    return context.run(function, *arguments, **options)


def error_of(target, options):
    with pytest.raises(RngsdpError) as caught:
        read(target, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("target", "options", "flags", "keywords"),
    [
        (None, {}, "--gen or --cmd", "`gen` or `cmd`"),
        ("-", {"word": 1.5}, "--word must be an integer", "`word` must be an integer"),
        ("-", {"byte_order": "middle"}, "--byte-order must be one of", "`byte_order` must be one of"),
        ("-", {"bits": 99}, "--bits must be from", "`bits` must be from"),
        ("-", {"bits": 3, "range": "dice"}, "--range or --bits", "`range` or `bits`"),
        ("-", {"range": "six"}, "--range takes both ends", "`range` takes both ends"),
        ("-", {"stream_mode": "jump"}, "--stream-mode does not apply", "`stream_mode` does not apply"),
        (None, {"gen": "lcg", "format": "hex"}, "--format does not apply: --gen", "`format` does not apply: `gen`"),
        (None, {"gen": "lcg", "streams": 0}, "--streams must be", "`streams` must be"),
        (None, {"gen": "lcg", "stream_mode": "jump"}, "--stream-mode jump needs", "stream_mode='jump' needs"),
        (None, {"gen": "lcg", "word": 16}, "--word 16 does not apply", "word=16 does not apply"),
        (None, {"gen": "lcg", "bits": 40}, "--bits 40 is more", "bits=40 is more"),
        (None, {"cmd": " "}, "--cmd is empty", "`cmd` is empty"),
        (None, {"cmd": "x {seed}", "stream_mode": "spawn"}, "--stream-mode spawn needs", "stream_mode='spawn' needs"),
        (VALUES.tobytes(), {"byte_order": "big"}, "--byte-order big needs --word", "byte_order='big' needs `word`"),
        (bz2.compress(b"1"), {}, "give --format raw to", "give format='raw' to"),
        (b"y\n" * 999, {}, "takes --format raw)", "takes format='raw')"),
        (b"y\n" * 999, {"format": "hex"}, "valid for --format hex", "valid for format='hex'"),
        (TABLE, {}, "with --column all", "with column='all'"),
        (lines(ROLLS), {}, "as in --range 1..6", "as in range='1..6'"),
        (VALUES.astype(int) % 10**9, {}, "--range LOW..HIGH or --bits", "range='LOW..HIGH' or `bits`"),
        (ROLLS, {"range": "1..5"}, "outside --range 1..5", "outside range='1..5'"),
        ([0, 1] * 40_000 + [2], {}, "give --range", "give `range`"),
        (VALUES / 2**32, {"word": 32}, "--word does not apply", "`word` does not apply"),
        ((VALUES / 2**32).astype("f4"), {"bits": 40}, "--bits 40 is more", "bits=40 is more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_the_option_as_the_user_would_type_it(target, options, flags, keywords):
    assert flags in on_command_line(error_of, target, options)
    in_python = error_of(target, options)
    assert keywords in in_python
    assert "--" not in in_python


def test_a_read_on_another_thread_spells_as_the_opener_does():
    with (
        on_command_line(open_source, SourceSpec([7, *ROLLS.tolist()], range="dice")) as source,
        ThreadPoolExecutor(1) as reader,
        pytest.raises(RngsdpError, match=r"outside --range 1\.\.6"),
    ):
        reader.submit(source.readinto, memoryview(bytearray(8))).result()


def test_what_a_report_stores_is_the_same_from_both(tmp_path):
    (path := tmp_path / "table.csv").write_bytes(TABLE)
    options = {"column": "value", "range": range(2**32)}
    info = read(path, **options)[1]
    assert info == on_command_line(read, path, **options)[1]
    assert info.arguments == (str(path), "--range", "0..4294967295", "--column", "value")
