"""The phrases of --only, tokenized as the corpus is."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from wordtally._native.core.columns import Numbers, Text
from wordtally._native.map.listing import Listing
from wordtally._native.map.phrases import Phrases
from wordtally._native.map.stream import Boundaries
from wordtally._native.reduce.prefixes import split_keys, tagged_rows
from wordtally._native.tokenize.refine import TooLong
from wordtally.display import counted
from wordtally.errors import Error, InputError
from wordtally.options import Options, settings_of, tokenizers, words
from wordtally.options.phrases import PhraseList, Survey
from wordtally.storage.blobs import Blob
from wordtally.storage.runs import open_run, read_run

if TYPE_CHECKING:
    from wordtally.tokens.mappers import Mappers

MOST_TOKENS = 10_000  # in one phrase
PHRASE_BYTES = 96  # that the table and the filter take for a phrase, besides its text
LISTER_ROOM = 8 << 20


class _Reader:
    """One pass over a list."""

    def __init__(self, mappers: "Mappers") -> None:
        assert mappers.options.only is not None
        self.mappers, self.options, self.list = mappers, mappers.options, mappers.options.only
        self.listing = Listing(self.options.ngram if self.options.only_ngrams else None)
        self.barren, self.first_barren = 0, ""

    def phrases(self) -> Iterator[Text]:
        """Yield the phrases as a count would hold them. Some may come twice."""
        settings, stored = _opened(self.list) if self.list.is_tally else (self.list.settings, None)
        if settings and self._holds_our_keys(settings):
            self.listing.lengths.update(range(settings["ngram"][0], settings["ngram"][1] + 1))
            yield from stored or map(Text.of, self.list.blocks())
            return
        blocks = (_strings(keys) for keys in stored) if stored else self.list.blocks()
        lister, passed = self.mappers.lister(LISTER_ROOM), 0
        end = b"" if self.mappers.scheme.exact else b"\n"
        for lines in blocks:
            data = end.join([*lines, b""])
            ends = Numbers.of([*accumulate([len(line) + len(end) for line in lines])])
            try:
                lister.feed(data, 0, len(data), Boundaries(ends, 0))
            except (Error, MemoryError):
                raise
            except Exception as error:
                raise self._failure(error) from None
            yield from self.listing.phrases(lister.stream)
            for row in self.listing.barren:
                if lines[row].strip():
                    self.barren += 1
                    example = lines[row][:40].decode(errors="ignore")
                    self.first_barren = self.first_barren or f"line {passed + row + 1}, {example!r}"
            passed += len(lines)

    def _holds_our_keys(self, settings: Mapping[str, Any]) -> bool:
        """Whether a tally's words were tokenized as ours are. Doing it twice could change them."""
        ours = tokenizers.recorded(self.options) | words.recorded(self.options)
        names = ours.keys() - {*words.NOT_COMPARED}
        is_resized = self.options.only_ngrams and tuple(settings["ngram"]) != self.options.ngram
        is_same = all(ours[name] == settings.get(name) for name in names)
        return is_same and not is_resized and not settings.get("only")

    def _failure(self, error: Exception) -> Exception:
        if isinstance(error, TooLong):
            return InputError(f"{self.list.name}: a token passes {self.mappers.longest:,} bytes")
        if not callable(self.options.tokenizer):
            return error
        from wordtally.functions import failure

        return failure(error, self.list.name, False)


def _strings(keys: Text) -> list[bytes]:
    return [keys[row] for row in range(len(keys))]


def _opened(tally: PhraseList) -> tuple[dict[str, Any], Iterator[Text]]:
    """Return a tally's settings and its words, from all its groups if it has any."""
    import json

    with tally.open() as file:
        run, header = open_run(Blob(tally.path, file.seek(0, 2)), tally.name)
    try:
        settings = settings_of(Options()) | json.loads(header)["settings"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{tally.name}: the header of this tally is damaged") from None
    columns = (keys for keys, _ in read_run(run, width=1))
    if settings["by"] is not None:
        columns = (split_keys(keys.take(tagged_rows(keys)[1]))[1] for keys in columns)
    return settings, columns


def listed_keys(options: Options) -> Iterator[Text]:
    """Yield the phrases of `options.only` as a count would hold them, unsorted and with repeats."""
    from wordtally.tokens.mappers import Mappers

    return _Reader(Mappers(options)).phrases()


def survey(mappers: "Mappers") -> Survey:
    """Return what the list comes to. It is read for this only once in a job."""
    reader = _Reader(mappers)
    phrases = reader.list
    if phrases.survey is None:
        sizes = [(len(keys), keys.size()) for keys in reader.phrases()]
        count, size = sum(rows for rows, _ in sizes), sum(size for _, size in sizes)
        lengths = frozenset(reader.listing.lengths)
        if not count:
            cause = f": {_barren_cause(mappers.options)}" if reader.barren else ""
            raise InputError(f"{phrases.name} holds no phrase to count{cause}")
        if max(lengths) > MOST_TOKENS:
            raise InputError(
                f"{phrases.name}: a phrase has {max(lengths):,} tokens, and the most is"
                f" {MOST_TOKENS:,}; put one on each line, or look for their parts with --ngram 13"
            )
        phrases.survey = Survey(count, size, lengths, reader.barren, reader.first_barren)
    return phrases.survey


def memory_for(mappers: "Mappers") -> int:
    """Return what a worker needs for the table of phrases, and for any lines that it is sent."""
    found, lines = survey(mappers), _Reader(mappers).list.lines or []
    sent = 2 * sum(map(len, lines)) + 64 * len(lines)
    return found.size + PHRASE_BYTES * found.phrases + sent


def load_phrases(mappers: "Mappers") -> Phrases:
    found = survey(mappers)
    phrases = Phrases(found.phrases, found.lengths)
    for keys in _Reader(mappers).phrases():
        phrases.add(keys)
    return phrases


def _barren_cause(options: Options) -> str:
    least = options.ngram[0]
    tokens = "no tokens" if least == 1 else f"fewer than {least} tokens"
    return f"{tokens}, or a break among them" if options.break_at else tokens


def phrase_warnings(options: Options) -> list[str]:
    """Return what a user must hear of the lines that could not be counted."""
    if options.only is None or not (found := options.only.survey) or not found.barren:
        return []
    return [
        f"left out {counted(found.barren, 'phrase')} of {options.only.name} with"
        f" {_barren_cause(options)}; the first is {found.first_barren}"
    ]
