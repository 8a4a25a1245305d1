"""Which format reads each source, and whether a job's formats and options go together."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from wordtally.compression import split_extensions
from wordtally.errors import InputError, require_extra
from wordtally.inputs.sources import Source
from wordtally.options import Options
from wordtally.options.declaration import refuse_any
from wordtally.options.formats import DOCUMENTS, FORMATS, RECORDS
from wordtally.options.names import FILE, FOLDER, LINE

STRINGS = "strings"  # the caller's own, which no option can name
EXTENSIONS = {
    ending: name for name, entry in FORMATS.items() for ending in entry.extensions.split()
}


@lru_cache(4096)
def _by_ending(ending: str) -> str | None:
    return EXTENSIONS.get(split_extensions("x" + ending)[0])


def named_format(path: str) -> str | None:
    """The format that a path's extension stands for."""
    name = path[path.rfind("/") + 1 :]
    return _by_ending(name[dot:]) if (dot := name.find(".")) >= 0 else None


def holds_records(path: str) -> bool:
    return kind_of(named_format(path) or "text") == RECORDS


def format_of(source: Source, options: Options) -> str:
    """With --field, a file of no known extension is JSON lines; without, it is text."""
    if not source.name:
        return STRINGS
    return (
        options.input_format or named_format(source.path) or ("jsonl" if options.field else "text")
    )


def kind_of(format: str) -> str:
    return RECORDS if format == STRINGS else FORMATS[format].kind


def check_formats(examples: Mapping[str, str], options: Options) -> str:
    """Return the kind of these formats, each of which is given with the path of a file in it."""
    kinds = {kind_of(format): (format, path) for format, path in examples.items()}
    if len(kinds) > 1:
        (documents, one), (records, other) = kinds[DOCUMENTS], kinds[RECORDS]
        ending = other[other.lower().rindex(split_extensions(other)[0]) :]
        raise InputError(
            f"the input mixes {documents} ({one}) and {records} ({other}); choose files, as with"
            f" --include '*{ending}' or --exclude '*{ending}', or read them all one way with"
            " --input-format"
        )
    for format in examples.keys() - {STRINGS}:
        if library := FORMATS[format].library:
            require_extra(library, FORMATS[format].extra)
    return next(iter(kinds), DOCUMENTS)


def formats_of(sources: Iterable[Source], options: Options) -> dict[str, str]:
    """The formats of a job's sources, each with the path of a file in it."""
    return {
        format_of(file, options): file.path
        for source in sources
        for file in (source.contents.examples if source.contents else (source,))
    }


def check_options(formats: Mapping[str, str], kind: str, options: Options) -> None:
    """Refuse the options that mean nothing for these formats."""
    fields = [field for field in options.asked_fields if field not in (FILE, FOLDER, LINE)]
    has_dialect = options.delimiter or options.literal_quotes or options.escape
    example = next(iter(formats.values()), "")
    refuse_any(
        (
            kind == DOCUMENTS and (options.field or options.id_field),
            f"{example} is a document, and --field and --id-field need records;"
            " name the format of records with --input-format",
        ),
        (
            kind == DOCUMENTS and fields,
            f"documents have no field {''.join(fields[:1])!r}; the names found are @file, @folder"
            " and @line",
        ),
        (
            kind == RECORDS and (options.documents == "lines" or options.separator),
            "--documents lines, --separator and @line are for documents, and the input is records;"
            " --input-format text reads it as text",
        ),
        (
            has_dialect and "csv" not in formats,
            "--delimiter, --escape and --literal-quotes are for tables; name the format with"
            " --input-format csv",
        ),
    )
