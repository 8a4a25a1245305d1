"""Whether a job's sources are read as text or as records, and of which format."""

from collections.abc import Sequence

from wordtally.compression import split_extensions
from wordtally.errors import InputError, UsageError
from wordtally.inputs.sources import Source
from wordtally.options import Options

RECORD_KINDS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}


def input_kind(sources: Sequence[Source], options: Options) -> str:
    """text, jsonl, parquet or csv: one for the whole job."""
    examples: dict[str, str] = {}
    for source in () if options.input_format else sources:
        extension = split_extensions(source.name)[0]
        other = "text" if not options.field else "csv" if extension in (".csv", ".tsv") else "jsonl"
        examples.setdefault(RECORD_KINDS.get(extension, other), source.name)
    if len(examples) > 1:
        mix = " and ".join(f"{kind} ({name})" for kind, name in examples.items())
        raise InputError(
            f"the input mixes {mix}; choose files with --include,"
            " or read them all one way with --input-format"
        )
    kind = options.input_format or next(iter(examples), "text")
    for wrong, message in [
        (kind == "text" and options.id_field, "--id-field needs records; add --field"),
        (kind != "text" and options.documents == "lines", "--documents lines is for plain text"),
        (
            kind != "csv" and (options.delimiter or options.literal_quotes),
            "--delimiter and --literal-quotes are for tables, which need --field;"
            " and --input-format csv too, unless they end in .csv or .tsv",
        ),
    ]:
        if wrong:
            raise UsageError(message)
    return kind
