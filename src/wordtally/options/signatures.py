"""Showing the options as the keywords of the library's functions, in help() and in notebooks.

Editors and type checkers read api/keywords.py, which scripts/make-keywords writes from the same
declarations.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from wordtally.options import DECLARED

F = TypeVar("F", bound=Callable[..., Any])


def takes(names: Sequence[str]) -> Callable[[F], F]:
    """Declare the options that a function's `**options` stands for."""

    def describe(function: Any) -> Any:
        function.option_names = tuple(dict.fromkeys(names))
        listed = (
            f"\n        {name} ({DECLARED[name].takes}): {DECLARED[name].help or 'see the manual'}"
            for name in function.option_names
        )
        function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n\n    Options:{''.join(listed)}"
        # Whatever shows signatures has loaded this module, which a small count cannot afford.
        if inspect := sys.modules.get("inspect"):
            signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
            *own, _ = signature.parameters.values()
            options = [
                inspect.Parameter(name, keyword, default=None, annotation=DECLARED[name].takes)
                for name in function.option_names
                if name not in signature.parameters
            ]
            function.__signature__ = signature.replace(parameters=own + options)
        return function

    return describe
