"""Rows as exact numbers, by which a repeat is known with no hash to trust."""

import math

import numpy as np

from rngsdp.expectations.symbols import Alphabet, Symbols


class RowKeys:
    """As many of a row's first symbols as fit in some 64-bit words. Sorted draws are sorted again first."""

    def __init__(self, alphabet: Alphabet, width: int, words: int) -> None:
        self._alphabet, self._width, self._words = alphabet, width, words
        size = alphabet.size
        self._bits = (size - 1).bit_length()
        self.length = length = min(width, 64 // self._bits * words)
        self.bits = min(length * self._bits, 64)
        """Of the first word."""
        if alphabet.order == "sorted":  # the likeliest start is the lowest symbols
            self.chance = math.perm(width, length) / math.perm(size, length)
        elif alphabet.order == "drawn":
            self.chance = 1 / math.perm(size, length)
        else:
            self.chance = float(alphabet.likeliest.max()) ** length
        """No key is likelier than this."""
        self.is_uniform = alphabet.is_exactly_uniform and (alphabet.order != "sorted" or length == width)

    def of(self, symbols: Symbols) -> np.ndarray:
        rows = symbols.rows(self._width)
        rows = np.sort(rows, axis=1) if self._alphabet.order == "sorted" else rows
        keys = np.zeros((self._words, len(rows)), np.uint64)
        for place in range(self.length):
            word, index = divmod(place, 64 // self._bits)
            keys[word] |= rows[:, place].astype(np.uint64) << np.uint64(index * self._bits)
        return keys
