"""The predictors that count what followed each context: MultiMMC and LZ78Y, sections 6.3.9 and 6.3.10.

A context is the last 1 to 16 symbols. Its guess is its commonest follower, the greatest of them in a tie. For bits, a
context is an index into a table of counts. For other symbols, contexts are the nodes of a tree that grows towards the
past from node 0, and `best` holds each node's highest count above the follower that has it.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from rngsdp.estimating.confidence import Symbols
from rngsdp.estimating.scoreboard import Guesses, Marks, follow_leader, no_marks, tally
from rngsdp.jit import kernel

Counts = NDArray[np.int32]
Longs = NDArray[np.int64]
SCRAMBLE = 0x61C8864680B583EB
"""2^64 over the square of the golden ratio."""
VALUE = (1 << 32) - 1


def multi_mmc(symbols: Symbols, orders: int = 16, most_entries: int = 100_000) -> Guesses:
    """Each subpredictor has contexts of one length, and room for `most_entries` pairs of a context and a follower.

    As in NIST's tool, no context guesses if a shorter one is unknown, and having no guess does not end a run.
    """
    right, silent = no_marks(len(symbols), orders), no_marks(len(symbols), orders)
    room = np.full(orders, most_entries)
    if symbols.max() <= 1:
        _mmc_of_bits(symbols, np.zeros(2 << orders, np.int32), room, right, silent)
    else:
        nodes = min(most_entries, len(symbols)) + orders
        edges, counts = _hash_tables(orders, nodes), _hash_tables(orders, nodes)
        _mmc(symbols, edges, counts, np.zeros(orders * nodes, np.int64), room, right, silent)
    return follow_leader([(right, silent)], len(symbols) - 2)


def lz78y(symbols: Symbols, orders: int = 16, most_contexts: int = 65_536) -> Guesses:
    """The guess is that of the context whose commonest follower has the highest count, the longest in a tie."""
    right = no_marks(len(symbols))
    if symbols.max() <= 1:
        _lz78y_of_bits(symbols, np.zeros(4 << orders, np.int32), orders, most_contexts, right)
    else:
        nodes = most_contexts + orders + 1
        counts = np.zeros((nodes, int(symbols.max()) + 1), np.int32)
        _lz78y(symbols, _hash_tables(1, nodes), counts, np.zeros(nodes, np.int64), orders, most_contexts, right)
    return tally(right, len(symbols) - orders - 1)


def _hash_tables(rows: int, entries: int) -> Longs:
    """Each row is one, and stays at most half full. An entry is a node and a symbol, above a value of 32 bits."""
    return np.zeros((rows, 2 << entries.bit_length()), np.int64)


@register_jitable(forceinline=True)
def _mixed(digest: int, symbol: np.integer) -> int:
    return int(digest + symbol + 1) * SCRAMBLE


@register_jitable(forceinline=True)
def _find(tables: Longs, order: int, key: int, digest: int) -> int:
    """The slot that holds `key`, or the empty one where it belongs.

    The search starts from a digest of the symbols and not of the node, so that lookups of all orders can overlap.
    """
    size = tables.shape[1]
    slot = (digest >> 32 & VALUE) * size >> 32
    while tables[order, slot] and tables[order, slot] >> 32 != key:
        slot = slot + 1 & size - 1
    return slot


@kernel
def _mmc(symbols: Symbols, edges: Longs, counts: Longs, best: Longs, room: Longs, right: Marks, silent: Marks) -> None:
    """A node's leading follower is counted in `best` alone, and moves to `counts` only when it is overtaken."""
    nodes, growing = 0, len(room)
    for at in range(1, len(symbols)):
        follower, word, mark = np.int64(symbols[at]), at >> 6, np.uint64(1) << np.uint64(at & 63)
        while growing and not room[growing - 1]:
            growing -= 1
        node = known = digest = 0
        for order in range(min(len(room), at)):
            key, digest = node << 8 | symbols[at - 1 - order], _mixed(digest, symbols[at - 1 - order])
            slot = _find(edges, order, key, digest)
            if not edges[order, slot]:
                if order >= growing:
                    break
                nodes += 1
                edges[order, slot] = key << 32 | nodes
            node = edges[order, slot] & VALUE
            leading = best[node]
            is_leading = leading > 0 and leading & 255 == follower
            if known == order and leading:
                known += 1
                right[word, order] |= mark * np.uint64(is_leading)
            elif not room[order]:
                continue
            if is_leading or not leading:
                best[node] = (leading | follower) + (1 << 8)
                room[order] -= leading == 0
                continue
            key = node << 8 | follower
            slot = _find(counts, order, key, _mixed(digest, follower))
            count = (counts[order, slot] & VALUE) + 1
            if count > 1 or room[order]:
                counts[order, slot], best[node] = key << 32 | count, max(leading, count << 8 | follower)
                room[order] -= count == 1
                if best[node] != leading:
                    key = node << 8 | leading & 255
                    slot = _find(counts, order, key, _mixed(digest, leading & 255))
                    counts[order, slot] = key << 32 | leading >> 8
        for order in range(known, len(room)):
            silent[word, order] |= mark


