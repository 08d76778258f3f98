"""Works out, from the first lines of a text, where its numbers are and how they are written."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from rngsdp.errors import RngsdpError, spelled
from rngsdp.expectations.signs import are_permutations
from rngsdp.sources.formats.cells import ALL, PADDING
from rngsdp.sources.formats.options import Decoding
from rngsdp.sources.formats.text import HEAD, not_understood

# The first kind that fits nearly all of the sample is taken.
KINDS = {
    "bits": re.compile(r"(0b)?[01]+"),
    "int": re.compile(r"[-+]?(\d+([.]0*)?|\d([.]\d*)?[eE]([+]\d+|0+))", re.ASCII),
    "float": re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII),
    "hex": re.compile(r"[-+]?(0[xX])?[0-9a-fA-F]+"),
    "digits": re.compile(r"\d+", re.ASCII),
}
NEARLY_ALL = 0.9
SAMPLE_LINES = 400
DECIMAL_COMMA = re.compile(r"0,\d+|\d,\d+[eE]-\d+")
GROUPED = re.compile(r"-?[1-9]\d{0,2}([,'\s]\d{3})*")
FILLED = re.compile(r"(?!\s*#(?![A-Z/0]+[!?]|N/A))[\s,;\"\x1a\[\]`]*+.")
"""Neither a comment nor an empty row."""
MISSING = re.compile(r"[-+]?(nan|inf|infinity|n/?a|null|none|#.*[!?A])", re.IGNORECASE)
"""Data gone wrong, which must not be skipped as a title."""
NAME_WITH_DIGITS = re.compile(r"\d*[dD]\d+|[A-Za-z_]+[-_]?\d{1,4}|\d{1,4}([-/.:])\d\d?\1\d{1,4}|\d+-bit|\d+(-|\.\.)\d+")
"""Such as 2d6, x1, a date or a range: these can be titles."""
QUOTED_CELL = re.compile(r'(?<![^\n,;\t|])"(?:[^"]|"")*+"')
FOLD = "\r"
"""Stands for a line break inside a quoted cell. The text itself has none left."""
UNPAD = str.maketrans(PADDING, " " * len(PADDING))


@dataclass(frozen=True)
class TextLayout:
    first_line: int
    """How many lines of title and header come first."""
    delimiter: str
    column: range
    kind: str
    sample: list[str]
    """Some of the numbers, as written."""


def find_layout(head: str, complete: bool, decoding: Decoding) -> TextLayout:
    """The layout of a text that starts with `head`. `complete` says that `head` is all of it."""
    lines = QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", FOLD), head).split("\n")

    def before(row: int) -> int:
        return row + sum(line.count(FOLD) for line in lines[:row])

    filled = [i for i, line in enumerate(lines) if FILLED.match(line)]
    if not filled:
        raise RngsdpError("the input holds no numbers" if complete else f"no number in the first {HEAD:,} bytes")
    # Titles come first, so the later half shows best what a row of data is like.
    later = filled[len(filled) // 2 :]
    if later[-1] == len(lines) - 1 and len(later) > 1:
        later.pop()  # it may be cut short
    later = later[:SAMPLE_LINES]
    delimiter = find_delimiter([lines[i] for i in later])
    rows = [_split(lines[i], delimiter) for i in later]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    column = ALL
    if decoding.column is not None and decoding.column != "all":
        if later[-1] == len(lines) - 1 and not complete:
            raise RngsdpError(f"{spelled('column')} needs the header and a row within the first {HEAD:,} bytes")
        column = find_column(str(decoding.column), lines[: later[0] + 1], delimiter, width)

    def tokens(row: list[str]) -> list[str]:
        return " ".join(row[column.start : column.stop]).translate(UNPAD).split()

    sample = [token for row in rows for token in tokens(row)]
    if not sample:
        raise RngsdpError(f"column {decoding.column} is empty" if decoding.column else "the input holds no numbers")
    kind = decoding.format if decoding.format in KINDS else _find_kind(sample)
    if decoding.format not in KINDS and (decoding.decimal or decoding.rows):
        if kind == "hex" and "x" not in sample[0].lower():
            kind = None
        elif kind == "bits":
            kind = "digits" if len(sample[0]) > 20 else "int"
    pattern = KINDS["hex" if kind == "int" and "x" in sample[0].lower() else kind or "float"]

    def misfits(row: int) -> list[str]:
        return [token for token in tokens(_split(lines[row], delimiter)) if not pattern.fullmatch(token)]

    def is_data(row: int) -> bool:
        return bool(tokens(_split(lines[row], delimiter))) and all(map(MISSING.fullmatch, misfits(row)))

    first = next(filter(is_data, filled), None)
    if first is not None and kind is not None:
        usual = [row for row in rows if len(row) == width]
        for row in filled[: filled.index(first)]:
            if _is_damaged(_split(lines[row], delimiter), misfits(row), usual, pattern):
                raise not_understood(before(row) + 1, misfits(row)[0], "a number")
        if first < later[0] and _is_numbering(_split(lines[first], delimiter), sample, kind):
            first = next(filter(is_data, filled[filled.index(first) + 1 :]), first)
    if decoding.column is None and width > 1 and len(rows) > 1 and not decoding.rows:
        header = [_split(line.lstrip("# "), delimiter) for line in lines[: filled[1] if first is None else first]]
        _check_one_series([row for row in rows if len(row) == width], header, kind, [lines[i] for i in later])
    if kind is None or first is None or first > later[-1]:
        if complete and len(filled) == 1 and column != ALL:
            raise RngsdpError("the table has a header but no rows")
        row = next(filter(misfits, filled[1:]), filled[0])
        token = next(iter(misfits(row)), lines[row])
        if GROUPED.fullmatch(token.replace(".", ",")):
            raise not_understood(before(row) + 1, token, "a number: save it without thousands separators")
        if decoding.format in KINDS:
            expected = f"valid for {spelled('format', kind)}"
        else:
            expected = f"a number (binary data takes {spelled('format', 'raw')})"
        raise not_understood(before(row) + 1, token, expected)
    return TextLayout(before(first), delimiter, column, kind, [token for token in sample if pattern.fullmatch(token)])


def _is_damaged(row: list[str], misfits: list[str], usual: list[list[str]], pattern: re.Pattern[str]) -> bool:
    """Whether a line above the numbers is a row of data gone wrong, and not a title or a header."""
    if not misfits or not usual or len(row) != len(usual[0]):
        return False
    if len(row) > 1:
        is_usual = [
            pattern.fullmatch(cell) or cell in {other[index] for other in usual} for index, cell in enumerate(row)
        ]
        if 2 * sum(map(bool, is_usual)) >= len(row) + (row[0] in misfits):
            return True
    longest = max(len(cell) for other in usual for cell in other)
    return all(
        2 * sum(map(str.isdigit, token)) >= len(token)
        and len(token) <= longest + 3
        and not NAME_WITH_DIGITS.fullmatch(token)
        for token in misfits
    )


def _is_numbering(row: list[str], sample: list[str], kind: str) -> bool:
    """Whether a first row only numbers the columns, as pandas does: it counts up, and data would hardly do that."""
    numbers = [cell for cell in row if cell]
    if numbers not in [[str(start + index) for index in range(len(numbers))] for start in (0, 1)]:
        return False
    if kind == "float":
        return sum(map(str.isdigit, sample)) <= len(sample) / 100
    if kind != "int" or not all(token.lstrip("-").isdigit() for token in sample):
        return False
    values = np.array([float(token) for token in sample])
    is_usual = values[: len(numbers)].tolist() == [float(number) for number in numbers]
    return not is_usual and len(numbers) * math.log10(np.ptp(values) + 1) > 12


def _split(line: str, delimiter: str) -> list[str]:
    line = line.translate(UNPAD).strip() if delimiter == " " else line
    row = [
        cell.strip() for cell in next(csv.reader([line.replace(FOLD, " ")], delimiter=delimiter, skipinitialspace=True))
    ]
    while row and not row[-1]:
        row.pop()
    return row


def find_delimiter(lines: list[str]) -> str:
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    for delimiter in ";\t|,:":
        if sum(delimiter in line for line in unquoted) > len(lines) / 2:
            words = " ".join(unquoted).split()
            fractions = [word for word in words if DECIMAL_COMMA.fullmatch(word)]
            if delimiter == "," and len(fractions) > 0.75 * len(words) and set(fractions) - {"0,0", "0,1"}:
                return " "
            if delimiter != ":" or all(re.fullmatch(r"(\w\w:)+\w?\w?", word) for word in words):  # as in 3f:a0:1c
                return delimiter
    return "-" if all(re.fullmatch(r"\s*\d\d?(-\d\d?){3,}\s*", line) for line in lines) else " "  # as in 4-8-15-16


def find_column(wanted: str, lines: list[str], delimiter: str, width: int) -> range:
    """The indices of the columns that are given by a name in one of these lines, by a number, or as in 2..7."""
    if numbers := re.fullmatch(r"(\d{1,9})(?:\.\.(\d{1,9}))?", wanted):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if not 1 <= first <= last <= width:
            raise RngsdpError(f"there is no column {wanted}: the rows have {width}, counted from 1")
        return range(first - 1, last)
    rows = [_split(line.lstrip("# "), delimiter) for line in lines]
    if width == 1:
        rows += [[line.strip('# "')] for line in lines]  # a lone name may have spaces in it
    for same in (str.strip, lambda name: name.strip().casefold()):
        for row in sorted(rows, key=lambda row: len(row) != width):  # a title may hold the name too
            matches = [i for i, name in enumerate(row) if same(name) == same(wanted)]
            if len(matches) > 1:
                raise RngsdpError(f"{len(matches)} columns are named {wanted!r}: give the number of one")
            if matches:
                return range(matches[0], matches[0] + 1)
    names = next((row for row in rows if len(row) == width), [])
    raise RngsdpError(f"there is no column {wanted!r}: the first row has {_listed(names)}")


def _find_kind(sample: list[str]) -> str | None:
    lengths = Counter(map(len, sample))
    for kind, pattern in KINDS.items():
        misfits = [token for token in sample if not pattern.fullmatch(token)]
        # Many letters, or digits past 1, are no typing slip: they belong to a later kind.
        if len(misfits) <= (1 - NEARLY_ALL) * len(sample) and not (kind == "bits" and any(map(str.isdigit, misfits))):
            length, count = lengths.most_common(1)[0]
            is_run = kind == "int" and length > 20 and count >= len(sample) - 1 and sample[0].isdigit()
            return "digits" if is_run else kind
    return None


def _check_one_series(rows: list[list[str]], header: list[list[str]], kind: str | None, lines: list[str]) -> None:
    """Raise if the columns look like different things, and so should not be read row by row."""
    if all(GROUPED.fullmatch(line.strip()) for line in lines) and re.search(r"[,'\s]0\d\d", "".join(lines)):
        raise RngsdpError(f"{lines[0].strip()!r} seems to have thousands separators: save the numbers without them")
    names = next((row for row in header if len(row) == len(rows[0])), None)
    columns = [[cell.translate(UNPAD).strip() for cell in column] for column in zip(*rows, strict=True)]
    numeric = [_find_kind(column) is not None for column in columns if any(column)]
    if all(numeric) and (are_permutations(np.array(rows)) or _rise(rows, kind)):
        return
    if sum(numeric) and len(numeric) > 1 and (names or not all(numeric) or _differ(columns, kind)):
        raise RngsdpError(
            f"the input has {len(columns)} columns ({_listed(names or rows[0])}): "
            f"choose one with {spelled('column', 'NAME')} or {spelled('column', 'NUMBER')}, "
            f"or read them row by row with {spelled('column', 'all')}"
        )


def _rise(rows: list[list[str]], kind: str | None) -> bool:
    """Whether each row is a sorted draw: its integers rise, and its columns overlap."""
    if kind != "int" or len(rows[0]) < 3 or not all(cell.isdecimal() for row in rows for cell in row):
        return False
    table = np.array(rows, float)
    return bool((np.diff(table) > 0).all() and (table.max(axis=0)[:-1] >= table.min(axis=0)[1:]).all())


def _differ(columns: list[list[str]], kind: str | None) -> bool:
    """Whether one column only rises, as an index or a time does, or lies far above or below the rest."""
    try:
        table = np.array([[_value(cell, kind) for cell in column] for column in columns if any(column)])
    except (ValueError, OverflowError):
        return kind is None
    count = table.shape[1]
    if count >= 20 and ((table[:, 1:] >= table[:, :-1]).all(axis=1) & (table[:, -1] > table[:, 0])).any():
        return True
    ordered = np.sort(table, axis=None)
    ranks = (np.searchsorted(ordered, table, "left") + np.searchsorted(ordered, table, "right")) / (2 * table.size)
    return bool(np.abs(ranks.mean(axis=1) - 0.5).max() * np.sqrt(count) > 3.5)  # a chance of 1e-10, by Hoeffding


def _value(cell: str, kind: str | None) -> float:
    return float(int(cell, 16)) if kind == "hex" else float(cell.replace(",", "."))


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:20]) for name in names[:6]) + ", ..." * (len(names) > 6)
