"""The value of --tokenizer when it is a Hugging Face tokenizer: a file, or an object."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from wordtally.errors import Error, InputError, ResourceError, UsageError, import_extra, reason
from wordtally.system.processes import READ_ONLY

MAX_FILE = 256 << 20
LIBRARY_MEMORY = 12 << 20
LOADED_COPIES = 24  # of the file's size, in memory once it is loaded
BESIDES_MODEL = 64 << 20  # the least that the rest of a job takes
STEPS = ("added_tokens", "normalizer", "piece_normalizer", "pre_tokenizer")


class Loaded(NamedTuple):
    tokenizer: Any  # the library's, with the separator added
    steps: dict[str, Any]  # those before the model, as the library writes them in JSON
    digest: str  # of the steps and the model, which are all that decides the tokens
    separator: str  # an added token that no text holds


class Model:
    """A tokenizer's JSON. Each process loads it once, when it is first needed."""

    def __init__(self, path: str | None, text: str) -> None:
        self.path, self.text, self.label = path, text, path or "the tokenizer"
        self.memory = LIBRARY_MEMORY + LOADED_COPIES * len(text)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.path, self.text)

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

    @contextmanager
    def _blamed(self, what: str) -> Iterator[None]:
        """Turn the library's failures, and its panics, into errors that name the tokenizer."""
        try:
            yield
        except (Error, MemoryError):
            raise
        except BaseException as error:
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            raise InputError(f"{self.label}: {what}: {reason(error)[:200]}") from None

    @cached_property
    def loaded(self) -> Loaded:
        import msgspec

        library = import_extra("tokenizers", "models")
        with self._blamed("this is not a Hugging Face tokenizer.json"):
            tokenizer = library.Tokenizer.from_str(self.text)
            parts = msgspec.json.decode(tokenizer.to_str(), type=dict[str, msgspec.Raw])
        if getattr(msgspec.json.decode(parts["model"], type=_dropout_only()), "dropout", None):
            raise UsageError(
                f"{self.label}: its BPE dropout makes its tokens random; set dropout to null"
            )
        digest = hashlib.sha256()
        for name in (*STEPS, "model"):
            digest.update(parts.get(name, b"null"))
        steps = {name: msgspec.json.decode(parts.get(name, b"null")) for name in STEPS}
        separator = "".join(chr(0xF0000 + int.from_bytes(os.urandom(2))) for _ in range(4))
        with self._blamed("the tokenizer cannot be used"):
            tokenizer.add_special_tokens([library.AddedToken(separator, normalized=False)])
            if hasattr(tokenizer, "compile"):  # from version 1.0
                tokenizer.padding = tokenizer.truncation = None
                tokenizer = tokenizer.compile()
            else:
                tokenizer.no_padding()
                tokenizer.no_truncation()
        READ_ONLY[self] = self.memory
        return Loaded(tokenizer, steps, digest.hexdigest()[:16], separator)

    def encode(self, text: str) -> list[int]:
        """The ids of a text, with no special tokens added."""
        with self._blamed("encoding failed"):
            ids: list[int] = self.loaded.tokenizer.encode(text, add_special_tokens=False).ids
        return ids


def _dropout_only() -> type:
    import msgspec

    return msgspec.defstruct("Model", [("dropout", float | None, None)])


_LIVE: WeakValueDictionary[tuple[str | None, str], Model] = WeakValueDictionary()


def _model(path: str | None, text: str) -> Model:
    """The one Model of this text in a process, so that a forked worker need not load it again."""
    return _LIVE.setdefault((path, text), Model(path, text))


@lru_cache(1)
def _unpickled(path: str | None, text: str) -> Model:
    """A worker keeps its model from one task to the next."""
    return _model(path, text)


def model_in_file(path: str) -> Model:
    try:
        with open(path, encoding="utf-8-sig") as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE:
                raise InputError(f"{path}: a tokenizer may have at most {MAX_FILE >> 20} MiB")
            return _model(path, file.read(MAX_FILE))
    except OSError as error:
        raise InputError(f"{path}: cannot read the tokenizer: {reason(error)}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not a tokenizer.json, which is UTF-8 text") from None


def model_in_object(value: Any) -> Model | None:
    """The tokenizer in an object of `tokenizers` or `transformers`, or None for anything else."""
    tokenizer = getattr(value, "backend_tokenizer", value)
    if not any(kind.__module__.split(".")[0] == "tokenizers" for kind in type(tokenizer).__mro__):
        return None
    try:
        if getattr(tokenizer, "encode_special_tokens", False):
            raise ValueError("it splits its special tokens")
        # A compiled tokenizer gives its JSON only to pickle.
        text = tokenizer.to_str() if hasattr(tokenizer, "to_str") else tokenizer.__reduce__()[1][0]
        return _model(None, text if isinstance(text, str) else text.decode())
    except Exception as error:
        raise UsageError(
            f"this tokenizer cannot be saved as JSON ({reason(error)});"
            " give a function that calls it, with whole_documents=True"
        ) from None
