"""Options that say where the result goes, and in what form."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from wordtally.options.declaration import PATH, Group, choice, option, refuse_any, switch

if TYPE_CHECKING:
    from wordtally.options import Options


class OutputOptions(Group, title="output"):
    output: str | None = option(
        None,
        "FILE",
        "write here; the extension picks the format and the compression",
        takes=PATH,
        short="-o",
        role="writes",
    )
    format: str | None = choice(
        None, ["tsv", "csv", "jsonl", "parquet", "xlsx", "tally"], "default: by extension, or tsv"
    )
    sort: str = choice("count", ["count", "word"], "the order of the rows (count)")
    plot: str | None = option(
        None, "FILE", "draw the result, as PNG or SVG", takes=PATH, role="writes"
    )
    stats: str | None = option(
        None, "FILE", "write the job's figures as JSON", takes=PATH, role="writes"
    )
    quiet: bool = switch("no progress and no summary", short="-q")


def settled(options: "Options", given: Collection[str]) -> "Options":
    refuse_any(
        (options.plot and options.per_document, "--plot cannot go with --per-document or --tfidf"),
        (
            options.plot and not options.plot.lower().endswith((".png", ".svg")),
            "--plot needs a file name that ends in .png or .svg",
        ),
    )
    return options
