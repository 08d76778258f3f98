import bz2
import gzip
import io
import lzma

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sources.reading import Trickle, lines, read, words

from rngsdp.errors import RngsdpError
from rngsdp.sources.formats import FORMATS

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
VALUES = np.random.default_rng(1).integers(0, 2**32, 8000, np.uint32)
DATA = VALUES.tobytes()
FLOATS = VALUES / 2**32
CLEAN = lines(VALUES)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def wrapped(text, width, indent=""):
    return "".join(indent + text[i : i + width] + "\n" for i in range(0, len(text), width)).encode()


def table(pattern, values=VALUES):
    return "".join(pattern.format(i, value) + "\n" for i, value in enumerate(values.tolist())).encode()


def dieharder(letter, body):
    return f"#====\n# generator x  seed = 1\n#====\ntype: {letter}\ncount: 8000\nnumbit: 32\n".encode() + body


def xxd(data):
    rows = ((i, data[i : i + 16]) for i in range(0, len(data), 16))
    return "".join(f"{i:08x}: {row.hex(' ', -2):39}  {'ab 12#*.' * 2}\n" for i, row in rows).encode()


def hexdump(data):
    out, last = [], None
    for i in range(0, len(data), 16):
        row = data[i : i + 16]
        if row != last:
            out.append(f"{i:08x}  {row[:8].hex(' '):23}  {row[8:].hex(' '):23}  |{'ab 12#*.' * 2}|")
        elif out[-1] != "*":
            out.append("*")
        last = row
    return "\n".join([*out, f"{len(data):08x}", ""]).encode()


