"""From the token options to a native mapper."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from wordtally._native import segment
from wordtally._native.counting_mapper import CountingMapper
from wordtally._native.line_mapper import LineMapper
from wordtally._native.mapper import Mapper
from wordtally._native.ordered_mapper import OrderedMapper
from wordtally._native.postings import Postings
from wordtally._native.refine import Refiner
from wordtally._native.stream import TokenStream
from wordtally.batches import Batches
from wordtally.inputs.blocks import LINE_ENDS, MAX_TOKEN, Block
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.sources import Source
from wordtally.options import Options
from wordtally.storage.files import Reader

SPACES = b" \t\n\v\f\r\x1c\x1d\x1e\x1f"  # all that str.split() cuts at in ASCII
NATIVE: dict[str, tuple[bytes, Callable[[], segment.Segmenter]]] = {
    "whitespace": (SPACES, segment.Spaces),
    "words": (SPACES, segment.Words),
    "line": (LINE_ENDS, segment.Segmenter),
    "hadoop": (b" \t\n\f\r", segment.Segmenter),
    "hadoop-boundary": (LINE_ENDS, segment.JavaBoundaries),
}
PYTHON_SLOWNESS = 32


class Tokenizer:
    """Either `segmenter` cuts each distinct chunk between `blanks`, or `function` each line."""

    def __init__(
        self, options: Options, nul_is_text: bool = False, longest: int = MAX_TOKEN
    ) -> None:
        self.longest = longest
        self.options, self.nul_is_text = options, nul_is_text or options.verbatim
        self.blanks, self.segmenter = LINE_ENDS, segment.Segmenter()
        self.function: Callable[[str], Any] | None = None
        if options.pattern is not None:
            self._use_pattern(options.pattern)
        elif isinstance(options.tokenizer, str):
            self.blanks, new = NATIVE[options.tokenizer]
            self.segmenter = new()
        else:
            from wordtally.functions import unwrapped

            self.function = unwrapped(options.tokenizer)
        self.in_order = bool(self.function) or options.ngram != (1, 1) or options.by_document
        changes = self.in_order or options.lower or options.stop_words
        self.is_plain = self.segmenter.keeps_ascii and not changes  # most chunks are their tokens

    def _use_pattern(self, text: str) -> None:
        import re

        from wordtally.engine.patterns import analyse, finder

        pattern = re.compile(text, self.options.pattern_flags)
        blanks, run_of, least = analyse(pattern)
        if not blanks:
            self.function = finder(pattern)
        else:
            self.blanks = blanks
            self.segmenter = (
                segment.Runs(run_of, least) if run_of else segment.Matches(finder(pattern))
            )

    @property
    def slowness(self) -> int:
        """Roughly how much longer than a plain count this takes."""
        if self.function:
            return PYTHON_SLOWNESS
        return 4 if self.in_order or isinstance(self.segmenter, segment.Matches) else 1

    def _mapper(self, stream: TokenStream, room: int, in_order: bool, strict: bool) -> Mapper:
        options = self.options
        refiner = Refiner(
            self.segmenter,
            normalize=not options.verbatim,
            lower=options.lower,
            stop_words=[word.encode(errors="replace") for word in options.stop_words],
            strict=strict,
            allow_nul=self.nul_is_text,
            longest=self.longest,
        )
        if self.function:
            blank = options.pattern is not None or options.pairs
            return LineMapper(refiner, stream, self.function, pairs=options.pairs, keep_blank=blank)
        new = OrderedMapper if in_order else CountingMapper
        return new(refiner, stream, self.blanks, room)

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

    @cached_property
    def _lister(self) -> Mapper:
        return self._mapper(TokenStream(0, None), 1 << 20, True, False)

    def tokens(self, block: Block) -> list[bytes]:
        """A block's tokens, in order. Invalid bytes are left for its mapper to report."""
        self._lister.feed(block.data, block.start, block.end)
        return self._lister.stream.waiting()

    def tokens_before(
        self, cutter: Cutter, source: Source, reader: Reader, end: int
    ) -> tuple[bytes, ...]:
        """The tokens before the offset `end` that an n-gram can reach back to."""
        wanted = self.options.ngram[1] - 1
        found: list[bytes] = []
        step = 64 * wanted
        while end and len(found) < wanted:
            begin = max(0, end - step)
            parts = cutter.range_blocks(source, reader, begin, end)
            found = [token for part in parts for token in self.tokens(part)] + found
            end, step = begin, min(2 * step, 1 << 18)
        return tuple(found[-wanted:])

    def trailing(self, cutter: Cutter, block: Block) -> tuple[bytes, ...]:
        """The context of the block that follows this one."""
        size = block.end - block.start
        text = Reader(memoryview(block.data)[block.start : block.end])
        last = self.tokens_before(cutter, block.source._replace(size=size), text, size)
        return (*block.context, *last)[1 - self.options.ngram[1] :]
