"""Notices when numba really compiles, as opposed to loading a kernel from its cache."""

from collections.abc import Callable


def on_compile(callback: Callable[[], object]) -> None:
    """Call `callback` at the start of every compilation in this process. Imports numba."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            callback()

        def on_end(self, _: event.Event) -> None:
            pass

    event.register("numba:compile", Listener())
