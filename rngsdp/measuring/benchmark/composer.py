"""Draws weak generators at random, so that learners are judged on flaws that nobody chose.

A generator is a short program for a machine with a few registers and a ring of past words. Register 0 is its output.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rngsdp.jit import kernel

ADD, SUBTRACT, XOR, TIMES, COPY, PLUS, SCALE, ROTATE, FOLD_DOWN, FOLD_UP, RECALL, LOOK_UP, REMEMBER = range(13)
Step = tuple[int, int, int]
"""An operation, the register that it changes, and another register or a constant."""
REGISTERS, RING = 8, 1024
SPARE, COUNTER = 6, 7


@dataclass(frozen=True)
class Recipe:
    family: str
    state_bits: int
    """In each register."""
    word: int
    shift: int
    """The output is `word` bits of register 0, from this bit up."""
    program: tuple[Step, ...]

    def words(self, count: int, seed: int = 0) -> NDArray[np.unsignedinteger]:
        state = np.random.PCG64(seed).random_raw(REGISTERS + RING) >> np.uint64(64 - self.state_bits)
        program, out = np.array(self.program, np.uint64), np.empty(RING + count, np.uint64)
        _run(program, np.uint64(self.state_bits), state[:REGISTERS], state[REGISTERS:], out)
        out >>= np.uint64(self.shift)
        return out[RING:].astype(f"u{self.word // 8}")


@kernel
def _run(
    program: NDArray[np.uint64], bits: np.uint64, state: NDArray[np.uint64], ring: NDArray[np.uint64], out: NDArray
) -> None:
    mask, last = np.uint64(0xFFFFFFFFFFFFFFFF) >> (np.uint64(64) - bits), np.uint64(RING - 1)
    for t in range(np.uint64(len(out))):
        for step in range(len(program)):
            operation, target, operand = program[step, 0], program[step, 1], program[step, 2]
            value, other = state[target], state[operand % np.uint64(REGISTERS)]
            if operation == ADD:
                value += other
            elif operation == SUBTRACT:
                value -= other
            elif operation == XOR:
                value ^= other
            elif operation == TIMES:
                value = (value | np.uint64(1)) * (other | np.uint64(1))
            elif operation == COPY:
                value = other
            elif operation == PLUS:
                value += operand
            elif operation == SCALE:
                value *= operand
            elif operation == ROTATE:
                value = value << operand | value >> (bits - operand)
            elif operation == FOLD_DOWN:
                value ^= value >> operand
            elif operation == FOLD_UP:
                value ^= value << operand
            elif operation == RECALL:
                value = ring[t - operand & last]
            elif operation == LOOK_UP:
                value = ring[t - np.uint64(1) - (value & operand) & last]
            else:
                ring[t & last] = value
            state[target] = value & mask
        out[t] = state[0]


def _stir(rng: random.Random, bits: int, register: int, multiply: float = 0.2) -> Step:
    """One operation that can be undone."""
    if rng.random() < multiply:
        return SCALE, register, rng.getrandbits(bits) | 1
    return rng.choice([ROTATE, ROTATE, FOLD_DOWN, FOLD_UP]), register, rng.randrange(1, bits)


def _join(rng: random.Random, register: int, other: int) -> Step:
    return rng.choice([ADD, ADD, SUBTRACT, XOR]), register, other


def _chaotic(rng: random.Random, bits: int) -> list[Step]:
    count, multiply = rng.randint(2, 4 if bits == 16 else 3), rng.choice([0, 0, 0.3])
    program = [(PLUS, COUNTER, 1), (ADD, 1, COUNTER)] * (bits == 16 or rng.random() < 0.3)
    for index in range(rng.randint(count, count + 2)):
        register = 1 + index % count
        program += [_join(rng, register, 1 + (index + rng.randrange(1, count)) % count)]
        program += [(ROTATE, register, rng.randrange(1, bits)) if index % 2 else _stir(rng, bits, register, multiply)]
    return [*program, (COPY, 0, count), *[_join(rng, 0, 1)] * (rng.random() < 0.4)]


def _lagged(rng: random.Random, bits: int) -> list[Step]:
    longest = round(2 ** rng.uniform(2.5, 9))
    program = [(RECALL, 1, longest), *[_stir(rng, bits, 1)] * (rng.random() < 0.6)]
    for lag in rng.sample(range(1, longest), rng.randint(1, 3)):
        program += [(RECALL, 2, lag), *[_stir(rng, bits, 2)] * (rng.random() < 0.6)]
        program += [(TIMES, 1, 2) if bits == 64 and rng.random() < 0.3 else _join(rng, 1, 2)]
    return [*program, (REMEMBER, 1, 0), (COPY, 0, 1), *[_join(rng, 0, 2)] * (rng.random() < 0.3)]


def _scrambled(rng: random.Random, bits: int) -> list[Step]:
    """A xorshift of any size, behind an output function."""
    shifts = [rng.randrange(1, bits) for _ in range(3)]
    program = [(RECALL, 1, rng.choice([2, 3, 4, 8, 16, 32, 64, 128])), (RECALL, 2, 1), (COPY, SPARE, 2)]
    program += [(FOLD_UP, 1, shifts[0]), (FOLD_DOWN, 1, shifts[1]), (FOLD_DOWN, 2, shifts[2]), (XOR, 1, 2)]
    outputs: list[list[Step]] = [
        [(ADD, 0, SPARE)],
        [(SCALE, 0, rng.getrandbits(bits) | 1)],
        [(PLUS, COUNTER, rng.getrandbits(bits) | 1), (ADD, 0, COUNTER)],
        [(SCALE, 0, 5), (ROTATE, 0, rng.randrange(1, bits))],
    ]
    return [*program, (REMEMBER, 1, 0), (COPY, 0, 1), *sum(rng.sample(outputs, rng.randint(1, 2)), [])]  # noqa: RUF017


def _congruential(rng: random.Random, bits: int) -> list[Step]:
    """One or two states modulo 2^n, each linear, XORed or quadratic."""
    program: list[Step] = []
    for register in range(1, rng.randint(2, 3)):
        program += rng.choice([[], [], [(XOR, register, SPARE)], [(TIMES, register, register), (ADD, register, 5)]])
        program += [(SCALE, register, rng.getrandbits(bits) & ~7 | 5), (PLUS, register, rng.getrandbits(bits) | 1)]
        program += [(COPY, 0, 1) if register == 1 else _join(rng, 0, register)]
    return program + [_stir(rng, bits, 0) for _ in range(rng.randint(0, 2))]


def _hashed(rng: random.Random, bits: int) -> list[Step]:
    program = [(PLUS, COUNTER, rng.choice([1, rng.getrandbits(bits) | 1])), (COPY, 0, COUNTER)]
    for _ in range(rng.randint(1, 3)):
        program += [(SCALE, 0, rng.getrandbits(bits) | 1), (FOLD_DOWN, 0, rng.randrange(bits // 4, 3 * bits // 4))]
    return program


def _table(rng: random.Random, bits: int) -> list[Step]:
    """A small table that is looked up by the state."""
    size = 2 ** rng.randint(1, 4)
    program = [(COPY, 2, 1), (LOOK_UP, 2, size - 1), (RECALL, 3, size), _stir(rng, bits, 1, 0), _join(rng, 1, 3)]
    program += [(PLUS, COUNTER, 1), (ADD, 1, COUNTER), _join(rng, 2, 1), (REMEMBER, 2, 0)]
    return [*program, (COPY, 0, rng.randint(1, 2)), *[_join(rng, 0, 3)] * (rng.random() < 0.5)]


FAMILIES: dict[str, tuple[Callable[[random.Random, int], list[Step]], list[tuple[int, int]]]] = {
    "chaotic": (_chaotic, [(16, 16), (32, 32), (32, 32), (64, 64), (64, 32)]),
    "lagged": (_lagged, [(16, 16), (32, 32), (64, 64), (64, 32)]),
    "scrambled": (_scrambled, [(32, 32), (64, 64), (64, 32)]),
    "congruential": (_congruential, [(64, 32), (64, 32), (64, 16), (48, 16)]),
    "hashed": (_hashed, [(64, 64), (64, 32), (32, 32)]),
    "table": (_table, [(16, 16), (32, 32)]),
}
"""Each with the bits of its registers and of its output that may be drawn."""


def compose(name: str, index: int) -> Recipe:
    """Generator number `index` of the set called `name`. The families take turns."""
    rng, family = random.Random(f"{name} {index}"), list(FAMILIES)[index % len(FAMILIES)]
    write, sizes = FAMILIES[family]
    bits, word = rng.choice(sizes)
    return Recipe(family, bits, word, bits - word, tuple(write(rng, bits)))
