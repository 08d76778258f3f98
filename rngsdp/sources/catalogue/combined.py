"""L'Ecuyer's combined multiple recursive generator."""

import numpy as np

from rngsdp.jit import kernel
from rngsdp.sources.catalogue.state import Draw, drawing, expand

M1, M2 = 4294967087, 4294944443


def mrg32k3a(seed: int) -> Draw:
    """The integers from 1 to M1, before they are scaled to (0, 1)."""
    return drawing(_mrg32k3a, [1 + word % (M2 - 1) for word in expand(seed, 6)], np.uint32)


@kernel
def _mrg32k3a(state: np.ndarray, out: np.ndarray) -> None:
    a0, a1, a2 = np.int64(state[0]), np.int64(state[1]), np.int64(state[2])
    b0, b1, b2 = np.int64(state[3]), np.int64(state[4]), np.int64(state[5])
    for i in range(out.size):
        a0, a1, a2 = a1, a2, (1403580 * a1 - 810728 * a0) % M1
        b0, b1, b2 = b1, b2, (527612 * b2 - 1370589 * b0) % M2
        out[i] = a2 - b2 + (M1 if a2 <= b2 else 0)
    state[0], state[1], state[2], state[3], state[4], state[5] = a0, a1, a2, b0, b1, b2
