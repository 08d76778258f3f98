"""Makes one Ctrl-C, or the SIGTERM of a cancelled CI job, exactly one KeyboardInterrupt."""

import _thread
import math
import signal
import sys
import threading
import time
from typing import Any

QUIET_SECONDS = 1.0
"""A second signal within this time is ignored, since `timeout` and CI runners signal a process and then its group."""


class Interrupts:
    def __init__(self) -> None:
        self.last = -math.inf

    @property
    def happened(self) -> bool:
        return self.last > -math.inf

    def install(self) -> None:
        signal.signal(signal.SIGINT, self._raise)
        signal.signal(signal.SIGTERM, self._raise)
        sys.unraisablehook = self._raise_again

    def _raise(self, *_: object) -> None:
        if time.monotonic() - self.last > QUIET_SECONDS:
            self.last = time.monotonic()
            raise KeyboardInterrupt

    def _raise_again(self, lost: Any) -> None:
        """Raise again a KeyboardInterrupt that Python dropped in a finaliser or C callback, of which LLVM has many."""
        if lost.exc_type is KeyboardInterrupt:
            self.last -= QUIET_SECONDS
            threading.Timer(0.01, _thread.interrupt_main).start()
        elif not self.happened:  # Half-made objects complain after an interrupt.
            sys.__unraisablehook__(lost)


INTERRUPTS = Interrupts()
