"""The errors that users are meant to see. Each message is one line that names the cause."""


class RngsdpError(Exception):
    """Bad usage or unreadable input: exit code 2."""


class ProducerError(RngsdpError):
    """The producer died or stalled. An audit that has found nothing by then is inconclusive."""
