"""Errors that say why a source is not the text that was expected, and what to do about it."""

from wordtally.errors import InputError
from wordtally.inputs.blocks import LINE_ENDS, MAX_RECORD, MAX_TOKEN, Block
from wordtally.inputs.sources import Source
from wordtally.storage.runs import MAGIC

# What files that are taken for text by mistake start with, and what to do with them.
RENAME = "data; decompress it, or give it the extension"
SIGNATURES = {
    b"\x1f\x8b": f"gzip {RENAME} .gz",
    b"\x28\xb5\x2f\xfd": f"zstd {RENAME} .zst",
    b"BZh91AY&SY": f"bzip2 {RENAME} .bz2",
    b"\xfd7zXZ": f"xz {RENAME} .xz",
    b"PK\x03\x04": "a zip archive, as .docx and .xlsx files are; unpack it, or save it as text",
    b"PAR1\x15": "Parquet; use --input-format parquet",
    MAGIC: "a tally; wordtally show reads it",
}


def too_long(source: Source, limit: int, blanks: bytes) -> InputError:
    unit = "line" if blanks == LINE_ENDS else "token"
    message = (
        f"{source.label or 'the texts'}: a {unit} is longer than the limit of {limit >> 20} MiB"
    )
    fixed = limit in (MAX_TOKEN, MAX_RECORD)
    return InputError(message if fixed else f"{message}; more --memory, or a lower -j, raises it")


def invalid_text(block: Block, nul_is_text: bool) -> InputError:
    """Say where a block, which the mapper refused, stops being text."""
    data = bytes(memoryview(block.data)[block.start : block.end])
    try:
        data.decode()
        at = len(data)
    except UnicodeDecodeError as error:
        at = error.start
    nul = -1 if nul_is_text else data.find(0, 0, at)
    if block.ends is not None:
        record = block.record + 1 + sum(end <= at for end in block.ends.tolist())
        return InputError(
            f"{block.source.label}: invalid UTF-8 in record {record}; use --errors replace"
        )
    return not_text(block.source, data, block.offset, at if nul < 0 else nul)


def not_text(source: Source, data: bytes, offset: int, at: int) -> InputError:
    if offset == 0 and data.startswith((b"\xff\xfe", b"\xfe\xff")):
        width = 32 if data.startswith(b"\xff\xfe\0\0") else 16
        return InputError(
            f"{source.label}: the mark at offset 0 says UTF-{width}; use --encoding utf-{width}"
        )
    for signature, what in SIGNATURES.items() if offset == 0 else ():
        if data.startswith(signature):
            return InputError(
                f"{source.label}: this is not text but {what}. --exclude leaves it out, and"
                " --errors skip leaves out binary files"
            )
    if data[at : at + 1] == b"\0":
        return InputError(
            f"{source.label}: a NUL at offset {offset + at}, so this is binary or UTF-16; use"
            " --encoding, --exclude, --errors skip or --errors replace"
        )
    return InputError(
        f"{source.label}: invalid UTF-8 at offset {offset + at}; name its encoding with"
        " --encoding, or use --errors replace"
    )