@kernel
def _mmc_of_bits(bits: Symbols, counts: Counts, room: Longs, right: Marks, silent: Marks) -> None:
    """One order at a time, shortest first."""
    for order in range(len(room)):
        past, left, mask = np.uint64(0), room[order], np.uint64((4 << order) - 1)
        counts[:] = 0
        for word in range(len(right)):
            hits, unknown = np.uint64(0), silent[word, order - 1] if order else np.uint64(0)
            for at in range(64 * word, min(64 * word + 64, len(bits))):
                bit, place = np.uint64(bits[np.uint64(at)]), np.uint64(at & 63)
                past = (past << np.uint64(1) | bit) & mask
                same, other = counts[past], counts[past ^ np.uint64(1)]
                hits |= np.uint64(same + np.int64(bit) > other) << place
                if same and not unknown:
                    counts[past] = same + 1
                    continue
                unknown |= np.uint64(same + other == 0) << place
                if at > order and (left or (same and not unknown >> place & np.uint64(1))):
                    counts[past], left = same + 1, left - (same == 0)
            right[word, order], silent[word, order] = hits & ~unknown, unknown


@kernel
def _lz78y(symbols: Symbols, edges: Longs, counts: Counts, best: Longs, orders: int, room: int, right: Marks) -> None:
    nodes, path = 0, np.zeros(orders, np.int64)
    for at in range(orders, len(symbols)):
        follower, node, depth, digest = np.int64(symbols[at]), 0, 0, 0
        while depth < orders:
            key, digest = node << 8 | symbols[at - 1 - depth], _mixed(digest, symbols[at - 1 - depth])
            slot = _find(edges, 0, key, digest)
            if not edges[0, slot]:
                if not room:
                    break
                nodes += 1
                edges[0, slot] = key << 32 | nodes
            node = path[depth] = edges[0, slot] & VALUE
            depth += 1
        surest = 0
        for order in range(depth - 1, -1, -1):
            node = path[order]
            surest = best[node] if best[node] >> 8 > surest >> 8 else surest
            if best[node] or room:
                room -= best[node] == 0
                counts[node, follower] += 1
                best[node] = max(best[node], np.int64(counts[node, follower]) << 8 | follower)
        right[at >> 6] |= np.uint64((surest > 0) & (surest & 255 == follower)) << np.uint64(at & 63)


@kernel
def _lz78y_of_bits(bits: Symbols, counts: Counts, orders: int, room: int, right: Marks) -> None:
    """A context never counts more than a shorter one within it. It guesses only on a count that is still level with
    theirs, and one that has fallen behind never catches up, so it is no longer kept."""
    past = 0
    for at in range(len(bits)):
        bit = np.int64(bits[at])
        past = int(past << 1 | bit) & (2 << orders) - 1
        if at < orders:
            continue
        highest = level = is_right = 0
        for order in range(1, orders + 1):
            cell = 2 << order | past & (2 << order) - 1
            same, other = counts[cell], counts[cell ^ 1]
            if same + other:
                if max(same, other) >= highest:
                    highest, is_right = max(same, other), int(same + bit > other)
                elif same < level:
                    break
                counts[cell], level = same + 1, max(level, same)
        right[at >> 6] |= np.uint64(is_right) << np.uint64(at & 63)
        for order in range(orders, 0, -1):
            cell = 2 << order | past & (2 << order) - 1
            if not room or counts[cell] + counts[cell ^ 1]:
                break
            counts[cell], room = 1, room - 1
