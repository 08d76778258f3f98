"""Starts numba for a process that is ours alone: quickly, and noticing when it really compiles."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress


def on_compile(callback: Callable[[], object]) -> AbstractContextManager[object]:
    """Call `callback` at the start of every compilation from now on, or only within a `with` block. Imports numba."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            callback()

        def on_end(self, _: event.Event) -> None:
            pass

    listener, stack = Listener(), ExitStack()
    event.register("numba:compile", listener)
    stack.callback(event.unregister, "numba:compile", listener)
    return stack


def skip_blas_probe() -> None:
    """numba imports scipy.linalg, a tenth of a second, just to speed up np.correlate in kernels. Ours never call it."""
    probe = "scipy.linalg.cython_blas"
    if probe not in sys.modules:
        sys.modules[probe] = None  # type: ignore[assignment]  # Python's way to make an import fail
        try:
            with suppress(ImportError):
                import numba.np.arraymath  # noqa: F401
        finally:
            del sys.modules[probe]
