"""The formats that can be read. Each has a module of its name in inputs/formats/."""

from typing import NamedTuple

DOCUMENTS, RECORDS = "documents", "records"
MB = 1 << 20


class Entry(NamedTuple):
    kind: str
    extensions: str
    library: str | None = None  # the module that it needs, if that is in an extra
    extra: str = ""
    memory: int = 0  # what loading that library takes in each process
    slowness: int = 1  # roughly how many times longer a byte of it takes than one of text


FORMATS = {
    "text": Entry(DOCUMENTS, ""),
    "jsonl": Entry(RECORDS, ".jsonl .ndjson .json"),
    "csv": Entry(RECORDS, ".csv .tsv"),
    "parquet": Entry(RECORDS, ".parquet", "pyarrow", "arrow", 56 * MB),
}
