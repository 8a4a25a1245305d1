"""Options that choose the tokenizer."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from wordtally.options.declaration import PATH, Group, flag, internal, option, refuse_any, switch
from wordtally.options.words import WordOptions

if TYPE_CHECKING:
    from wordtally.options import Options
    from wordtally.options.model import Model

PRE_TOKENIZERS = ("gpt2", "cl100k", "o200k")
TOKENIZERS = ("whitespace", "words", "line", "document", *PRE_TOKENIZERS)
HADOOP_TOKENIZERS = ("hadoop", "hadoop-boundary")


def parse_tokenizer(value: Any) -> "str | Callable[[str], Any] | Model":
    if isinstance(value, str) and value in TOKENIZERS:
        return value
    from wordtally.options.model import model_in_file, model_in_object

    if not isinstance(value, str | os.PathLike):
        if (tokenizer := model_in_object(value) or value) is value and not callable(value):
            raise ValueError(
                "give a name, a Hugging Face tokenizer, or a function such as its encode method"
            )
        return tokenizer
    name = os.fsdecode(value)
    refuse_any(("://" in name, "--tokenizer takes a local file, not a URL; download it first"))
    is_function = ":" in name and name.rpartition(":")[2].replace(".", "").isidentifier()
    if os.path.isfile(name) or (name.lower().endswith(".json") and not is_function):
        return model_in_file(name)
    if not is_function:
        raise ValueError(f"choose from {', '.join(TOKENIZERS)}, FILE.json or MODULE:FUNCTION")
    from wordtally.functions import NamedFunction

    return NamedFunction(name)


class TokenizerOptions(Group, title="tokenizer"):
    tokenizer: "str | Callable[[str], Any] | Model" = option(
        "whitespace",
        "NAME",
        "whitespace (the default), words, line, document; a model's pre-tokens: gpt2, cl100k,"
        " o200k; a Hugging Face FILE.json; or MODULE:FUNCTION",
        parse_tokenizer,
        f"{PATH} | Callable[[str], Iterable[str | int]] | Any",
    )
    whole_documents: bool = switch("give a function or a pattern whole documents, not lines")
    pairs: bool = internal(False)  # the tokenizer is map_reduce's mapper
    function_digest: str | None = internal(None)  # taken before the function can fill any cache

    @property
    def verbatim(self) -> bool:
        """Whether text is taken as Hadoop takes it: not normalized, and with NUL as any byte."""
        return self.tokenizer in HADOOP_TOKENIZERS

    @property
    def model(self) -> "Model | None":
        """The Hugging Face tokenizer, if that is what was given."""
        return (
            None if isinstance(self.tokenizer, str) or callable(self.tokenizer) else self.tokenizer
        )

    @property
    def is_for_model(self) -> bool:
        """Whether the tokens are a language model's, so that nothing may change the text."""
        return self.model is not None or self.tokenizer in PRE_TOKENIZERS


def _for_model(options: "Options", given: Mapping[str, Any]) -> "Options":
    for name in WordOptions.names:
        refuse_any(
            (
                given.get(name) and (name, given[name]) != ("normalize", "none"),
                f"{flag(name)} would change the tokens of a language model, which are counted"
                " exactly as its tokenizer gives them",
            )
        )
    if model := options.model:
        model.check_budget(options.memory)
        if model.path:
            options = options.replace(paths_read=(*options.paths_read, model.path))
    return options.replace(normalize="none", whole_documents=False)


def settled(options: "Options", given: Mapping[str, Any]) -> "Options":
    by_blanks = options.tokenizer in ("whitespace", "words", "line") and options.pattern is None
    refuse_any(
        (
            options.pattern is not None and options.tokenizer != "whitespace",
            "--pattern and --tokenizer cannot go together",
        ),
        (
            options.whole_documents and by_blanks,
            "--whole-documents is for a function or a --pattern; --tokenizer document counts each"
            " document as one token",
        ),
    )
    if options.is_for_model:
        return _for_model(options, given)
    if options.tokenizer == "document":
        return options.replace(whole_documents=False)
    if not callable(options.tokenizer):
        return options
    from wordtally.functions import identity, unwrapped

    return options.replace(function_digest=identity.digest(unwrapped(options.tokenizer)))


def recorded(options: "Options") -> dict[str, Any]:
    """Only a function's name has a colon in it."""
    if callable(options.tokenizer):
        from wordtally.functions import name_of

        name = name_of(options.tokenizer)
    else:
        name = str(options.tokenizer)
    return {
        "tokenizer": name,
        "function": options.function_digest,
        "whole_documents": options.whole_documents,
    }
