"""The error for an option that was given but has no meaning for this input."""

from rngsdp.errors import RngsdpError, spelled


def refuse(because: str, **options: object) -> None:
    """Raise for the first of these options whose value is not None."""
    for name, value in options.items():
        if value is not None:
            raise RngsdpError(f"{spelled(name)} does not apply: {because}")
