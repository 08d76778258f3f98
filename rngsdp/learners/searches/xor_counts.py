"""Counts the ones in XORs of rows of bits: the one kernel under every search for a noisy parity.

A row holds one feature of many windows, 64 to a uint64, so a candidate costs one XOR and one popcount for each 64.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from rngsdp.jit import instruction, kernel, popcount
from rngsdp.learners.leads import bias_nats
from rngsdp.learners.searches.bit_rows import Rows

TILE = 16
"""Rows that are counted at once, in vector registers."""
SCREENED_FROM = 32
"""With rows this long, candidates are first counted on an eighth of them."""
SCREEN_Z = 2.0
"""Those that lean by this many deviations there are counted in full: most real ones, and 1 in 22 of noise."""


@instruction
def _count_tile(_: Any, rows: Any, start: Any, tiles: Any, first: Any, size: Any, limit: Any, excess: Any) -> Any:
    """XORs `size` uint64s of `rows`, from byte `start`, with each of the rows in `tiles`, from its `first` group on.

    `excess` gets the ones beyond half in each. Returns a mask of those that are further from 0 than `limit`.
    It takes offsets because slices cost more than the counting, and it checks nothing.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, (_, start, _, first, size, limit, _) = ir.IntType(64), arguments
        vector = ir.VectorType(word, TILE)

        def pointer(argument: int, kind: Any) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
            return builder.bitcast(array.data, kind.as_pointer())

        def spread(value: Any) -> Any:
            single = builder.insert_element(vector(None), value, word(0))
            return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), TILE)(None))

        own = builder.bitcast(builder.gep(pointer(0, ir.IntType(8)), [start]), word.as_pointer())
        others = builder.gep(pointer(2, vector), [first])
        ones = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector]), "llvm.ctpop.v16i64")
        total = cgutils.alloca_once(builder, vector)
        builder.store(spread(builder.mul(size, word(-32))), total)
        with cgutils.for_range(builder, size) as loop:
            copies = spread(builder.load(builder.gep(own, [loop.index]), align=1))
            mixed = builder.xor(copies, builder.load(builder.gep(others, [loop.index]), align=8))
            builder.store(builder.add(builder.load(total), builder.call(ones, [mixed])), total)
        result, bound = builder.load(total), spread(limit)
        builder.store(result, pointer(6, vector), align=8)
        is_far = builder.icmp_unsigned(">", builder.add(result, bound), builder.add(bound, bound))
        return builder.zext(builder.bitcast(is_far, ir.IntType(TILE)), word)

    return types.int64(rows, types.int64, tiles, types.int64, types.int64, types.int64, excess), generate


