"""The kernels that read text, against Python's own parsers."""

import csv
import re
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rngsdp.errors import RngsdpError
from rngsdp.expectations.reads import from_chunks
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.formats import scanner
from rngsdp.sources.formats.cells import ALL, PADDING, cells

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
DECIMAL = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
EDGES = [2**63 - 1, 2**63, 2**63 + 1, 2**64 - 1, 2**64, 2**64 + 9, 2**67, -(2**63), -(2**63) - 1, -(2**64) + 1]


def scanned(scan, text, step, *arguments):
    chunks = (text[i : i + step].encode() for i in range(0, len(text), step))
    return [value for batch in scan(chunks, 1, *arguments) for value in batch.values.tolist()]


@seeded
@given(
    st.lists(st.floats(1e-4, 1)), st.sampled_from(["{!r}", "{:.18e}", "{:.6f}", "{:g}", "{:.17G}"]), st.integers(1, 99)
)
def test_floats_parse_as_python_parses_them(values, pattern, step):
    tokens = [pattern.format(value) for value in values]
    got = scanned(scanner.floats, "\n".join(tokens), step)
    assert got == [float(token) for token in tokens]


@seeded
@given(
    st.lists(st.integers(0, 2**64 - 1)) | st.lists(st.integers(-(2**63), 2**63 - 1)),
    st.sampled_from(["{}", "{:+}", "{:#x}", "{:#X}", "{:022}"]),
    st.integers(1, 99),
)
def test_integers_parse_as_python_parses_them(values, pattern, step):
    assert scanned(scanner.integers, " ".join(map(pattern.format, values)), step, 10) == values


def slow_integer(token, base):
    if base == 10 and re.fullmatch(DECIMAL, token):
        number = Decimal(token)
        in_full = number.as_tuple().exponent <= 0 and number == number.to_integral_value()
        value = int(number) if in_full else None
    else:
        value = slow_in_base(token, 16 if base != 2 and "x" in token.lower() else base)
    return value if value is not None and -(2**63) <= value < 2**64 else None


def slow_in_base(token, base):
    try:
        return int(token, base)
    except ValueError:
        return None


def slow_float(token):
    return float(token) if re.fullmatch(DECIMAL, token) else None


def slow_scan(text, parse):
    """(line, value) for each token, ending with (line, None) at the first that is not a number."""
    found = []
    for line, token in tokens_by_line(text):
        found.append((line, parse(token)))
        if found[-1][1] is None:
            break
    return found


def fast_scan(scan, text, *arguments):
    found = []
    try:
        for batch in scan(iter([text.encode()]), 1, *arguments):
            found += zip(batch.lines.tolist(), batch.values.tolist(), strict=True)
    except RngsdpError as error:
        found.append((int(re.match(r"line (\d+):", str(error))[1]), None))
    return found


def tokens_by_line(text, first=1):
    return [(number, token) for number, line in enumerate(text.split("\n"), first) for token in line.split()]


def texts(tokens):
    pairs = st.lists(st.tuples(tokens, st.sampled_from([" ", "\n", " \n\n "])), max_size=4)
    return pairs.map(lambda pairs: "".join(token + gap for token, gap in pairs))


@pytest.mark.parametrize("base", [2, 8, 10, 16])
@seeded
@given(texts(st.text("01", min_size=1, max_size=4) | st.text("0017-+.eExbé", min_size=1, max_size=6)))
@example("1.20e+02 12.0 -0 0x1F 0b1 1.2e+02\n")
def test_integers_stop_where_their_slow_twin_does(base, text):
    assert fast_scan(scanner.integers, text, base) == slow_scan(text, lambda token: slow_integer(token, base))


@pytest.mark.parametrize(("base", "pattern"), [(2, "b"), (2, "#b"), (8, "o"), (10, "d"), (10, "#x"), (16, "X")])
def test_integers_are_exact_up_to_64_bits_and_refused_beyond(base, pattern):
    for value in EDGES:
        expected = value if -(2**63) <= value < 2**64 else None
        assert fast_scan(scanner.integers, f"{value:{pattern}}\n", base) == [(1, expected)]


def test_negative_and_top_bit_integers_do_not_share_a_batch():
    assert fast_scan(scanner.integers, f"-1\n{2**63}\n", 10) == [(1, -1), (2, None)]
    assert fast_scan(scanner.integers, f"{2**63}\n-1\n", 10) == [(1, 2**63), (2, None)]


@seeded
@given(texts(st.from_regex(r"[-+]?[0-9]{0,3}\.{0,2}[0-9]{0,3}([eE][-+]?[0-9]?)?[xé]?", fullmatch=True)))
@example("9.999999999999999999e-01 0.9223372036854775809 0.12345678901234567890123\n")  # mantissas from 2^63 up
def test_floats_stop_where_their_slow_twin_does(text):
    assert fast_scan(scanner.floats, text) == slow_scan(text, slow_float)


def slow_cells(text, delimiter, column, comma):
    """(line, token) for each token in the chosen cells."""
    plain = str.maketrans(PADDING + '",', " " * len(PADDING) + " " + comma)
    if delimiter == " ":
        text = text.translate(str.maketrans(PADDING, " " * len(PADDING)))
    lines = ["\n" if line.lstrip(" ").startswith("#") else line + "\n" for line in text.split("\n")]
    found, line = [], 1
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
        for index, cell in enumerate(row):
            if index in column:
                found += tokens_by_line(cell.translate(plain), line)
            line += cell.count("\n")
        line += 1
    return found


PLAIN = st.text("019.,é[] ", max_size=5)
QUOTED = st.text('01,; \t\n"', max_size=5).map(lambda cell: '"' + cell.replace('"', '""') + '"')
ROWS = st.lists(st.lists(PLAIN | QUOTED, max_size=4) | st.just([' # a "note', "1"]), max_size=5)


@settings(seeded, max_examples=300)
@given(
    ROWS,
    st.sampled_from(" ,;\t|"),
    st.sampled_from([ALL, range(1), range(1, 2), range(1, 3)]),
    st.sampled_from(",."),
    st.integers(1, 40),
)
def test_cells_are_those_that_the_csv_module_finds(rows, delimiter, column, comma, step):
    text = "\n".join(delimiter.join(row) for row in rows)
    data = text.encode()
    stream = ByteStream(from_chunks(data[i : i + step] for i in range(0, len(data), step)))
    got, expected = b"", slow_cells(text, delimiter, column, comma)
    try:
        for piece in cells(stream, 1, delimiter, column, comma):
            got += piece
    except RngsdpError as error:
        assert "ends before column" in str(error) and column.stop > 1 and column != ALL
        expected = [(line, token) for line, token in expected if line <= int(str(error).split()[1])]
    assert tokens_by_line(got.decode()) == expected
