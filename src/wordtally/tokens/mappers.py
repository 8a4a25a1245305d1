"""From the options to a native mapper."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from wordtally._native.map.counting_mapper import CountingMapper
from wordtally._native.map.line_mapper import LineMapper
from wordtally._native.map.mapper import Mapper
from wordtally._native.map.ordered_mapper import OrderedMapper
from wordtally._native.map.postings import Postings
from wordtally._native.map.stream import TokenStream
from wordtally.batches import Batches
from wordtally.options import Options
from wordtally.tokens.choice import scheme_for
from wordtally.tokens.words import changes_tokens, make_refiner

MAX_TOKEN = 16 << 20
ORDER_SLOWNESS = 4


class Mappers:
    """Makes the mappers of one job, and says what they need of its input."""

    def __init__(
        self, options: Options, nul_is_text: bool = False, longest: int = MAX_TOKEN
    ) -> None:
        self.options, self.scheme, self.longest = options, scheme_for(options), longest
        self.nul_is_text = nul_is_text or options.verbatim
        self.reach = options.ngram[1] - 1  # how many tokens before a cut the text after it needs
        self.in_order = bool(
            self.scheme.function or self.reach or options.by_document or options.by
        )
        self.memory = self.scheme.memory  # what each worker needs besides its tables
        changes = self.in_order or changes_tokens(options)
        self.is_plain = self.scheme.segmenter.keeps_ascii and not changes  # most chunks are tokens
        self.slowness = max(self.scheme.slowness, ORDER_SLOWNESS if self.in_order else 1)

    def _mapper(self, stream: TokenStream, room: int, in_order: bool, strict: bool) -> Mapper:
        options, scheme = self.options, self.scheme
        refiner = make_refiner(
            scheme, options, strict=strict, allow_nul=self.nul_is_text, longest=self.longest
        )
        if scheme.function:
            blank = options.pattern is not None or options.pairs
            return LineMapper(
                refiner, stream, scheme.function, pairs=options.pairs, keep_blank=blank
            )
        new = OrderedMapper if in_order else CountingMapper
        return new(refiner, stream, scheme.blanks, room)

    def mapper(self, room: int, write: Callable[[str, Batches], object]) -> Mapper:
        """`room` is shared between the table of chunks and the table of finished tokens."""
        options = self.options
        if self.in_order:
            for_chunks, for_tokens = room // 8, room * 3 // 4
        else:
            for_chunks = room * 7 // 8 if self.is_plain else room // 2
            for_tokens = room - for_chunks
        postings = Postings(options.per_document, options.doc_freq) if options.by_document else None
        stream = TokenStream(for_tokens, write, options.ngram, postings)
        return self._mapper(stream, for_chunks, self.in_order, options.errors == "strict")

    def counters(self, mapper: Mapper) -> dict[str, int]:
        """What a mapper has counted since it was made. The driver adds these up."""
        stream = mapper.stream
        return {"tokens": mapper.tokens + stream.tokens, "spills": mapper.spills + stream.spills}

    @cached_property
    def _lister(self) -> Mapper:
        return self._mapper(TokenStream(0, None), 1 << 20, True, False)

    def tokens(self, data: Any, start: int, end: int) -> list[bytes]:
        """The tokens of data[start:end], in order. Invalid bytes are for a mapper to report."""
        self._lister.feed(data, start, end)
        return self._lister.stream.waiting()

    def places(self, data: Any, start: int, end: int) -> list[bytes]:
        """The tokens, with a placeholder for each that was dropped. context() takes these."""
        return self.tokens(data, start, end)

    def context(self, before: list[bytes]) -> tuple[tuple[bytes, ...], bool]:
        """What a mapper needs of the tokens before a cut, and whether these are enough."""
        return tuple(before[-self.reach :]), len(before) >= self.reach