def _tiled(rows: Rows) -> Rows:
    """`tiles[i, word, k]` is `rows[TILE * i + k, word]`, or 0 past the last row. It starts on a cache line."""
    count, size = -(-len(rows) // TILE), rows.shape[1]
    padded = np.zeros((count * TILE, size), np.uint64)
    padded[: len(rows)] = rows
    memory = np.empty(padded.size + 8, np.uint64)
    tiles = memory[-memory.ctypes.data // 8 % 8 :][: padded.size].reshape(count, size, TILE)
    tiles[:] = padded.reshape(count, TILE, size).transpose(0, 2, 1)
    return tiles


@kernel
def _most_biased(
    base: NDArray[np.uint64], rows: Rows, tiles: Rows, partial: Rows, chosen: NDArray[np.int64], best: NDArray[np.int64]
) -> int:
    """The most lopsided excess of ones in `base` XOR one row for each place in `chosen`. Those rows go to `best`.

    `partial[k]` holds `base` XOR the first k chosen rows. A count of no ones is passed over: terms that cancel give it.
    Indices are unsigned, which spares a check for negative ones.
    """
    count, size = rows.shape
    screen, last = tiles.shape[1], len(chosen) - 1
    limit = int(SCREEN_Z * 4 * math.sqrt(screen)) if screen < size else 0
    record, depth, complete = 0, 0, 0
    excess = np.empty(TILE, np.int64)
    for at in range(size):
        partial[0, at] = base[at]
    chosen[0] = -1
    while depth >= 0:
        if depth < last:
            chosen[depth] += 1
            if chosen[depth] >= count - last + depth:
                depth -= 1
                continue
            level, row = np.uint64(depth), np.uint64(chosen[depth])
            for word in range(np.uint64(screen)):
                partial[level + np.uint64(1), word] = partial[level, word] ^ rows[row, word]
            complete, depth = min(complete, depth), depth + 1
            chosen[depth] = chosen[depth - 1]
            continue
        first = chosen[last] + 1
        for tile in range(first // TILE, len(tiles)):
            far = _count_tile(partial, 8 * last * size, tiles, tile * screen, screen, limit, excess)
            far &= -1 << max(first - TILE * tile, 0)
            while far:
                k = popcount(np.uint64((far & -far) - 1))
                far, total = far & far - 1, excess[k] - 32 * (size - screen)
                if TILE * tile + k >= count:
                    break
                for stale in range(complete, last):
                    level, row = np.uint64(stale), np.uint64(chosen[stale])
                    for word in range(np.uint64(screen), np.uint64(size)):
                        partial[level + np.uint64(1), word] = partial[level, word] ^ rows[row, word]
                complete, level, row = last, np.uint64(last), np.uint64(TILE * tile + k)
                for word in range(np.uint64(screen), np.uint64(size)):
                    total += popcount(partial[level, word] ^ rows[row, word])
                if abs(total) > abs(record) and total != -32 * size:
                    record, limit = total, limit if screen < size else abs(total)
                    for place in range(last):
                        best[place] = chosen[place]
                    best[last] = row
        depth -= 1
    return record


def most_biased(bases: Rows, rows: Rows, terms: int) -> tuple[float, int, list[int]]:
    """The most lopsided XOR of a base with 1 to `terms` rows: its score as a lead, its base and its rows."""
    size, rows = rows.shape[1], np.ascontiguousarray(rows)
    tiles = _tiled(rows[:, : size // 8 if size >= SCREENED_FROM else size])
    partial, found = np.empty((terms, size), np.uint64), []
    for count in range(1, min(terms, len(rows)) + 1):
        for index, base in enumerate(np.ascontiguousarray(bases)):
            best = np.zeros(count, np.int64)
            found.append((_most_biased(base, rows, tiles, partial, np.zeros_like(best), best), index, best))
    excess, index, best = max(found, key=lambda one: abs(one[0]))
    tried = len(bases) * math.comb(len(rows) + terms - 1, terms)
    return bias_nats(32 * size + excess, 64 * size) - math.log(tried), index, best.tolist()


def most_biased_work(bases: int, rows: int, terms: int, samples: float) -> float:
    """The cost of `most_biased`."""
    words = samples / 64
    counted = words / 4 + 14 if words >= SCREENED_FROM else words
    tiles = math.comb(rows, terms) / TILE + math.comb(rows, terms - 1) / 2
    return 30 + rows * words * 1e-3 + bases * (5 * terms + tiles * (counted + 2) / 1600)


@kernel
def _count_lags(lanes: NDArray[np.uint8], step: int, tiles: Rows, totals: NDArray[np.int64]) -> None:
    excess, size = np.empty(TILE, np.int64), tiles.shape[1]
    for start in range(0, size, 128):  # a piece of a tile stays in the nearest cache
        for tile in range(len(tiles)):
            for lane in range(len(lanes)):
                for lag in range(len(totals)):
                    at = lane * lanes.shape[1] + 8 * start + (len(totals) - 1 - lag) * step
                    _count_tile(lanes, at, tiles, tile * size + start, min(128, size - start), 0, excess)
                    for k in range(TILE):
                        totals[lag, lane, TILE * tile + k] += excess[k]


def lagged_excess(lanes: NDArray[Any], span: int) -> NDArray[np.int64]:
    """`excess[lag, i, j]` of ones over half, in row i at t - lag XOR row j at t, for each t from `span` - 1 on."""
    tiles = _tiled(np.ascontiguousarray(lanes[:, span - 1 :]).view(np.uint64))
    totals = np.zeros((span, len(lanes), TILE * len(tiles)), np.int64)
    _count_lags(lanes.view(np.uint8), lanes.itemsize, tiles, totals)
    return totals[..., : len(lanes)]
