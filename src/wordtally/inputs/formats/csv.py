"""CSV and TSV. A cell may hold line ends, so a table is cut into rows from its start."""

from collections.abc import Iterator
from itertools import chain

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.parse.cells import Dialect, Lines
from wordtally._native.parse.records import count_lines, holds_nul
from wordtally._native.parse.rows import RowParser
from wordtally.compression import split_extensions
from wordtally.errors import InputError
from wordtally.inputs.diagnosis import not_text
from wordtally.inputs.fields import column_fields, text_fields
from wordtally.inputs.formats.plain import PlainFormat
from wordtally.inputs.frames import RECORD_STEP, Documents, Frame, Piece
from wordtally.inputs.header import column_of, find_header, is_record, is_spaced
from wordtally.inputs.sources import Source
from wordtally.storage.files import PADDING

QUOTE_OPTIONS = "--literal-quotes if quotes are ordinary characters, or --escape"


class Layout(NamedTuple):
    """What a table's header says about its rows."""

    dialect: Dialect
    labels: list[str]
    texts: list[int]  # the columns of the text
    values: list[int]  # those of `column_fields`


class Csv(PlainFormat):
    def is_divisible(self, source: Source) -> bool:
        return False

    def frames(self, piece: Piece) -> Iterator[Frame]:
        lines = self.of_stream(piece.source)
        if (first := next(lines, None)) is None:
            return
        while first.end < RECORD_STEP and not first.last:  # it must hold the header
            more = next(lines)
            data = first.data[: first.end] + more.data
            first = first._replace(data=data, end=first.end + more.end, last=more.last)
        if found := self._layout(first):
            layout, start = found
            line = count_lines(first.data, 0, start)
            lines = chain([first._replace(start=start, offset=start, line=line)], lines)
            del first
            if step := self.options.split_size:
                lines = (part for frame in lines for part in self.cutter.of_frame(frame, step))
            yield from self._whole_rows(lines, layout)

    def _dialect(self, delimiter: str, spaced: bool) -> Dialect:
        has_quotes, backslashes = not self.options.literal_quotes, self.options.escape == "\\"
        spaced = spaced and delimiter != " "
        return Dialect(delimiter.encode(errors="replace"), has_quotes, backslashes, spaced)

    def _layout(self, top: Frame) -> tuple[Layout, int] | None:
        """The layout of the table that starts with this frame, and where its records start."""
        source, fields = top.source, text_fields(self.options)
        usual = "\t,;" if split_extensions(source.path)[0] == ".tsv" else ",;\t"
        delimiters, starts = self.options.delimiter or usual, [0]
        readings = [Lines(self._dialect(each, False), top.data, 0, top.end) for each in delimiters]

        def rows() -> Iterator[list[list[str]]]:
            while starts[-1] < top.end:
                found = [lines.row_at(starts[-1]) for lines in readings]
                yield [[_unquoted(cell) for cell in cells] for cells, _ in found]
                starts.append(max(end for _, end in found))

        try:
            if not (header := find_header(source.label, rows(), fields[0])):
                return None
            start, delimiter = starts[header.row], delimiters[header.reading]
            cells = readings[header.reading].row_at(start)[0]
            dialect = self._dialect(
                delimiter, len(cells) > 1 and cells[1][:1] == " " and is_spaced(cells)
            )
            cells, end = Lines(dialect, top.data, 0, top.end).row_at(start)
            labels = [cell.strip() for cell in cells]
            texts, values = (
                [column_of(source.label, labels, field) for field in wanted]
                for wanted in (fields, column_fields(self.options))
            )
        except InputError:
            head = top.data[: min(top.end, max(starts[-1], 512))]
            if b"\0" in head or "\ufffd" in head.decode(errors="replace")[:-1]:
                raise not_text(source, head, 0) from None
            raise
        return Layout(dialect, labels, texts, values), end

    def _whole_rows(self, frames: Iterator[Frame], layout: Layout) -> Iterator[Frame]:
        """Frames of whole lines, as frames of whole rows."""
        held, line, is_quoted = bytearray(), 0, False  # the start of a row, and the lines before it
        for source, data, start, end, offset, last, before, *_ in frames:
            cut, is_quoted = Lines(layout.dialect, data, start, end).last_row_end(is_quoted)
            cut, text = end if last else cut, memoryview(data)
            if cut >= 0:
                rows = b"".join([held, text[start:cut], bytes(PADDING)])
                line, size = line if held else before or 0, len(rows) - PADDING
                yield Frame(source, rows, 0, size, offset - len(held), last, line, layout)
                line += count_lines(rows, 0, size) if cut < end else 0
                held = bytearray()
            elif not held:
                line = before or 0
            held += text[max(cut, start) : end]
            if len(held) > self.cutter.limit:  # a quote that is never closed takes in all the rest
                raise InputError(
                    f"{self.cutter.too_long(source)}. If the quote on line {line + 1} is never"
                    f" closed, use {QUOTE_OPTIONS} '\\'"
                )

    def parse(self, frame: Frame) -> Iterator[Documents]:
        options, (dialect, labels, texts, values) = self.options, frame.state
        self.note_replaced(frame)
        if holds_nul(frame.data, frame.start, frame.end):
            if options.errors == "strict":
                raise self.invalid(frame)
            frame = frame._replace(data=bytes(frame.data).replace(b"\0", b" "))
        parser = RowParser(
            labels,
            texts,
            values,
            exact=self.reading.exact,
            doubts_quotes=dialect.delimiter == b"\t" and len(labels) > 1 and not options.escape,
            errors="strict" if options.errors == "strict" else "replace",
        )
        judge = _Judge(self, frame)
        try:
            packed, columns, lacking = parser.parse(Lines(dialect, *frame[1:4]), judge)
        except UnicodeDecodeError:
            raise self.invalid(frame) from None
        fields = column_fields(options)
        self.notes.present.update(text_fields(options), fields)
        self.notes.counters["lacking"] += min(lacking)
        documents = Documents.of(packed, dict(zip(fields, columns, strict=True)))
        if judge.skipped:
            records = len(packed[1]) + len(judge.skipped)
            places = [place for place in range(records) if place not in judge.skipped]
            documents = documents._replace(places=places, records=records)
        yield documents


