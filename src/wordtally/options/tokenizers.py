"""Options that choose the tokenizer."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

from wordtally.options.declaration import Group, internal, option, refuse_any

if TYPE_CHECKING:
    from wordtally.options import Options

TOKENIZERS = ("whitespace", "words", "line")
HADOOP_TOKENIZERS = ("hadoop", "hadoop-boundary")


def parse_tokenizer(value: Any) -> str | Callable[[str], Any]:
    if callable(value) or value in TOKENIZERS:
        return value  # type: ignore[no-any-return]
    if ":" not in str(value):
        raise ValueError(f"choose from {', '.join(TOKENIZERS)}, or give MODULE:FUNCTION")
    from wordtally.functions import NamedFunction

    return NamedFunction(value)


class TokenizerOptions(Group, title="tokenizer"):
    tokenizer: str | Callable[[str], Any] = option(
        "whitespace",
        "NAME",
        "whitespace (the default), words, line, or MODULE:FUNCTION",
        parse_tokenizer,
        "str | Callable[[str], Iterable[str]]",
    )
    pairs: bool = internal(False)  # the tokenizer is map_reduce's mapper

    @property
    def verbatim(self) -> bool:
        """Whether text is taken as Hadoop takes it: not normalized, and with NUL as any byte."""
        return self.tokenizer in HADOOP_TOKENIZERS


def settled(options: "Options", given: Collection[str]) -> "Options":
    refuse_any(
        (
            options.pattern is not None and options.tokenizer != "whitespace",
            "--pattern and --tokenizer cannot go together",
        )
    )
    return options


def recorded(options: "Options") -> dict[str, Any]:
    if not callable(options.tokenizer):
        return {"tokenizer": options.tokenizer}
    from wordtally.functions import identify

    return {"tokenizer": identify(options.tokenizer)}
