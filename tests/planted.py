"""Streams with one planted flaw each. Their constants are arbitrary, and appear nowhere in the product."""

import numpy as np

from rngsdp.proof.block import Block, Layout

M32, M64 = 2**32 - 1, 2**64 - 1


def noise(count, dtype=np.uint32, seed=0):
    return np.random.default_rng(seed).integers(np.iinfo(dtype).max, size=count, dtype=dtype, endpoint=True)


def block_of(words, start=0, layout=None):
    data = np.ascontiguousarray(words).view(np.uint8)
    return Block(data, start, len(data), layout or Layout(), b"key")


def iterate(step, state, count, dtype):
    """`step(state, t)` gives the next state and its output."""
    words = []
    for t in range(count):
        state, word = step(state, t)
        words.append(word)
    return np.array(words, dtype)


def rotl(word, by, bits=32):
    return (word << by | word >> bits - by) & (1 << bits) - 1


def truncated_lcg(count, state_bits=96, out_bits=32):
    multiplier = 0x5A8C_1F3E_9B27_D641_7E35_C0A9_4B6D_2F15 + (7**400 << 128)

    def step(state, _):
        state = (state * multiplier + 77) % 2**state_bits
        return state, state >> state_bits - out_bits

    return iterate(step, 12345, count + 9, f"u{out_bits // 8}")[9:]


def two_moduli(count):
    """Two third-order recurrences whose moduli differ, so that only the top 18 bits obey a common one."""
    first, second = 4294967291, 4294951157

    def step(state, _):
        a, b = state
        a = [*a[1:], (1583761 * a[1] - 927431 * a[0]) % first]
        b = [*b[1:], (638219 * b[2] - 1294807 * b[0]) % second]
        return (a, b), ((a[2] - b[2]) % first << 32) // first

    return iterate(step, ([1, 2, 3], [4, 5, 6]), count + 9, np.uint32)[9:]


def lagged(count, lags, combine, dtype=np.uint32):
    words = noise(max(lags), dtype).tolist()
    for _ in range(count):
        words.append(combine(*(words[-lag] for lag in lags)) & np.iinfo(dtype).max)
    return np.array(words[-count:], dtype)


def multiply_with_carry(count, lag=300, multiplier=1_791_398_085):
    words, carry = noise(lag).tolist(), 7
    for _ in range(count):
        carry, word = divmod(multiplier * words[-lag] + carry, 2**32)
        words.append(word)
    return np.array(words[lag:], np.uint32)


def summed_xorshift(count):
    def step(state, _):
        a, b = state
        a ^= a << 19 & M64
        c = a ^ b ^ a >> 22 ^ b >> 9
        return (b, c), (b + c) & M64

    return iterate(step, noise(2, np.uint64).tolist(), count, np.uint64)


def add_rotate_xor(count):
    def step(state, t):
        a = (rotl(state[0], 10) + state[1]) & M32
        return (a, rotl(state[1], 21) ^ (a + t) & M32), a

    return iterate(step, noise(2).tolist(), count, np.uint32)


def hashed_counter(count, rounds=((15, 0x2C1B3C6D), (12, 0x297A2D39)), last=15):
    words = np.arange(count, dtype=np.uint32) + np.uint32(0x12345678)
    for shift, multiplier in rounds:
        words = (words ^ words >> shift) * np.uint32(multiplier)
    return words ^ words >> last


def sometimes(words, share, changed):
    return np.where(np.random.default_rng(1).random(len(words)) < share, changed, words).astype(words.dtype)


def humming(count, bit, period, size):
    ones = np.random.default_rng(2).random(count) < 0.5 + size * np.sin(2 * np.pi * np.arange(count) / period)
    return noise(count) & ~np.uint32(1 << bit) | ones.astype(np.uint32) << bit


def drifting(count):
    rng = np.random.default_rng(3)
    shares = 0.5 + np.repeat(rng.normal(0, 0.01, count // 1024), 8 * 1024)
    return np.packbits(rng.random(len(shares)) < shares)
