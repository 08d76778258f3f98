"""Whole audits of values: each kind of fault is proven and named, and no rounding is."""

import base64
import io
import json
import lzma
import random
import shlex
import uuid
import zlib

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr, ndtri
from sources.reading import Trickle, lines

import rngsdp
from rngsdp import RngsdpError, cli
from rngsdp.expectations.charsets import BASE62
from rngsdp.testing import assert_random

DICE, SIX = {"range": "dice"}, {"range": "0..999999"}
NORMAL, LOTTERY = {"expect": "norm(0, 1)"}, {"expect": "draws", "range": "0..48"}
CARDS = np.array([rank + suit for rank in "A23456789TJQK" for suit in "SHDC"])
QUICK = {"threads": 1, "effort": 0.02}


def audit(make, **options):
    return rngsdp.audit(make(np.random.default_rng(1)), **QUICK | options)


def orders(rng, count, size):
    return rng.random((count, size)).argsort(axis=1)


def swapped(rng, count, size, lowest):
    """Swaps each place with one from `lowest(place)` on."""
    table, every = np.tile(np.arange(size), (count, 1)), np.arange(count)
    for place in range(size - 1):
        other = rng.integers(lowest(place), size, count)
        table[every, other], table[:, place] = table[:, place].copy(), table[every, other]
    return table


def rows(table, gap=" "):
    return lines([gap.join(map(str, row)) for row in table])


def tokens(indices):
    return ["key_" + "".join(row) for row in np.array(list(BASE62))[indices]]


def uuids(rng, count):
    return [uuid.UUID(bytes=rng.bytes(16), version=4) for _ in range(count)]


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def put(values, where, value):
    values[where] = value
    return values


