"""Each stage of a word count, kept in full so that it can be shown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wordtally._native.core.columns import Text
from wordtally._native.core.tuples import NamedTuple
from wordtally._native.reduce.rekey import hadoop_partitions
from wordtally.errors import InputError
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.decoding import USUAL_WINDOW, utf8_chunks
from wordtally.inputs.diagnosis import not_text
from wordtally.inputs.frames import MARK, Frame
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
    mappers, room = Mappers(options.replace(tokenizer="hadoop")), MAX_BYTES
    cutter = Cutter(mappers.scheme.scanner(), "token", MAX_BYTES, MAX_BYTES)
    for source in sources if text is None else [Source("the text", "", len(text))]:
        data = text or b""
        for chunk in utf8_chunks(source, options, 16 * USUAL_WINDOW, int) if text is None else ():
            data += chunk
            if len(data) > room:
                raise _too_much(source.label)
        room -= len(data)
        whole = Frame(source, data, len(MARK) * data.startswith(MARK), len(data))
        for _, _, start, end, *_ in cutter.of_frame(whole, options.split_size or MAX_BYTES):
            try:
                words = [token.decode() for token in mappers.tokens(data, start, end)]
                yield Mapping(source.label, data[start:end].decode(), words)
            except UnicodeDecodeError:
                raise not_text(source, data, 0, nul_is_text=True) from None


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
