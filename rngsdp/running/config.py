"""Settings from what users write: options, keyword arguments and `[tool.rngsdp]` in pyproject.toml."""

import tomllib
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from rngsdp.errors import RngsdpError, unknown_name
from rngsdp.running.settings import Settings
from rngsdp.units import parse_duration, parse_size


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise RngsdpError(f"{value!r} is not a number")
    return float(value)


def _count(value: Any) -> int:
    if isinstance(value, bool) or not (isinstance(value, Integral) or _number(value).is_integer()):
        raise RngsdpError(f"{value!r} is not a whole number")
    return int(value)


def _size(value: Any) -> int:
    return parse_size(value) if isinstance(value, str) else _count(value)


def _duration(value: Any) -> float:
    return parse_duration(value) if isinstance(value, str) else _number(value)


def _names(value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple | set | frozenset) or not all(isinstance(item, str) for item in items):
        raise RngsdpError(f"{value!r} is not a name or a list of names")
    return tuple(dict.fromkeys(name.strip() for item in items for name in item.split(",")))


CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "max_bytes": _size,
    "min_bytes": _size,
    "max_time": _duration,
    "alpha": _number,
    "false_alarm": _number,
    "detectors": _names,
    "allow": _names,
    "threads": _count,
}


def make_settings(given: Mapping[str, Any], project: Path | None = None) -> Settings:
    """Settings from `given`, where None means unset, over those of the pyproject.toml nearest the folder `project`."""
    return Settings(**(read_project(project) if project else {}) | _convert(given))


def read_project(folder: Path) -> dict[str, Any]:
    """The `[tool.rngsdp]` table of the first pyproject.toml in or above `folder`, checked."""
    candidates = (parent / "pyproject.toml" for parent in (folder, *folder.parents))
    path = next((candidate for candidate in candidates if candidate.is_file()), None)
    if path is None:
        return {}
    try:
        tools = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("tool", {})
        table = tools.get("rngsdp", {}) if isinstance(tools, dict) else {}
        if not isinstance(table, dict):
            raise RngsdpError("tool.rngsdp must be a table")
        values = _convert(table)
        Settings(**values)
    except (OSError, ValueError, RngsdpError) as error:
        raise RngsdpError(f"{path}: {error}") from error
    return values


def settings_arguments(settings: Settings) -> list[str]:
    """The command-line options that set whatever differs from the defaults and can change a verdict."""
    arguments = []
    for name in CONVERTERS:
        value = getattr(settings, name)
        if name != "threads" and value != getattr(Settings, name):
            option = "--detector" if name == "detectors" else f"--{name.replace('_', '-')}"
            arguments += [option, ",".join(value) if isinstance(value, tuple) else str(value)]
    return arguments


def _convert(given: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in CONVERTERS:
            raise unknown_name("setting", key, (known.replace("_", "-") for known in CONVERTERS))
        try:
            if value is not None:
                values[name] = CONVERTERS[name](value)
        except RngsdpError as error:
            raise RngsdpError(f"{name.replace('_', '-')}: {error}") from error
    return values
