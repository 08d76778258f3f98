"""Cuts text down to the cells that count, with only spaces and the original newlines between them."""

from collections.abc import Iterator

import numpy as np

from rngsdp.jit import kernel
from rngsdp.sources.bytestream import ByteStream

ALL = -1
PADDING = " \t\f\x1a[](){}'`"
"""What may stand around a number, as in a printed list."""
SPACE, NEWLINE, QUOTE, HASH = b' \n"#'
START, PLAIN, QUOTED, CLOSED, COMMENT = range(5)


def cells(stream: ByteStream, delimiter: str = " ", column: int = ALL, comma: str = ",") -> Iterator[bytes | None]:
    """A comma that is not the delimiter becomes `comma`. Lines may be of any length."""
    table = bytes.maketrans(f"{PADDING},".encode(), (" " * len(PADDING) + comma).encode())
    translation = np.frombuffer(table, np.uint8)
    state = np.array([START, 0])
    for chunk in stream.chunks():
        if chunk is None:
            yield None
            continue
        out = np.empty(len(chunk), np.uint8)
        yield out[: _select(np.frombuffer(chunk, np.uint8), ord(delimiter), column, translation, state, out)].tobytes()


@kernel
def _select(
    text: np.ndarray, delimiter: int, column: int, translation: np.ndarray, state: np.ndarray, out: np.ndarray
) -> int:
    mode, field, count = state[0], state[1], 0
    for byte in text:
        shown = translation[byte]
        if byte == NEWLINE:
            if mode != QUOTED:
                mode, field = START, 0
        elif mode == COMMENT:
            continue
        elif byte == QUOTE and mode != PLAIN:
            mode, shown = CLOSED if mode == QUOTED else QUOTED, SPACE  # a doubled quote opens again at once
        elif mode == QUOTED:
            pass
        elif byte == delimiter or (delimiter == SPACE and shown == SPACE):
            if delimiter != SPACE or mode != START:
                field += 1
            mode, shown = START, SPACE
        elif byte == HASH and mode == START and (field == 0 or column == ALL):
            mode = COMMENT
            continue
        elif shown != SPACE:
            mode = PLAIN
        if column == ALL or field == column or byte == NEWLINE:
            out[count] = shown
            count += 1
    state[0], state[1] = mode, field
    return count
