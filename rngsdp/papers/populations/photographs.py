"""Square patches of photographs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rngsdp.errors import RngsdpError
from rngsdp.papers.populations.base import Part, Population
from rngsdp.papers.populations.imagefiles import bundled_photographs, find_photographs, read_grey

KEPT_PIXELS = 1 << 27
"""The most pixels held in memory. Above it, a random share of each photograph's tiles is kept."""


class Photographs(Population):
    """Patches drawn equally often from each photograph. With no paths, scikit-image's photographs are used.

    Each is cut into tiles, of which every fifth is for testing. A patch lies within one tile, so no pixel is in
    both parts. Uniform patches are left out, as in the paper, unless `keep_uniform`. With `log_intensity`, each grey
    level is spread evenly over the range that it stands for, so that entropies exist, and its logarithm is taken.
    """

    def __init__(
        self,
        paths: str | Path | Sequence[str | Path] = (),
        size: int = 16,
        *,
        keep_uniform: bool = False,
        log_intensity: bool = False,
    ) -> None:
        paths = [paths] if isinstance(paths, str | Path) else paths
        files = find_photographs(paths) if paths else bundled_photographs()
        names = ", ".join(Path(path).resolve().name for path in paths[:3]) + (", ..." if len(paths) > 3 else "")
        counted = names if len(files) == 1 else f"{len(files)} photographs ({names or 'from scikit-image'})"
        super().__init__(f"patches of {counted}", (size, size))
        self._photographs = [_Tiled(file, size, KEPT_PIXELS // len(files)) for file in files]
        self._keep_uniform = keep_uniform
        self._log_intensity = log_intensity

    def draw(self, part: Part, first: int, count: int, rng: np.random.Generator) -> NDArray[np.float32]:
        patches = np.empty((count, self.pixels), np.float32)
        filled = tried = 0
        while filled < count:
            if tried > 100 * filled + 20_000:
                raise RngsdpError(f"the {self.name} are blank: over 99% of those for {part}ing are uniform")
            wanted = max(count - filled, 256)
            shares = rng.multinomial(wanted, np.full(len(self._photographs), 1 / len(self._photographs)))
            pairs = zip(self._photographs, shares, strict=True)
            drawn = np.concatenate([self._patches(one, part, share, rng) for one, share in pairs if share])
            drawn = drawn[rng.permutation(len(drawn))[: count - filled]]
            patches[filled : filled + len(drawn)] = drawn
            filled, tried = filled + len(drawn), tried + wanted
        return patches

    def _patches(self, photograph: "_Tiled", part: Part, count: int, rng: np.random.Generator) -> NDArray[Any]:
        windows = sliding_window_view(photograph.tiles[part], self.shape, axis=(1, 2))
        ranks = windows[tuple(rng.integers(windows.shape[:3], size=(count, 3)).T)].reshape(count, self.pixels)
        if not self._keep_uniform:
            ranks = ranks[(ranks != ranks[:, :1]).any(axis=1)]
        if not self._log_intensity:
            return photograph.levels[ranks]
        low, high = photograph.edges[:-1][ranks], photograph.edges[1:][ranks]
        return np.log(low + (high - low) * rng.random(ranks.shape, np.float32))


class _Tiled:
    """One photograph as training and test tiles, whose pixels are indices into its grey `levels`."""

    def __init__(self, path: Path, size: int, kept_pixels: int) -> None:
        grey = read_grey(path)
        height, width = grey.shape
        if min(height, width) < size or max(height, width) < 2 * size:
            raise RngsdpError(
                f"{path} is too small: {width} x {height} pixels do not hold two separate patches of {size} x {size}"
            )
        levels = np.unique(grey)
        if len(levels) == 1:
            raise RngsdpError(f"{path} is blank: every pixel has the same value")
        ranks = np.searchsorted(levels, grey).astype(np.min_scalar_type(len(levels) - 1))
        self.levels = levels.astype(np.float32)
        self.edges = _positive_edges(self.levels)

        down = max(height // (4 * size), 2 if height > width else 1)
        across = max(width // (4 * size), 1 if height > width else 2)
        tall, wide = height // down, width // across
        tiles = ranks[: down * tall, : across * wide].reshape(down, tall, across, wide).swapaxes(1, 2)
        for_test = (min(across, 2) * np.arange(down)[:, None] + np.arange(across)) % 5 == 1
        share = kept_pixels / grey.size
        self.tiles = {
            part: np.random.default_rng(0).permutation(tiles[chosen])[: int(share * chosen.sum()) + 1].copy()
            for part, chosen in (("train", ~for_test), ("test", for_test))
        }


def _positive_edges(levels: NDArray[np.float32]) -> NDArray[np.float32]:
    """The boundaries midway between grey levels, shifted if necessary so that all are positive."""
    gaps = np.diff(levels)
    step = np.median(gaps)
    edges = np.concatenate([[levels[0] - step / 2], levels[:-1] + gaps / 2, [levels[-1] + step / 2]])
    return edges + max(0, step / 2 - edges[0])
