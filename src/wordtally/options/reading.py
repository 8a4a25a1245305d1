"""Options that say how files are read as documents."""

import codecs
from collections.abc import Collection
from typing import TYPE_CHECKING

from wordtally.options.declaration import Group, choice, option, refuse_any, switch

if TYPE_CHECKING:
    from wordtally.options import Options


def parse_delimiter(value: str) -> str:
    value = "\t" if value in ("\\t", "tab") else value
    if len(value) != 1 or value in '"\r\n':
        raise ValueError("give one character, other than a quote or a line end")
    return value


def parse_encoding(value: str) -> str:
    "".encode(value)  # refuses codecs, such as hex, that are not for text
    return codecs.lookup(value).name.removesuffix("-sig")


class ReadingOptions(Group, title="formats"):
    input_format: str | None = choice(None, ["text", "jsonl", "parquet", "csv"], "by extension")
    field: str | None = option(None, "NAME", "the field of each record to count (text)")
    id_field: str | None = option(None, "NAME", "the field that names each record (path:number)")
    by: str | None = option(None, "NAME", "count apart for each value of a field, @file or @folder")
    delimiter: str | None = option(None, "CHAR", "a table's separator", parse_delimiter)
    literal_quotes: bool = switch("quotes in a table are ordinary characters")
    documents: str = choice("files", ["files", "lines"], "what one document is in plain text")
    encoding: str = option("utf-8", "NAME", "the input's encoding (UTF-8)", parse_encoding)
    errors: str = choice("strict", ["strict", "replace", "skip"], "for invalid bytes and records")


def settled(options: "Options", given: Collection[str]) -> "Options":
    refuse_any(
        (
            options.input_format == "text" and options.field,
            "--field cannot go with --input-format text",
        )
    )
    return options
