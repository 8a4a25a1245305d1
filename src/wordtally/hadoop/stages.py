"""Each stage of a word count, kept in full so that it can be shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wordtally._native.core.columns import Text
from wordtally._native.reduce.rekey import hadoop_partitions
from wordtally.errors import InputError
from wordtally.inputs.blocks import MARK, Block, Reading
from wordtally.inputs.decoding import USUAL_WINDOW
from wordtally.inputs.diagnosis import invalid_text
from wordtally.inputs.reader import PieceReader
from wordtally.inputs.sources import Source
from wordtally.options import Options
from wordtally.tokens.mappers import Mappers

MAX_BYTES = 16 << 20


class Mapping(NamedTuple):
    """One split, and what its mapper emits."""

    name: str
    text: str
    words: list[str]

    def output(self, combine: bool) -> list[tuple[str, int]]:
        return list(Counter(self.words).items()) if combine else [(word, 1) for word in self.words]


def _too_much(name: str) -> InputError:
    return InputError(f"{name}: explain takes at most {MAX_BYTES >> 20} MiB; use wordtally count")


def mappings(text: bytes | None, sources: Sequence[Source], options: Options) -> Iterator[Mapping]:
    """A text or a file is one split, unless the options give a split size."""
    tokenizer = Mappers(options.replace(tokenizer="hadoop"))
    reading = Reading(tokenizer.options, "text", tokenizer.scheme.blanks, 16 * USUAL_WINDOW)
    reader, room = PieceReader(reading, lambda _: None, mapped=False), MAX_BYTES
    for source in sources if text is None else [Source("the text", "", len(text))]:
        data = text or b""
        for block in reader.stream(source) if text is None else ():
            data += block.data[block.start : block.end]
            if len(data) > room:
                raise _too_much(source.label)
        room -= len(data)
        whole = Block(source, data, len(MARK) * data.startswith(MARK), len(data))
        for split in reader.cutter.steps(whole, options.split_size or MAX_BYTES):
            try:
                words = [token.decode() for token in tokenizer.tokens(data, split.start, split.end)]
                yield Mapping(source.label, data[split.start : split.end].decode(), words)
            except UnicodeDecodeError:
                raise invalid_text(split, nul_is_text=True) from None


def shuffle(
    outputs: Sequence[list[tuple[str, int]]], reducers: int
) -> dict[int, list[tuple[str, list[int]]]]:
    """For each reducer that gets any: its keys in order, each with its values."""
    groups: dict[str, list[int]] = {}
    for output in outputs:
        for word, count in output:
            groups.setdefault(word, []).append(count)
    words = sorted(groups)
    owners = hadoop_partitions(Text.of(word.encode() for word in words), reducers).tolist()
    shares: dict[int, list[tuple[str, list[int]]]] = {owner: [] for owner in sorted(set(owners))}
    for word, owner in zip(words, owners, strict=True):
        shares[owner].append((word, groups[word]))
    return shares
