"""Keeps a copy of an input's own values, from which the command line can read them again."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import IO, Any

import numpy as np

from rngsdp.expectations.values import alike
from rngsdp.sources.bytestream import ByteStream
from rngsdp.sources.feeds import Feed
from rngsdp.sources.formats.arrays import NumberArrays


class ValueTape:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.is_on = True
        self.options: dict[str, Any] = {}
        """The source options that the copy needs changed."""
        self._numbers: NumberArrays | None = None
        self._arrays: list[tuple[np.dtype, int]] = []

    def tap(self, feed: Feed) -> Feed:
        """The same feed, which copies what is read while the tape is on."""
        data = feed.data
        if isinstance(data, NumberArrays):
            self._numbers, self.options = data, {"column": "all" if feed.decoding.column == "all" else None}
            return replace(feed, data=replace(data, arrays=self._copied(data.arrays)))

        def readinto(buffer: memoryview) -> int | None:
            count = data.readinto(buffer)
            if count and self.is_on:
                self._file.write(buffer[:count])
            return count

        return replace(feed, data=ByteStream(readinto, data.finite, data.size))

    def _copied(self, arrays: Iterator[np.ndarray | None]) -> Iterator[np.ndarray | None]:
        for array in arrays:
            if array is not None and self.is_on:
                self._file.write(array.tobytes())
                self._arrays.append((array.dtype, array.size))
            yield array

    def save(self, folder: Path) -> Path:
        """Bytes are saved as they came, and arrays as .npy. Python's integers have no width, so they become text."""
        self._file.seek(0)
        if self._numbers and self._numbers.dtype is None and all(kind.kind != "f" for kind, _ in self._arrays):
            return self._save_text(folder / "values.txt", self._numbers.row or 1)
        path = folder / ("values.npy" if self._numbers else "input.dat")
        with path.open("wb") as copy:
            if self._numbers is None:
                shutil.copyfileobj(self._file, copy)
                return path
            dtype = np.result_type(*alike([np.zeros(0, kind) for kind in {kind for kind, _ in self._arrays}]))
            count, row = sum(size for _, size in self._arrays), self._numbers.row or 1
            shape = (count // row, row) if row > 1 and count % row == 0 else (count,)
            np.lib.format.write_array_header_1_0(copy, {"descr": dtype.str, "fortran_order": False, "shape": shape})
            for array in self._read_back():
                copy.write(array.astype(dtype).tobytes())
        return path

    def _save_text(self, path: Path, row: int) -> Path:
        self.options["format"] = "int"
        ends = cycle(" " * (row - 1) + "\n")
        with path.open("w") as copy:
            for array in self._read_back():
                copy.writelines(f"{value}{end}" for value, end in zip(array.tolist(), ends, strict=False))
        return path

    def _read_back(self) -> Iterator[np.ndarray]:
        return (np.frombuffer(self._file.read(size * kind.itemsize), kind) for kind, size in self._arrays)
