"""A trained byte-level BPE, and the files that tokenizers and tiktoken load it from."""

import os
from binascii import b2a_base64
from collections.abc import Sequence
from typing import Any

from msgspec import json

from wordtally.errors import UsageError
from wordtally.outputs.target import open_target
from wordtally.storage.remote import public
from wordtally.tokens.pretokens import PATTERNS

# GPT-2 spells each byte as a visible character: itself if it is one, or else one from U+0100 on.
VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
HIDDEN = sorted({*range(256)} - {*VISIBLE})
SPELLING = {byte: byte for byte in VISIBLE} | {byte: 256 + i for i, byte in enumerate(HIDDEN)}
BYTES = {point: byte for byte, point in SPELLING.items()}


def file_format(path: str) -> str:
    """Return the format that an output's name asks for. One with no extension gets JSON."""
    extension = os.path.splitext(public(path).partition("?")[0])[1].lower()
    if extension not in (".json", ".tiktoken", ""):
        raise UsageError(f"{public(path)}: a tokenizer is written as FILE.json or FILE.tiktoken")
    return extension[1:] or "json"


class Bpe:
    """A byte-level BPE tokenizer. Tokens are spelled as in tokenizer.json, with Ġ for a space."""

    def __init__(self, pre_tokenizer: str, special: Sequence[str]) -> None:
        self.pre_tokenizer, self.special = pre_tokenizer, tuple(special)
        self.alphabet = [chr(point) for point in sorted(BYTES)]
        names = dict.fromkeys([*special, *self.alphabet])
        self.vocab: dict[str, int] = {name: number for number, name in enumerate(names)}
        self.merges: list[tuple[str, str]] = []
        self.stats: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self.vocab)

    def __repr__(self) -> str:
        return f"<Bpe of {len(self):,} tokens, over the pre-tokens of {self.pre_tokenizer}>"

    @property
    def pattern(self) -> str:
        """The regular expression that finds its pre-tokens: tiktoken's `pat_str`."""
        return PATTERNS[self.pre_tokenizer].regex

    def ranks(self) -> dict[bytes, int]:
        """Return tiktoken's `mergeable_ranks`. They follow the special tokens, as the ids do."""
        names = [*self.alphabet, *map("".join, self.merges)]
        numbered = enumerate(names, len(self.vocab) - len(names))
        return {name.translate(BYTES).encode("latin-1"): rank for rank, name in numbered}

    def to_str(self) -> str:
        """Return the text of its tokenizer.json, which Tokenizer.from_str() takes."""
        return self._json().decode()

    def _json(self) -> bytes:
        by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
        splitter: dict[str, Any] = by_bytes | {"use_regex": self.pre_tokenizer == "gpt2"}
        if self.pre_tokenizer != "gpt2":
            split = {"pattern": {"Regex": self.pattern}, "behavior": "Isolated", "invert": False}
            splitter = {"type": "Sequence", "pretokenizers": [{"type": "Split"} | split, splitter]}
        flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
        document = {
            "version": "1.0",
            "truncation": None,
            "padding": None,
            "added_tokens": [
                {"id": self.vocab[token], "content": token, **flags, "special": True}
                for token in self.special
            ],
            "normalizer": None,
            "pre_tokenizer": splitter,
            "post_processor": None,
            "decoder": by_bytes | {"use_regex": True},
            "model": {
                "type": "BPE",
                **dict.fromkeys(
                    ("dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix")
                ),
                **dict.fromkeys(("fuse_unk", "byte_fallback", "ignore_merges"), False),
                "vocab": self.vocab,
                "merges": self.merges,
            },
        }
        return json.encode(document)

    def file_for(self, path: str) -> bytes:
        """Return the content of a file with this name."""
        if file_format(path) == "json":
            return self._json()
        ranks = self.ranks().items()
        return b"".join(b"%s %d\n" % (b2a_base64(token, newline=False), n) for token, n in ranks)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write FILE.json for tokenizers, or FILE.tiktoken for tiktoken."""
        content = self.file_for(name := os.fsdecode(path))
        with open_target(name) as target:
            target.write(content)
            target.commit()
