"""The options that commands share, each declared once.

A group is a function from options to one value. `@with_options(source=source_options)` gives a command the options
of that group, and calls it with their value as `source`.
"""

import functools
import inspect
import os
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rngsdp.errors import RngsdpError
from rngsdp.running.config import make_settings
from rngsdp.running.settings import Settings
from rngsdp.sources.spec import SourceSpec


def option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def with_options(**groups: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def wrapper(**given: Any) -> Any:
            values = {name: groups[name](**{key: given.pop(key) for key in keys}) for name, keys in members.items()}
            return command(**values, **given)

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for parameter in (members[name].values() if name in members else [own])
        ]
        return declare(wrapper, parameters)

    return decorate


def declare(function: Any, parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """Make typer see `parameters` on a function that takes them as keywords."""
    function.__signature__ = inspect.Signature(parameters)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function


def source_options(
    gen: Annotated[str | None, option("NAME", "A built-in generator (see `rngsdp list`), or module:callable.")] = None,
    cmd: Annotated[str | None, option("COMMAND", "Run this producer, with no shell. {seed} is filled in.")] = None,
    seed: Annotated[int | None, option("N", "Seed of --gen or --cmd. Default: fixed, and shown.")] = None,
    word: Annotated[int | None, option("8|16|32|64", "Bits in a word. Default: raw bytes at every width.")] = None,
    bits: Annotated[int | None, option("N", "How many low bits of each word count.")] = None,
    format: Annotated[str | None, option("NAME", "Input format (see `rngsdp list`). Default: guessed.")] = None,
    byte_order: Annotated[str | None, option("little|big", "Byte order of raw words. Default: little.")] = None,
    range: Annotated[str | None, option("LOW..HIGH", "Range of integer values, such as 1..6.")] = None,
    column: Annotated[str | None, option("NAME|N", "The column of a table to read.")] = None,
    streams: Annotated[int | None, option("K", "Interleave K streams of --gen or --cmd.")] = None,
    stream_mode: Annotated[str | None, option("MODE", "How streams are made (see `rngsdp list`).")] = None,
) -> dict[str, Any]:
    return dict(locals())


def limit_options(
    max_bytes: Annotated[
        str | None, option("SIZE", "Stop here: 1048576, 64MB, 2^30. Default: a whole file, otherwise 256 MiB.")
    ] = None,
    min_bytes: Annotated[str | None, option("SIZE", "A shorter stream is inconclusive instead of a pass.")] = None,
    max_time: Annotated[str | None, option("TIME", "Stop after this long: 90, 30s, 5m, 1h.")] = None,
    false_alarm: Annotated[
        float | None, option("P", f"Bound on failing a random stream. Default: {Settings.false_alarm}.")
    ] = None,
    threads: Annotated[int | None, option("N", "Cores to use. Default: all.")] = None,
) -> dict[str, Any]:
    return dict(locals())


@with_options(limits=limit_options)
def settings_options(
    limits: dict[str, Any],
    alpha: Annotated[
        float | None, option("P", f"Nominal level of the rejection rates. Default: {Settings.alpha}.")
    ] = None,
    detectors: Annotated[list[str] | None, option("NAME", "Run only this detector. Repeatable.", "--detector")] = None,
    allow: Annotated[
        list[str] | None, option("NAME", "Leave `algebraic`, or a detector, out of the verdict. Repeatable.")
    ] = None,
    no_config: Annotated[bool, typer.Option("--no-config", help="Ignore [tool.rngsdp] in pyproject.toml.")] = False,
) -> Settings:
    given = limits | {"alpha": alpha, "detectors": detectors or None, "allow": allow or None}
    return make_settings(given, None if no_config else Path.cwd())


def one_source(source: dict[str, Any], file: str | None) -> SourceSpec:
    """The source options with their file. Standard input needs no "-" when it is a pipe or a redirected file."""
    if file is None and source["gen"] is None and source["cmd"] is None:
        if sys.stdin is None or stat.S_ISCHR(os.fstat(0).st_mode):
            raise RngsdpError("nothing to read: give a file, --gen NAME or --cmd COMMAND, or pipe data in")
        file = "-"
    return SourceSpec(file, **source)
