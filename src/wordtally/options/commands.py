"""Which options the commands on saved tallies take."""

from wordtally.options import OUTPUT_OPTIONS, RESOURCE_OPTIONS, TOKEN_OPTIONS
from wordtally.options.finding import FindingOptions
from wordtally.options.reading import ReadingOptions

MERGE_OPTIONS = ("assume_same", *OUTPUT_OPTIONS, *RESOURCE_OPTIONS)
SHOW_OPTIONS = ("prefix", "only", *OUTPUT_OPTIONS, *RESOURCE_OPTIONS)

# compare counts a side that is a corpus, so it also takes options for that.
KEY_OPTIONS = (*TOKEN_OPTIONS, "ngram", "break_at")
INPUT_OPTIONS = (
    *(name for name in FindingOptions.names if name != "files_from"),
    *(name for name in ReadingOptions.names if name != "id_field"),
    "split_size",
    "scheduler",
)
RESULT_OPTIONS = ("output", "format", "sort", "top", "min_count", "max_count", "plot", "stats")
COMPARE_OPTIONS = (*RESULT_OPTIONS, *INPUT_OPTIONS, *KEY_OPTIONS, "assume_same", *RESOURCE_OPTIONS)
