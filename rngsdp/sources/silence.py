"""Tells a producer that has stalled from one that is slow."""

SUSPECT_SECONDS = 0.5


class Silence:
    def __init__(self) -> None:
        self.seconds = self._longest_pause = 0.0

    def note(self, data_came: bool, waited: float) -> None:
        """Take account of one read."""
        if data_came:
            self.seconds, self._longest_pause = 0.0, max(self.seconds, self._longest_pause)
        else:
            self.seconds += waited

    @property
    def is_suspect(self) -> bool:
        """Whether it has lasted half a second, and twice as long as any earlier pause."""
        return self.seconds >= max(SUSPECT_SECONDS, 2 * self._longest_pause)