BITS = "".join(f"{byte:08b}" for byte in DATA)
FILES = {
    "raw": (DATA, {}),
    "partial word": (DATA + b"x", {"word": 32}),
    "big-endian": (VALUES.byteswap().tobytes(), {"word": 32, "byte_order": "big"}),
    "sts": (wrapped(BITS, 25, "   "), {}),
    "bits on one line": (BITS.encode(), {}),
    "a bit to a line": (wrapped(BITS, 1), {"word": 8, "bits": 1}),
    "binary words": (lines(VALUES, "{:032b}"), {}),
    "bin()": (lines(VALUES, "{:#b}"), {}),
    "hex": (wrapped(DATA.hex(), 60), {}),
    "hex on one line": (DATA.hex().upper().encode(), {}),
    "hex bytes": (DATA.hex(" ").encode(), {}),
    "hex with colons": (wrapped(DATA.hex(":"), 48), {}),
    "c array": (wrapped("".join(f"0x{byte:02x}, " for byte in DATA), 72), {}),
    "hex words": (lines(VALUES, "{:08x}"), {}),
    "unpadded hex": (lines(VALUES, "{:x}"), {}),
    "0x": (lines(VALUES, "{:#x}"), {}),
    "xxd": (xxd(DATA), {}),
    "hexdump": (hexdump(DATA), {}),
    "decimal": (CLEAN, {}),
    "decimal bytes": (lines(list(DATA)), {}),
    "signed": (lines(VALUES.view(np.int32)), {}),
    "savetxt": (lines(VALUES, "{:.18e}"), {}),
    "whole floats": (lines(VALUES, "{:.1f}"), {}),
    "list": (str(VALUES.tolist()).encode(), {}),
    "rows": (wrapped("".join(f"{value:11}" for value in VALUES), 55), {}),
    "floats": (lines(FLOATS), {}),
    "float64": (FLOATS.tobytes(), {"format": "float64"}),
    **{
        f"dieharder {letter}": (dieharder(letter, lines(values, pattern)), {})
        for letter, values, pattern in [
            ("d", VALUES, "{:10}"),
            ("i", VALUES.view(np.int32), "{}"),
            ("o", VALUES, "{:o}"),
            ("X", VALUES, "{:X}"),
            ("b", VALUES, "{:032b}"),
            ("f", FLOATS, "{:.10f}"),
            ("E", FLOATS, "{:.12E}"),
        ]
    },
    "npy": (npy(VALUES), {}),
    "npy of big-endian int64": (npy(VALUES.astype(">i8").reshape(-1, 4)), {}),
    "npy column": (npy(np.stack([FLOATS * 0, FLOATS], axis=1)), {"column": "2"}),
    "npy in Fortran order": (npy(np.stack([FLOATS * 0, FLOATS, FLOATS * 0]).T), {"column": 2}),
    "gzip": (gzip.compress(DATA), {}),
    "gzip members": (gzip.compress(CLEAN[:1001]) + gzip.compress(CLEAN[1001:]) + bytes(9), {}),
    "bom": (b"\xef\xbb\xbf" + CLEAN, {}),
    "powershell": (CLEAN.decode().replace("\n", "\r\n").encode("utf-16"), {}),
    "utf-16 without a mark": (CLEAN.decode().encode("utf-16-be"), {}),
    "cr": (CLEAN.replace(b"\n", b"\r"), {}),
    "blank lines": (b"\n" + CLEAN.replace(b"\n", b"\n \n"), {}),
    "titles": ("Zufallszahlen für 2024\n\nvalue\n".encode("cp1252") + CLEAN, {}),
    "no last newline": (CLEAN[:-1], {}),
    "cut short": (lines(FLOATS) + b"1.5e-", {}),
    "decimal commas": (lines(FLOATS).replace(b".", b","), {}),
    "csv": (b"n,value,note\n" + table('{},{},"a, ""b""\nc"'), {"column": "value"}),
    "csv after quotes": (b"Run 1\nnote,Value\n" + table('"{}, x","{}"'), {"column": "value"}),
    "tsv": (table("{}\t\t{}"), {"column": "3"}),
    "aligned": (b"# n value\n" + table("{:6} {:12}"), {"column": "value"}),
    "semicolons": (b"n;x\n" + table("{};{}", FLOATS).replace(b".", b","), {"column": "x"}),
    "all columns": (b"a,b\n" + b"".join(b"%d,%d\n" % tuple(row) for row in VALUES.reshape(-1, 2)), {"column": "all"}),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_words_however_it_arrives(name, tmp_path):
    content, options = FILES[name]
    (path := tmp_path / "sample").write_bytes(content)
    got, info = read(path, **options)
    assert got.tobytes() == DATA
    assert info.finite
    trickled, same = read(Trickle(content, 997), step=1001, **options)
    assert (trickled.tobytes(), same.reading) == (DATA, info.reading)


def test_a_dump_expands_its_stars():
    data = DATA[:1600] + bytes(1 << 20) + DATA[:32] + b"ab" * 80 + DATA[:5]
    assert read(hexdump(data))[0].tobytes() == data


@pytest.mark.parametrize(
    "data",
    [
        bytes(4096),
        b"\xff" * 4096,
        b"U" * 4096,
        b"\xff\xfe" + DATA,
        b"\xef\xbb\xbf" + DATA,
        b"\x1f\x8b\x08" + DATA,
        b"#" + DATA,
        bytes(byte & 127 for byte in DATA),
        bytes(byte & 63 for byte in DATA),
        DATA[:5],
        b"",
    ],
    ids=lambda data: data[:4].hex(),
)
def test_raw_bytes_stay_raw(data):
    assert read(data)[0].tobytes() == data


def test_raw_samples_take_a_range():
    rolls = VALUES % 6 + 1
    assert words(rolls.astype(np.uint8).tobytes(), range="dice") == words(lines(rolls), range="dice")
    assert words(lines(rolls).replace(b"\n", b""), range="dice") == words(lines(rolls), range="dice")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"It was the best of times,\nit was the worst of times.\n" * 99, {}, "line .* is not a number"),
        (b"y\n" * 2000, {}, "'y' is not a number"),
        (b"value\nNaN\n" + CLEAN, {}, "line 2: 'NaN'"),
        (CLEAN + b"99999999999\n", {}, r"to 99999999999 \(line 8001\)"),
        (CLEAN + b"oops\n" + CLEAN, {}, "line 8001: 'oops'"),
        (CLEAN + b"18446744073709551616\n", {}, "line 8001: .* at most 64 bits"),
        (CLEAN + b"1" * 999, {}, "line 8001: .* at most 256 characters"),
        (wrapped(BITS, 25) + b"0120\n", {}, "line 10241: '20'"),
        (lines(VALUES, "{:.5E}"), {}, "line 1: .* in full"),
        (lines(VALUES, "{:,}"), {}, "thousands separators"),
        (lines(FLOATS * 10), {}, r"line 1: .* is not in \[0, 1\)"),
        (b"n,value\n" + table("{},{}"), {}, "2 columns .'n', 'value'.*column='NAME'"),
        (table("{} {}"), {}, "column='NAME'"),
        (table("12:00:{},{}"), {}, "column='NAME'"),
        (b"n,value\n" + table("{},{}"), {"column": "x"}, "no column 'x'.*'value'"),
        (table("{},{}"), {"column": "3"}, "no column 3"),
        (b"1,2," * 40_000, {"column": "2"}, "within the first 65,536 bytes"),
        (DATA, {"column": "2"}, "`column` does not apply"),
        (DATA, {"byte_order": "big"}, "needs `word`"),
        (CLEAN, {"word": 16}, "line 1: .* does not fit in 16 bits"),
        (xxd(DATA) + b"oops\n", {}, "line 2001"),
        (dieharder("q", CLEAN), {}, "no type 'q'"),
        (npy(np.array([1, "a"], object)), {}, "array of object"),
        (gzip.compress(DATA)[:-99], {}, "cut short"),
        (bz2.compress(CLEAN), {}, "bzip2"),
        (lzma.compress(CLEAN[:99]), {}, "xz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_understood_is_an_error_that_names_the_cause(content, options, message):
    with pytest.raises(RngsdpError, match=message):
        read(content, **options)


@settings(seeded, max_examples=600)
@given(
    st.sampled_from(sorted(FILES)),
    st.integers(0, 2500),
    st.lists(
        st.tuples(st.integers(0, 2500), st.binary(max_size=3) | st.sampled_from([bytes([c]) for c in b'\n",;#*-.e x']))
    ),
    st.sampled_from([None, None, None, *FORMATS]),
)
def test_damaged_input_is_read_or_refused_alike_at_any_read_size(name, length, edits, forced):
    content, options = FILES[name]
    damaged = bytearray(content[:length])
    for position, patch in edits:
        damaged[position : position + 1] = patch

    def outcome(step):
        try:
            return words(
                Trickle(bytes(damaged), step), limit=1 << 16, **options | ({"format": forced} if forced else {})
            )
        except RngsdpError as error:
            assert "\n" not in str(error)
            return None

    assert outcome(61) == outcome(1 << 20)
