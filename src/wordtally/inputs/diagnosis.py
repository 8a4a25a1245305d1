"""Errors that say why a source is not the text that was expected, and what to do about it."""

from wordtally.errors import InputError
from wordtally.inputs.frames import MAX_RECORD, MAX_TOKEN
from wordtally.inputs.sources import Source
from wordtally.storage.runs import MAGIC

RENAME = "data; give it the extension"
# Types whose first bytes may be valid text, and that would be counted in silence.
MARKUP = {
    b"%PDF-": "a PDF; use --input-format pdf",
    b"WARC/1.": "a WARC file; use --input-format warc",
    b"{\\rtf": "an RTF document; save it as .docx or as text",
    b"%!PS-": "a PostScript file; convert it to PDF",
}
MARKUP_STARTS = tuple(MARKUP)
BINARY = {
    b"\x1f\x8b": f"gzip {RENAME} .gz",
    b"\x28\xb5\x2f\xfd": f"zstd {RENAME} .zst",
    b"BZh": f"bzip2 {RENAME} .bz2",
    b"\xfd7zXZ": f"xz {RENAME} .xz",
    b"\x04\x22\x4d\x18": "LZ4 data; decompress it",
    b"PK\x03\x04": "a zip archive or an office file; .zip, .docx, .xlsx and .epub files are read",
    b"7z\xbc\xaf": "a 7z archive; unpack it",
    b"Rar!\x1a": "a RAR archive; unpack it",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as .docx or .xlsx",
    b"PAR1": "Parquet; use --input-format parquet",
    b"ARROW1": "Arrow data; use --input-format arrow",
    b"Obj\x01": "Avro data",
    b"SQLite format 3": "an SQLite database",
    b"\x93NUMPY": "a NumPy array",
    MAGIC: "a tally; wordtally show reads it",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF8": "a GIF image",
    b"II*\0": "a TIFF image",
    b"MM\0*": "a TIFF image",
    b"RIFF": "a WebP image, or sound or video",
    b"ID3": "an MP3 file",
    b"OggS": "an Ogg file",
    b"fLaC": "a FLAC file",
    b"\x1a\x45\xdf\xa3": "a Matroska or WebM video",
    b"wOF": "a font",
    b"\x7fELF": "a program",
    b"\xcf\xfa\xed\xfe": "a program",
    b"MZ\x90\0": "a program",
}
FURTHER_IN = {(4, b"ftyp"): "an MP4 or HEIF file", (257, b"ustar"): f"tar {RENAME} .tar"}


def _first_fault(data: bytes, nul_is_text: bool = False) -> int:
    """The offset of the first invalid byte or NUL, or else the size."""
    try:
        data.decode()
        at = len(data)
    except UnicodeDecodeError as error:
        at = error.start
    nul = -1 if nul_is_text else data.find(0, 0, at)
    return at if nul < 0 else nul


def type_of(head: bytes) -> str | None:
    """What a file with these first bytes is, if it is of a known type other than text."""
    types = MARKUP.items()
    if _first_fault(head) < len(head) - 3 or b"\0" in head:  # the last character may be cut
        types = (MARKUP | BINARY).items()
        for (at, signature), what in FURTHER_IN.items():
            if head.startswith(signature, at):
                return what
    return next((what for signature, what in types if head.startswith(signature)), None)


def wrong_type(source: Source, what: str) -> InputError:
    return InputError(
        f"{source.label}: this is not text but {what}. --exclude or --errors skip leaves it out"
    )


def too_long(source: Source, unit: str, limit: int) -> InputError:
    size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
    message = f"{source.label or 'the texts'}: a {unit} is longer than the limit of {size}"
    is_fixed = limit in (MAX_TOKEN, MAX_RECORD)
    return InputError(
        message if is_fixed else f"{message}; more --memory, or a lower -j, raises it"
    )


def not_text(source: Source, data: bytes, offset: int, nul_is_text: bool = False) -> InputError:
    """Say why these bytes, from that offset in the source, are not text."""
    if offset == 0 and data.startswith((b"\xff\xfe", b"\xfe\xff")):
        width = 32 if data.startswith(b"\xff\xfe\0\0") else 16
        return InputError(
            f"{source.label}: the mark at offset 0 says UTF-{width}; use --encoding utf-{width}"
        )
    if offset == 0 and (what := type_of(data[:8192])):
        return wrong_type(source, what)
    at = _first_fault(data, nul_is_text)
    if data[at : at + 1] == b"\0":
        return InputError(
            f"{source.label}: a NUL at offset {offset + at}, so this is binary or UTF-16; use"
            " --encoding, --exclude, --errors skip or --errors replace"
        )
    return InputError(
        f"{source.label}: invalid UTF-8 at offset {offset + at}; name its encoding with"
        " --encoding, or use --errors replace"
    )
