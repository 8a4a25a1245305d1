"""Options that say how files are read as documents."""

import codecs
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from wordtally.options.declaration import Group, choice, option, refuse_any, switch
from wordtally.options.formats import FORMATS
from wordtally.options.names import LINE, Name, Test, parse_name, parse_tests
from wordtally.options.values import parse_text, parse_texts

if TYPE_CHECKING:
    from wordtally.options import Options

MAX_STEPS = 50


def parse_delimiter(value: str) -> str:
    value = "\t" if value in ("\\t", "tab") else value
    if len(value) != 1 or value in '"\r\n':
        raise ValueError("give one character, other than a quote or a line end")
    return value


def parse_encoding(value: str) -> str:
    "".encode(value)  # refuses codecs, such as hex, that are not for text
    return codecs.lookup(value).name.removesuffix("-sig")


def parse_separator(value: str) -> str:
    return parse_text(value).replace("\\n", "\n").replace("\\t", "\t")


def parse_fields(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(parse_texts(value)))


class ReadingOptions(Group, title="formats and records"):
    input_format: str | None = choice(None, FORMATS, "default: by extension")
    field: tuple[str, ...] = option(
        (),
        "NAME",
        "the field of each record to count, such as a.b or a[].b (text)",
        parse_fields,
        "str | Iterable[str]",
        adds=True,
    )
    id_field: str | None = option(None, "NAME", "the field that names each record (path:number)")
    where: tuple[Test, ...] = option(
        (),
        "TEST",
        "only these records, files or lines, as in lang=en",
        parse_tests,
        "str | Iterable[str]",
        adds=True,
    )
    by: Name | None = option(
        None, "NAME", "count apart for each value of a field, @file, @folder or @line", parse_name
    )
    delimiter: str | None = option(
        None, "CHAR", "a table's separator (comma, semicolon or tab)", parse_delimiter
    )
    escape: str | None = choice(None, '"\\', "what comes before a quote within a table's quotes")
    literal_quotes: bool = switch("quotes in a table are ordinary characters")
    documents: str = choice("files", ["files", "lines"], "what one document is in text (files)")
    separator: str | None = option(
        None, "TEXT", "end a document at this string, such as <|endoftext|>", parse_separator
    )
    encoding: str = option("utf-8", "NAME", "the input's encoding (UTF-8)", parse_encoding)
    errors: str = choice(
        "strict",
        ["strict", "replace", "skip"],
        "what to do with invalid bytes and malformed records (strict)",
    )

    @property
    def asked_fields(self) -> list[str]:
        """The fields that --by and --where name."""
        return [name.field for name in (self.by, *self.where) if name]


def settled(options: "Options", given: Mapping[str, Any]) -> "Options":
    paths = [*options.field, *options.asked_fields, options.id_field or ""]
    by_line = LINE in options.asked_fields
    refuse_any(
        (
            any(path.count(".") + path.count("[]") > MAX_STEPS for path in paths),
            f"the path to a field may have at most {MAX_STEPS} steps",
        ),
        (
            options.input_format == "text" and options.field,
            "--field cannot go with --input-format text",
        ),
        (
            options.separator and (by_line or options.documents == "lines"),
            "--separator cannot go with --documents lines or @line",
        ),
        (
            by_line and given.get("documents") == "files",
            "@line makes each line a document, so it cannot go with --documents files",
        ),
        (options.escape and options.literal_quotes, "--escape cannot go with --literal-quotes"),
    )
    return options.replace(documents="lines") if by_line else options
