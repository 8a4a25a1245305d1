"""From the options to a native mapper."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from wordtally._native.map.counter import KeyCounter
from wordtally._native.map.counting_mapper import CountingMapper
from wordtally._native.map.grams import Grams, Ngrams, Pairs
from wordtally._native.map.groups import Groups
from wordtally._native.map.mapper import Mapper
from wordtally._native.map.ordered_mapper import OrderedMapper
from wordtally._native.map.postings import Postings
from wordtally._native.map.stream import TokenStream
from wordtally._native.tokenize.segment import Segmenter
from wordtally.batches import Batches
from wordtally.errors import UsageError
from wordtally.options import Options
from wordtally.options.declaration import refuse_any
from wordtally.options.measures import needs_only_repeats
from wordtally.tokens.choice import scheme_for
from wordtally.tokens.words import changes_tokens, make_refiner, steps_memory

MAX_TOKEN = 16 << 20
FIRST_PLACEHOLDER = 0xF8  # no token starts with such a byte
RECORDED_BYTES = 8 << 20  # in one run of tokens
ORDER_SLOWNESS = 4
PAIR_SLOWNESS = 8  # for each token of the window


class Mappers:
    """Makes the mappers of one job, and says what they need of its input."""

    def __init__(
        self, options: Options, nul_is_text: bool = False, longest: int = MAX_TOKEN
    ) -> None:
        self.options, self.longest = options, longest
        self.nul_is_text = nul_is_text or options.verbatim
        scheme = scheme_for(options)
        nul_is_blank = options.errors != "strict" and not self.nul_is_text
        if nul_is_blank and b" " in scheme.blanks and not scheme.exact:
            scheme = scheme._replace(blanks=scheme.blanks + b"\0")
        self.scheme = scheme
        refuse_any(
            (options.only and options.pairs, "--only cannot go with map_reduce"),
            (
                scheme.exact and "lines" in options.break_at,
                "--break-at lines cannot go with a tokenizer of whole documents, whose tokens may"
                " span lines; in plain text, use --documents lines",
            ),
        )
        has_neighbours = options.ngram[1] > 1 or options.window or options.only
        tells_apart = options.by_document or options.by is not None
        self.in_order = bool(scheme.function or has_neighbours or tells_apart)
        changes = self.in_order or changes_tokens(options)
        self.is_plain = scheme.segmenter.keeps_ascii and not changes  # most chunks are tokens
        order = PAIR_SLOWNESS * (options.window or 0) or ORDER_SLOWNESS
        self.slowness = max(scheme.slowness, order if self.in_order else 1)
        self.keeps_chunks = scheme.can_wait and not self.in_order  # for the reducers to encode

    @cached_property
    def reach(self) -> int:
        """How many tokens before a cut the text after it needs."""
        if self.options.only is None:
            return self.options.window or self.options.ngram[1] - 1
        from wordtally.tokens.phrases import survey

        return max(survey(self).lengths) - 1

    @cached_property
    def memory(self) -> int:
        """What each worker needs besides its tables."""
        libraries = self.scheme.memory + steps_memory(self.options)
        if self.options.only is None:
            return libraries
        from wordtally.tokens.phrases import memory_for

        return libraries + memory_for(self)

    @property
    def _most_bytes(self) -> int:
        """The longest n-gram, or window of tokens. Any two tokens fit."""
        return 2 * self.longest + 1

    def _mapper(self, counter: KeyCounter | None, room: int) -> Mapper:
        """Return a mapper with `room` for its chunks. With no counter, it only lists tokens."""
        options, scheme = self.options, self.scheme
        if counter and self.keeps_chunks:
            scheme = scheme._replace(segmenter=Segmenter())
        refiner = make_refiner(
            scheme,
            options,
            strict=counter is not None and options.errors == "strict",
            allow_nul=self.nul_is_text,
            longest=self.longest,
            keep_places=True,
            mark_punctuation="punctuation" in options.break_at,
            defers=counter is not None and not self.in_order,
        )
        stream = TokenStream(
            counter,
            counter and self._grams(room),
            breaks=options.break_at,
            drops=bool(options.stop_words or options.keep),
            keeps_gaps=options.window is not None,
        )
        kind = CountingMapper if counter and not self.in_order else OrderedMapper
        return scheme.mapper(kind, refiner, stream, room)

    def _grams(self, room: int) -> Grams:
        options = self.options
        if needs_only_repeats(options):
            from wordtally._native.map.repeats import Recorder

            return Recorder(*options.ngram, self._most_bytes, min(room, RECORDED_BYTES))
        if options.window is not None:
            return Pairs(options.window, self._most_bytes, self.paired_word())
        if options.only is None:
            return Ngrams(*options.ngram, self._most_bytes)
        from wordtally.tokens.phrases import load_phrases

        return load_phrases(self)

    def paired_word(self) -> bytes | None:
        """Return the token that --word stands for."""
        if (word := self.options.word) is None:
            return None
        text = word.encode(errors="replace")
        tokens = self.tokens(text, 0, len(text))
        if len(tokens) != 1:
            found = f"{len(tokens)} tokens" if tokens else "no token, or one that is dropped"
            raise UsageError(f"--word takes one token, and with these options {word!r} is {found}")
        return tokens[0]

    def mapper(self, room: int, write: Callable[[str, Batches], object]) -> Mapper:
        """Return a mapper that shares `room` between its chunks and its finished keys."""
        options = self.options
        if self.in_order:
            for_chunks, for_keys = room // 8, room * 3 // 4
        else:
            for_chunks = room * 7 // 8 if self.is_plain or self.keeps_chunks else room // 2
            for_keys = room - for_chunks
        postings = None
        if options.by_document:
            has_heads = options.per_document and options.per_million
            postings = Postings(
                options.per_document, options.doc_freq, has_heads, options.only_hits
            )
        groups = None if options.by is None else Groups()
        counter = KeyCounter(for_keys, write, postings, groups, options.window is not None)
        return self._mapper(counter, for_chunks)

    def counters(self, mapper: Mapper) -> dict[str, int]:
        """Return what a mapper has counted since it was made. The driver adds these up."""
        stream = mapper.stream
        return {
            "tokens": mapper.tokens + stream.tokens,
            "running_words": mapper.tokens + stream.running,
            "spills": mapper.spills + stream.spills,
        }

    def lister(self, room: int) -> Mapper:
        """Return a mapper whose tokens wait in its stream. It lets invalid bytes pass."""
        return self._mapper(None, room)

    @cached_property
    def _lister(self) -> Mapper:
        return self.lister(1 << 20)

    def places(self, data: Any, start: int, end: int) -> list[bytes]:
        """Return the tokens of data[start:end], with placeholders for dropped words and breaks."""
        self._lister.feed(data, start, end)
        return self._lister.stream.waiting()

    def tokens(self, data: Any, start: int, end: int) -> list[bytes]:
        """Return the tokens of data[start:end] that are counted, in order."""
        return [token for token in self.places(data, start, end) if token[0] < FIRST_PLACEHOLDER]

    def context(self, before: list[bytes]) -> tuple[tuple[bytes, ...], bool]:
        """Return what a mapper needs of the places before a cut, and whether these are enough."""
        return self._lister.stream.context(before, self.reach, self._most_bytes)
