"""How every numba kernel is compiled, and the machine instructions that numba does not expose."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use and cache on disk. Kernels are serial and release the GIL; threads are the caller's."""
    return cast(F, njit(cache=True, nogil=True, error_model="numpy")(function))


@intrinsic
def popcount(_context: Any, word: Any) -> Any:
    """The number of one bits in an unsigned integer, as an int64."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), word, types.int64)

    return types.int64(word), generate
