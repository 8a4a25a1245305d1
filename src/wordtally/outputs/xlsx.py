"""Writes a workbook of one sheet, as a stream: a few fixed parts, and rows from the formatter."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from wordtally._native.core.columns import Text
from wordtally.batches import Batch, Batches, Field, cut
from wordtally.errors import OutputError
from wordtally.outputs.compress import even_pieces
from wordtally.outputs.lines import Layout
from wordtally.outputs.sink import Sink

MOST_ROWS = (1 << 20) - 1  # below the header
MOST_CHARACTERS = 32767  # in a cell, as UTF-16 counts them
MOST_BYTES = 2000 << 20  # of XML; more would need Zip64, which not every spreadsheet reads
OTHER_FORMAT = "write csv or parquet"

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
PROLOGUE = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SHEET = "xl/worksheets/sheet1.xml"
TEXT_STYLE, HEADER_STYLE = 1, 2  # places in cellXfs. Number format 49 is "Text", even if edited.


def _relations(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'


FIXED_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels"'
        ' ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/styles.xml" ContentType="{TYPE}.styles+xml"/>'
        f'<Override PartName="/{SHEET}" ContentType="{TYPE}.worksheet+xml"/></Types>'
    ),
    "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _relations(
        worksheet=SHEET.removeprefix("xl/"), styles="styles.xml"
    ),
    "xl/workbook.xml": (
        f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="counts" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
    "xl/styles.xml": (
        f'<styleSheet xmlns="{MAIN}">'
        '<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
        '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border/></borders>'
        '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0"/></cellStyleXfs>'
        '<cellXfs count="3"><xf numFmtId="0" fontId="0" xfId="0"/>'
        '<xf numFmtId="49" fontId="0" xfId="0" applyNumberFormat="1"/>'
        '<xf numFmtId="49" fontId="1" xfId="0" applyNumberFormat="1" applyFont="1"/></cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
        "</styleSheet>"
    ),
}


def _row_layout(kinds: Sequence[type], style: int) -> Layout:
    text = f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">|</t></is></c>'
    cells = "".join(text if kind is str else "<c><v>|</v></c>" for kind in kinds)
    return Layout(f"<row>{cells}</row>".encode().split(b"|"), ["cell"] * len(kinds))


def _check_lengths(batch: Batch) -> None:
    for column in batch:
        if isinstance(column, Text) and column.size() > MOST_CHARACTERS:
            for text in column.tolist():
                if len(text) > MOST_CHARACTERS // 2 and _utf16_length(text) > MOST_CHARACTERS:
                    raise OutputError(
                        f"a cell of a workbook holds {MOST_CHARACTERS:,} characters, and the text"
                        f" that begins {text[:20]!r} has more; {OTHER_FORMAT}"
                    )


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _sheet(fields: Sequence[Field], batches: Batches) -> Iterator[Any]:
    """Yield the XML of the sheet, whose header stays in view."""
    yield (
        f'{PROLOGUE}<worksheet xmlns="{MAIN}"><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        "</sheetView></sheetViews>"
        f'<cols><col min="1" max="{len(fields)}" width="20" customWidth="1"/></cols><sheetData>'
    ).encode()
    header = tuple(Text.of([field.name.encode()]) for field in fields)
    yield from _row_layout([str] * len(fields), HEADER_STYLE).format([header])
    format_rows, rows = _row_layout([field.kind for field in fields], TEXT_STYLE).formatter(), 0
    for batch in batches:
        rows += len(batch[0])
        if rows > MOST_ROWS:
            raise OutputError(
                f"a workbook holds {MOST_ROWS:,} rows, and the result has more;"
                f" use --top or --min-count, or {OTHER_FORMAT}"
            )
        _check_lengths(batch)
        for start in range(0, len(batch[0]), 1024):  # the markup is many times the size of a word
            yield format_rows(cut(batch, start, start + 1024))
    yield b"</sheetData></worksheet>"


def write_xlsx(write: Callable[[Any], object], fields: Sequence[Field], batches: Batches) -> None:
    """Write the rows as a workbook. Its members carry no time, so its bytes never vary."""
    sink, size = Sink(write), 0
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as book:
        for name, xml in FIXED_PARTS.items():
            with book.open(name, "w") as part:
                part.write((PROLOGUE + xml).encode())
        with book.open(SHEET, "w") as part, sink.cut_off_on_error():
            for piece in even_pieces(_sheet(fields, batches)):
                size += len(piece)
                if size > MOST_BYTES:
                    raise OutputError(f"the result is too large for a workbook; {OTHER_FORMAT}")
                part.write(piece)
