"""The formats that can be read. Each has a module of its name in inputs/formats/."""

from wordtally._native.core.tuples import NamedTuple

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
    "html": Entry(DOCUMENTS, ".html .htm .xhtml", memory=4 * MB, slowness=10),
    "epub": Entry(DOCUMENTS, ".epub", memory=4 * MB, slowness=50),
    "docx": Entry(DOCUMENTS, ".docx .docm", slowness=200),
    "pdf": Entry(DOCUMENTS, ".pdf", "pypdfium2", "pdf", 8 * MB, slowness=200),
    "subtitles": Entry(DOCUMENTS, ".srt .vtt", slowness=30),
    "jsonl": Entry(RECORDS, ".jsonl .ndjson .json"),
    "csv": Entry(RECORDS, ".csv .tsv"),
    "parquet": Entry(RECORDS, ".parquet", "pyarrow", "arrow", 56 * MB),
    "arrow": Entry(RECORDS, ".arrow .arrows .feather", "pyarrow", "arrow", 56 * MB),
    "xlsx": Entry(RECORDS, ".xlsx .xlsm", slowness=100),
    "warc": Entry(RECORDS, ".warc .wet", "fastwarc", "warc", 8 * MB, slowness=10),
}
