"""CSV and TSV. A cell may hold line ends, so a table is cut into rows from its start.

Any worker can then parse a block of those rows.
"""

from collections.abc import Iterator
from itertools import chain, islice

from wordtally._native.parse.quotes import last_row_end
from wordtally._native.parse.records import count_lines
from wordtally.inputs.blocks import RECORD_STEP, Block, Notes, Reading
from wordtally.inputs.cutter import Cutter
from wordtally.inputs.diagnosis import too_long
from wordtally.inputs.header import Header, find_header
from wordtally.inputs.rows import decoded_lines, parse_rows

HEADER_SEARCH = 100  # lines, within the first RECORD_STEP bytes


def _first_block(blocks: Iterator[Block]) -> Block:
    """A block that is large enough to hold the header."""
    block = next(blocks)
    while block.end < RECORD_STEP and not block.last:
        more = next(blocks)
        data = block.data[: block.end] + more.data
        block = block._replace(data=data, end=block.end + more.end, last=more.last)
    return block


def _whole_rows(blocks: Iterator[Block], header: Header, reading: Reading) -> Iterator[Block]:
    """Blocks of whole lines, as blocks of whole rows."""
    delimiter, has_quotes, spaced = header.dialect
    held, line, quoted = bytearray(), header.lines, False
    for block in blocks:
        lines = memoryview(block.data)[block.start : block.end]
        end, offset = len(lines), block.offset - len(held)
        if has_quotes and not block.last:
            end, quoted = last_row_end(lines, delimiter.encode(errors="replace"), spaced, quoted)
        if end or block.last:
            rows, held = b"".join([held, lines[:end]]), bytearray()
            yield Block(block.source, rows, 0, len(rows), offset, line=line, header=header)
            line += count_lines(rows, 0, len(rows))
        held += lines[end:]
        if len(held) > reading.limit:  # a quote that is never closed would take in the whole file
            raise too_long(block.source, reading.limit, reading.blanks)


def _row_blocks(blocks: Iterator[Block], reading: Reading) -> Iterator[Block]:
    """The rows after the header, from all the blocks of a stream."""
    cutter, first = Cutter(reading), _first_block(blocks)
    top = next(cutter.steps(first, RECORD_STEP))
    head = list(islice(decoded_lines(top, reading), HEADER_SEARCH))
    if top.last and len(head) < HEADER_SEARCH and not any(map(str.strip, head)):
        return
    header = find_header(first.source, head, reading)
    start = sum(map(len, first.data[: top.end].splitlines(keepends=True)[: header.lines]))
    blocks = chain([first._replace(start=start, offset=start)], blocks)
    del first, top, head
    step = min(RECORD_STEP, reading.options.split_size or RECORD_STEP)
    parts = (part for block in blocks for part in cutter.steps(block, step))
    yield from _whole_rows(parts, header, reading)


def table_blocks(blocks: Iterator[Block], reading: Reading, notes: Notes) -> Iterator[Block]:
    """Rows are parsed here only if they need numbers, which depend on all the rows before."""
    record = 0
    for block in _row_blocks(blocks, reading):
        if reading.options.per_document:
            block, records = parse_rows(block._replace(record=record), reading, notes)
            record += records
        yield block