FLAWED = {
    "6 never comes": (lambda r: r.integers(1, 6, 400), DICE),
    "always 6": (lambda r: np.full(300, 6), DICE),
    "An odd value never comes": (lambda r: 2 * r.integers(500_000, size=200), SIX),
    "ends in 0": (lambda r: 10 * r.integers(10**18, size=99, dtype="u8"), {"range": range(10**19)}),
    "999 never comes": (lambda r: r.integers(999, size=60_000), {"range": "0..999"}),
    "7 in its 1,000s digit never": (lambda r: [v for v in r.integers(10**6, size=900) if v // 1000 % 10 != 7], SIX),
    "300 values before, from about line 301": (lambda r: lines(np.tile(r.integers(1, 7, 300), 2)), DICE),
    "70 values before": (lambda r: np.tile(r.integers(1, 7, 70), 99), DICE | {"allow": "algebraic"}),
    "stuck at 6 for 3": (lambda r: put(r.integers(1, 7, 2000), slice(900, 930), 6), DICE),
    "equal to the one before never": (lambda r: np.cumsum(r.integers(1, 6, 400)) % 6 + 1, DICE),
    "6 never lands in place 3": (lambda r: rows(r.integers(1, [7, 7, 6], (400, 3))), DICE),
    "0 comes too seldom": (lambda r: r.permutation(20_000) < 10_620, {}),
    "from 0.9 up never": (lambda r: 0.9 * r.random(1000), {}),
    "Bit 0 of x": (lambda r: (r.integers(2**23, size=999) / 2**23).astype("f4"), {"bits": 24}),
    "lands in place 52 too often": (lambda r: swapped(r, 300, 52, lambda place: 0), {}),
    "never stays in its own place": (lambda r: rows(swapped(r, 100, 52, lambda place: place + 1)), {}),
    "followed by a higher one": (lambda r: r.integers(99, size=(600, 52)).argsort(kind="stable"), {}),
    "48 never comes": (lambda r: np.sort(orders(r, 400, 48)[:, :6]), LOTTERY),
    "no pair of consecutive": (lambda r: np.sort(orders(r, 200, 44)[:, :6]) + np.arange(6), LOTTERY),
    "up to 'H' comes too often": (lambda r: tokens(r.integers(256, size=(1500, 32)) % 62), {}),
    "'9' never comes": (lambda r: tokens(r.integers(61, size=(200, 32))), {"alphabet": "base62"}),
    "line 901, which repeats line 6": (lambda r: (some := uuids(r, 900)) + some[5:6], {}),
    "place 20 is always '8'": (lambda r: [f"{str(one)[:19]}8{str(one)[20:]}" for one in uuids(r, 99)], {}),
    "up comes too seldom": (lambda r: (z := r.standard_normal(30_000))[abs(z) < 3], NORMAL),
    "too widely spread": (lambda r: r.normal(0, 1.1, 9000), {"expect": stats.norm()}),
    "too coarse": (lambda r: ndtri((r.integers(2**16, size=5000) + 0.5) / 2**16), NORMAL),
    "too often: once": (lambda r: put(r.exponential(size=2000), 77, -1), {"expect": "expon"}),
    "run too low": (lambda r: r.binomial(290, 0.1, 5000), {"expect": "binom(301, 0.1)"}),
    "'epic' never": (
        lambda r: r.choice(["junk", "rare"], 4000, p=[0.9, 0.1]),
        {"expect": "{'junk': 88, 'rare': 10, 'epic': 2}"},
    ),
}
SOUND = {
    "rolls": (lambda r: r.integers(1, 7, 5000), DICE),
    "all of 64 bits": (lambda r: r.integers(2**64, size=5000, dtype="u8"), {"range": range(2**64)}),
    "rescaled": (lambda r: r.uniform(0, 100, 50_000) / 100, {}),
    "through a CDF": (lambda r: ndtr(r.standard_normal(50_000, "f4")), {}),
    "added and taken": (lambda r: r.random(50_000, "f4") + np.float32(10) - np.float32(10), {}),
    "one long value": (lambda r: b"0.7234567890123456\n" + lines(r.random(9000), "{:f}"), {}),
    "decimals in float32": (lambda r: r.random(70_000).round(3).astype("f4"), {}),
    "numbered columns": (lambda r: b"0\n" + lines(r.random(2000)), {}),
    "named cards": (lambda r: CARDS[orders(r, 99, 52)].tolist(), {}),
    "small unsigned decks": (lambda r: npy(orders(r, 99, 52).astype("u1")), {}),
    "decks by column": (lambda r: npy(np.asfortranarray(orders(r, 99, 52))), {"expect": "shuffles"}),
    "lottery table": (
        lambda r: rows(np.c_[np.arange(500), np.sort(orders(r, 500, 49)[:, :6])], ";"),
        LOTTERY | {"column": "2..7"},
    ),
    "sets": (lambda r: [set(row) for row in orders(r, 500, 49)[:, :6].tolist()], LOTTERY),
    "base64": (lambda r: [base64.b64encode(r.bytes(16)).decode() for _ in range(500)], {}),
    "wrapped base64": (lambda r: base64.encodebytes(r.bytes(5000)), {}),
    "pieces of bytes": (lambda r: [r.bytes(8) for _ in range(500)], {"expect": "tokens"}),
    "any length": (lambda r: ["".join(r.choice(list("αβγ"), n)) for n in r.integers(5, 9, 500)], {"alphabet": "αβγ"}),
    "UUIDs in JSON": (lambda r: json.dumps([str(one).upper() for one in uuids(r, 200)]).encode(), {}),
    "UUIDs in a table": (lambda r: b"n,id\n" + rows(enumerate(uuids(r, 200)), ","), {"column": "id"}),
    "whole normals": (lambda r: np.rint(r.normal(100, 15, 9000)), {"expect": "norm(100, 15)"}),
    "far from zero": (lambda r: r.normal(1e9, 2, 9000), {"expect": stats.norm(1e9, scale=2)}),
    "heavy tail": (lambda r: r.zipf(2, 9000), {"expect": "zipf(2)"}),
    "list of weights": (lambda r: r.choice([1, 2, 3], 9000, p=[0.5, 0.3, 0.2]), {"expect": [5, 3, 2], "range": "1..3"}),
}
DOUBTFUL = {
    "bits=31": (lambda r: lines(r.integers(2**31, size=2000)), {}),
    "range='0..65520'": (lambda r: r.integers(65521, size=400_000), {}),
    "some 10 values": (lambda r: lines(r.integers(10, size=5000) / 10, "{:f}"), {}),
    "never hold '9'": (lambda r: tokens(r.integers(61, size=(200, 32))), {}),
    "expect='draws'": (lambda r: orders(r, 500, 49)[:, :6], {"range": "0..48"}),
}
TABLE = b"note,v\n" + lines(np.random.default_rng(0).integers(2**32, size=9000), "ok,{}")
LOST = {
    "line 9002 opens a quote": (TABLE + b'"oops,5\n' + b"ok,7\n" * 9, {"column": "v"}),
    "line 9003 opens a quote": (TABLE + b'ok,1\n"a,5\nok,7\n"b,7\n', {"column": "v"}),
    "line 9002 ends before column 2": (TABLE + b"ok;7\n", {"column": "v"}),
    "line 3 holds a spreadsheet's error": (b"5\n7\n#N/A\n" + lines(range(99)), {"range": "0..99"}),
    "line 2: 'oops'": (TABLE.replace(b"\n", b"\nok,oops\n", 1), {"column": "v"}),
    "line 1: '12x45'": (b"12x45\n" + lines(range(2**31, 2**32, 10**6)), {}),
    "holds 84 of its 100": (npy(np.arange(100, dtype="u4"))[:-64], {}),
    "goes on after": (npy(np.arange(100, dtype="u4")) * 2, {}),
    "lzma": (lzma.compress(TABLE, lzma.FORMAT_ALONE), {}),
    "zlib": (zlib.compress(TABLE), {}),
    "line 3 does not hold 3": (b"0 1 2\n2 1 0\n1 0\n1 2 0\n0 2 1\n", {"expect": "shuffles"}),
    "line 2: 1 comes twice": (b"0 1 2\n2 1 1\n1 2 0\n", {"expect": "shuffles"}),
    "line 51: 'key_short' does not fit": (
        lines([*tokens(np.random.default_rng(0).integers(62, size=(50, 9))), "key_short"]),
        {},
    ),
    "raw words: give a method": (np.random.default_rng(1), NORMAL),
    "plain numbers": (b"1\n", {"expect": "__import__('os').getcwd()"}),
    "did you mean 'norm'": (b"1\n", {"expect": "normal(0, 1)"}),
    "outside its allowed range": (b"1\n", {"expect": "norm(0, -1)"}),
    "arguments of binom are n, p": (b"1\n", {"expect": "binom(3)"}),
}


@pytest.mark.parametrize("says", FLAWED)
def test_a_flaw_is_named_in_the_users_terms_and_its_witness_replays(says):
    make, options = FLAWED[says]
    result = audit(make, **options)
    assert result.verdict == "fail" and says in result.findings[0].description
    assert [finding.kind for finding in result.findings] == ["statistical"]
    assert rngsdp.verify(result, make(np.random.default_rng(2)), **QUICK | options).verdict == "fail"


@pytest.mark.parametrize("name", SOUND)
def test_sound_values_pass(name):
    assert audit(SOUND[name][0], false_alarm=0.01, **SOUND[name][1]).verdict == "pass"


@pytest.mark.parametrize("says", DOUBTFUL)
def test_a_guess_does_not_decide(says):
    result = audit(DOUBTFUL[says][0], **DOUBTFUL[says][1])
    assert result.verdict == "inconclusive" and says in result.reason


@pytest.mark.parametrize("says", LOST)
def test_what_would_be_lost_or_misread_is_an_error(says):
    with pytest.raises(RngsdpError, match=says):
        rngsdp.audit(LOST[says][0], **QUICK | LOST[says][1], false_alarm=1e-300, allow="statistical")


def test_a_recurrence_in_rounded_floats_is_found_and_speaks_of_values():
    randu = [pow(65539, t, 2**31) / 2**31 for t in range(1, 3000)]
    (finding,) = rngsdp.audit(lines(randu, "{:f}"), threads=1).findings
    assert finding.kind == "algebraic" and "u[t] - 6*u[t-1] + 9*u[t-2]" in finding.description


@pytest.mark.parametrize("name", ["line 901, which repeats line 6", "never stays in its own place"])
def test_the_report_does_not_depend_on_reads_or_threads(name):
    made = FLAWED[name][0](np.random.default_rng(1))
    data = made if isinstance(made, bytes) else lines([str(one) for one in made])
    whole, trickled = rngsdp.audit(data, **QUICK), rngsdp.audit(Trickle(data, 61), **QUICK | {"threads": 2})
    assert (whole.findings, whole.trace) == (trickled.findings, trickled.trace)


def test_a_mended_source_is_verified_and_another_kind_is_refused():
    failure = audit(FLAWED["6 never comes"][0], **DICE)
    assert rngsdp.verify(failure, np.random.default_rng(1).integers(1, 7, 5000), **DICE)
    with pytest.raises(RngsdpError, match="options of the audit"):
        rngsdp.verify(failure, gen="pcg64")


@pytest.mark.parametrize("kind", ["shuffles", "samples"])
def test_assert_random_keeps_values_that_its_commands_replay(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(rngsdp.testing, "session", rngsdp.testing.Session(tmp_path, None, tmp_path))
    rng, deck = random.Random(1), list(range(9))

    def rotate():
        deck[:] = deck[(cut := rng.randrange(9)) :] + deck[:cut]
        return deck

    source, expect = (rotate, None) if kind == "shuffles" else (lambda: rng.gauss(1, 2), stats.norm(0, scale=2))
    with pytest.raises(AssertionError) as caught:
        assert_random(source, expect=expect, max_bytes=4096, **QUICK)
    commands = [shlex.split(line)[1:] for line in str(caught.value).splitlines() if line.startswith("  rngsdp ")]
    assert [cli.run(command) for command in commands] == [1, 1]


def test_a_row_that_begins_with_a_spreadsheets_error_is_no_comment():
    table = b"n,roll\n#DIV/0!,3\n#DATA,9\n" + b"1,2\n2,5\n" * 30 + b"#N/A,6\n"
    assert rngsdp.audit(table, column="roll", **DICE, **QUICK).bytes_read == 62


def test_a_second_generator_is_refused(capsys):
    assert cli.run(["audit", "--gen", "randu", "--gen", "pcg64"]) == 2
    assert "--gen is given more than once" in capsys.readouterr().err


def test_a_pipe_that_has_stalled_when_time_runs_out_does_not_pass():
    class Stalling(Trickle):
        def read(self, size=-1):
            return super().read(size) or None

    result = rngsdp.audit(Stalling(np.random.default_rng(1).bytes(1100), 2000), max_time=0.6, **QUICK)
    assert result.verdict == "inconclusive" and "stalled" in result.reason
