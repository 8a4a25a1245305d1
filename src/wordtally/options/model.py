"""The value of --tokenizer when it is a Hugging Face tokenizer: a file, or an object."""

import hashlib
import os
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakValueDictionary

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import InputError, ResourceError, UsageError, import_extra, reason
from wordtally.system.processes import READ_ONLY

MAX_FILE = 256 << 20
LIBRARY_MEMORY = 12 << 20
LOADED_COPIES, UNIGRAM_COPIES = 24, 40  # of the file's size, in memory while it is loaded
BESIDES_MODEL = 64 << 20  # the least that the rest of a job takes
STEPS = ("added_tokens", "normalizer", "piece_normalizer", "pre_tokenizer")


class Loaded(NamedTuple):
    tokenizer: Any  # the library's, with the separator added
    steps: dict[str, Any]  # those before the model, as the library writes them in JSON
    digest: str  # of the steps and the model, which are all that decides the tokens
    separator: str  # an added token of random control characters, which no text holds


class Model:
    """A tokenizer's JSON. Each process loads it once, when it is first needed."""

    def __init__(self, path: str | None, data: bytes) -> None:
        self.path, self.data, self.label = path, data, path or "the tokenizer"
        copies = UNIGRAM_COPIES if b'"unk_id"' in data else LOADED_COPIES
        self.memory = LIBRARY_MEMORY + copies * len(data)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.path, self.data)

    def __repr__(self) -> str:
        return f"tokenizer.json {self.loaded.digest}"

    def check_budget(self, memory: int | None) -> None:
        """Refuse now if merely loading it, here and in one worker, would break the budget."""
        needed = 2 * self.memory + BESIDES_MODEL
        if memory is not None and max(memory, 128 << 20) < needed:
            raise ResourceError(
                f"{self.label}: {memory >> 20}M of memory cannot hold this tokenizer;"
                f" use --memory {-(-needed >> 25) * 32}M or more"
            )

    def _failure(self, what: str, error: BaseException) -> BaseException:
        """Return an error that names the tokenizer, if the library failed or panicked."""
        is_panic = type(error).__name__ == "PanicException"
        if isinstance(error, MemoryError) or not (is_panic or isinstance(error, Exception)):
            return error
        return InputError(f"{self.label}: {what}: {reason(error)[:200]}")

    @cached_property
    def loaded(self) -> Loaded:
        library = import_extra("tokenizers", "models")
        separator = "\x7f" + "".join(chr(14 + byte % 14) for byte in os.urandom(15))
        try:
            tokenizer = library.Tokenizer.from_str(self.data.decode("utf-8-sig"))
            steps, digest, dropout = _described(tokenizer.to_str())
            tokenizer.add_special_tokens([library.AddedToken(separator, normalized=False)])
            if hasattr(tokenizer, "compile"):  # from version 1.0
                tokenizer.padding = tokenizer.truncation = None
                tokenizer = tokenizer if dropout else tokenizer.compile()
            else:
                tokenizer.no_padding()
                tokenizer.no_truncation()
        except BaseException as error:
            raise self._failure("this is not a Hugging Face tokenizer.json", error) from None
        if dropout:
            raise UsageError(f"{self.label}: BPE dropout makes its tokens random; set it to null")
        READ_ONLY[self] = self.memory
        return Loaded(tokenizer, steps, digest, separator)

    def encode(self, text: str) -> list[int]:
        """Return the ids of a text, with no special tokens added."""
        tokenizer = self.loaded.tokenizer
        try:
            ids: list[int] = tokenizer.encode(text, add_special_tokens=False).ids
        except BaseException as error:
            raise self._failure("encoding failed", error) from None
        return ids


def _described(text: str) -> tuple[dict[str, Any], str, bool]:
    """Return a tokenizer's steps, its digest, and whether it has dropout."""
    from msgspec import Raw, json

    parts = json.decode(text, type=dict[str, Raw])  # the vocabulary is never parsed
    digest = hashlib.sha256()
    for name in (*STEPS, "model"):
        digest.update(parts.get(name, b"null"))
    steps = {name: json.decode(parts.get(name, b"null")) for name in STEPS}
    dropout = json.decode(parts["model"], type=dict[str, Raw]).get("dropout", b"null")
    return steps, digest.hexdigest()[:16], bool(json.decode(dropout))


_LIVE: WeakValueDictionary[tuple[str | None, bytes], Model] = WeakValueDictionary()


def _model(path: str | None, data: bytes) -> Model:
    """The one Model of this JSON in a process, so that a forked worker need not load it again."""
    return _LIVE.setdefault((path, data), Model(path, data))


@lru_cache(1)
def _unpickled(path: str | None, data: bytes) -> Model:
    """A worker keeps its model from one task to the next."""
    return _model(path, data)


def model_in_file(path: str) -> Model:
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE:
                raise InputError(f"{path}: a tokenizer may have at most {MAX_FILE >> 20} MiB")
            return _model(path, file.read(MAX_FILE))
    except OSError as error:
        raise InputError(f"{path}: cannot read the tokenizer: {reason(error)}") from None


def model_in_object(value: Any) -> Model | None:
    """The tokenizer in an object of `tokenizers` or `transformers`, or None for anything else."""
    tokenizer = getattr(value, "backend_tokenizer", value)
    homes = {kind.__module__.partition(".")[0] for kind in type(tokenizer).__mro__}
    if not homes & {"tokenizers", "transformers"}:
        return None
    try:
        if "tokenizers" not in homes:
            raise ValueError("it is not a fast tokenizer")
        if getattr(tokenizer, "encode_special_tokens", False):
            raise ValueError("it splits its special tokens")
        # A compiled tokenizer gives its JSON only to pickle.
        text = tokenizer.to_str() if hasattr(tokenizer, "to_str") else tokenizer.__reduce__()[1][0]
        return _model(None, text.encode() if isinstance(text, str) else text)
    except Exception as error:
        raise UsageError(
            f"this tokenizer cannot be saved as JSON ({reason(error)});"
            " give a function that calls it, with whole_documents=True"
        ) from None