def _unquoted(cell: str) -> str:
    """A label of a spaced header, which is read before it is known that spaces lead its quotes."""
    inner = cell.strip()
    return f" {inner[1:-1]}" if cell[:1] == " " and inner[:1] == inner[-1:] == '"' else cell


class _Judge:
    """Decides on the rows of one frame that are not plainly records."""

    def __init__(self, table: Csv, frame: Frame) -> None:
        self.table, self.frame, self.layout = table, frame, frame.state
        self.skipped: set[int] = set()  # the places of malformed records
        self.at, self.line = frame.start, frame.line or 0

    def _line(self, start: int) -> int:
        """The number of the line that starts at an offset. The offsets never fall."""
        self.at, self.line = start, self.line + count_lines(self.frame.data, self.at, start)
        return self.line + 1

    def _refusal(self, start: int, message: str) -> InputError:
        return InputError(f"{self.frame.source.label}, line {self._line(start)}: {message}")

    def malformed(self, start: int, end: int, why: str, before: int) -> None:
        if self.table.options.errors != "skip":
            raise self._refusal(
                start,
                f"malformed row ({why}); use {QUOTE_OPTIONS} '\\' if they are written \\\","
                " or see --delimiter and --errors skip",
            )
        # A quote that is not closed may have taken many records with it.
        first, last = self._line(start), self._line(end) - 1
        place = f"lines {first} to {last}" if last > first else f"line {first}"
        self.table.notes.leave_out("malformed", f"{self.frame.source.label} ({place})")
        self.skipped.add(before + len(self.skipped))

    def spans_lines(self, start: int, end: int) -> None:
        """Many programs write TSV with no quoting, and then two stray quotes would fuse rows."""
        lines = filter(None, bytes(self.frame.data[start:end]).splitlines())
        if all(line.count(b"\t") == len(self.layout.labels) - 1 for line in lines):
            raise self._refusal(
                start,
                f"a quoted cell takes in lines that look like rows; use {QUOTE_OPTIONS} '\"' if"
                " they do quote cells",
            )

    def is_record(self, start: int, end: int, cells: list[str], before: int) -> bool:
        _, labels, texts, values = self.layout
        if "".join(cells[len(labels) :]).strip():
            self.malformed(
                start, end, f"{len(cells)} cells under a header of {len(labels)}", before
            )
            return False
        try:
            return is_record(cells, labels, texts + values)
        except ValueError as error:
            raise self._refusal(start, str(error)) from None


FORMAT = Csv
