"""Checks data from outside, whether an option's value or a stored file, against a type annotation."""

from numbers import Integral, Real
from typing import Any, TypeVar

T = TypeVar("T")


def convert(data: Any, annotation: type[T]) -> T:
    """`data` as the annotated type: dicts become dataclasses, and lists become tuples.

    Raises ValueError if it does not fit. The message starts with the field, as in "rows[2].name: Expected ...".
    """
    import msgspec

    try:
        return msgspec.convert(_builtin_number(data), annotation)
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$.")
        raise ValueError(f"{field.rstrip('`')}: {problem}" if field else problem) from error
    except UnicodeEncodeError as error:  # msgspec raises this for a lone surrogate where no free text belongs.
        raise ValueError(f"unexpected text {error.object!r}") from error


def _builtin_number(value: Any) -> Any:
    """A number of any library as an int if it is whole, as `1e6` is, and otherwise as a float. Others are unchanged."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    number: Any = value
    return int(number) if isinstance(value, Integral) or float(value).is_integer() else float(value)
