"""Gives a function that takes `**options: Unpack[Table]` the table's options as named parameters at run time.

Type checkers and editors read the table itself. This is for `help()`, `inspect.signature` and misspelt keywords.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_args

from rngsdp.errors import unknown_name
from rngsdp.options import options_in

F = TypeVar("F", bound=Callable[..., Any])


def named_keywords(function: F) -> F:
    """`function`, with each option in its signature and docstring. An unknown keyword raises RngsdpError."""
    signature = inspect.signature(function)
    *parameters, rest = signature.parameters.values()
    options = options_in(*get_args(rest.annotation))
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.about.default, annotation=option.type)
        for name, option in options.items()
    ]

    @functools.wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        for name in keywords:
            if name not in options:
                raise unknown_name("option", name, options)
        return function(*arguments, **keywords)

    lines = (f"    {name}: {option.about.help}" for name, option in options.items())
    wrapper.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Keyword Args:", *lines])
    return cast(F, declare(wrapper, signature.replace(parameters=parameters)))


def declare(function: Any, signature: inspect.Signature) -> Callable[..., Any]:
    """`function`, changed to show `signature` to `inspect`, `typing.get_type_hints` and typer."""
    function.__signature__ = signature
    function.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    if signature.return_annotation is not signature.empty:
        function.__annotations__["return"] = signature.return_annotation
    return function
