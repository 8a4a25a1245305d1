"""wordtally explain: each stage of MapReduce, on a small input."""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from wordtally.cli.arguments import Parser
from wordtally.cli.view import write
from wordtally.display import cell_text, counted
from wordtally.errors import UsageError
from wordtally.hadoop.settings import parse_reducers
from wordtally.hadoop.stages import mappings, shuffle
from wordtally.inputs.finding import find_sources
from wordtally.options import make_options

T = TypeVar("T")
MOST_PAIRS, MOST_LISTS, MOST_VALUES, WIDTH = 40, 8, 10, 100
EXAMPLES = """examples:
  wordtally explain "to be or not to be"
  wordtally explain --file a.txt b.txt --reducers 2"""


def configure(parser: Parser) -> None:
    parser.usage = "wordtally explain TEXT | --file FILE ... [options]"
    parser.epilog = EXAMPLES
    parser.add_argument("text", nargs="*", metavar="TEXT", help="the words to count")
    parser.add_argument("--file", action="extend", nargs="+", help="each file is one split")
    parser.add_argument("--reducers", default="1", metavar="N", help="how many reducers (1)")
    parser.add_argument("--no-combiner", action="store_true", help="shuffle every pair")
    parser.add_options(["split_size"])


def _pair(pair: tuple[str, int]) -> str:
    return f"<{cell_text(pair[0], 40)},{pair[1]}>"


def _group(group: tuple[str, list[int]]) -> str:
    word, values = group
    shown = ",".join(map(str, values[:MOST_VALUES])) + ",…" * (len(values) > MOST_VALUES)
    return f"<{cell_text(word, 40)},[{shown}]>"


def _stage(title: str, lists: Sequence[tuple[str, Sequence[T]]], show: Callable[[T], str]) -> None:
    write(f"{title}\n")
    for label, items in lists[:MOST_LISTS]:
        cells = [*map(show, items[:MOST_PAIRS])] or ["(nothing)"]
        cells += [f"… and {len(items) - MOST_PAIRS:,} more"] * (len(items) > MOST_PAIRS)
        line = f"  {label}:"
        for cell in cells:
            if len(line) + len(cell) >= WIDTH and not line.endswith(":"):
                write(line + "\n")
                line = " " * (len(label) + 3)
            line += f" {cell}"
        write(line + "\n")
    write(f"  … and {len(lists) - MOST_LISTS:,} more\n\n" if len(lists) > MOST_LISTS else "\n")


def _refuse_file_names(words: list[str]) -> None:
    """Refuse a text that is only the names of files, since their content was surely meant."""
    if words and all(map(os.path.isfile, words)):
        import shlex

        raise UsageError(
            f"{words[0]} is a file; to explain what it holds, type"
            f" wordtally explain --file {shlex.join(words)}"
        )


def execute(arguments: dict[str, Any]) -> None:
    if bool(arguments["text"]) == bool(arguments["file"]):
        raise UsageError('give a text, as in wordtally explain "to be or not to be", or --file')
    _refuse_file_names(arguments["text"])
    try:
        reducers = parse_reducers(arguments["reducers"])
    except ValueError as error:
        raise UsageError(f"--reducers cannot be {arguments['reducers']!r}: {error}") from None
    options = make_options({"split_size": arguments["split_size"]})
    combine = not arguments["no_combiner"]
    text = os.fsencode(" ".join(arguments["text"])) if arguments["text"] else None
    each_apart = options.replace(per_document=True)  # so that an archive's members are listed
    splits = list(
        mappings(text, find_sources(arguments["file"] or [], each_apart).sources, options)
    )
    outputs = [split.output(combine) for split in splits]
    shares = shuffle(outputs, reducers)
    if reducers <= MOST_LISTS:
        shares = {reducer: shares.get(reducer, []) for reducer in range(reducers)}

    texts = [(f"split {i} ({cell_text(s.name)})", [s.text]) for i, s in enumerate(splits)]
    _stage("SPLIT: the input is cut into splits, one for each mapper.", texts, cell_text)
    emitted = sum(len(split.words) for split in splits)
    _stage(
        f"MAP: each mapper emits <word,1> for each of its words. {counted(emitted, 'pair')}.",
        [(f"mapper {i}", split.words) for i, split in enumerate(splits)],
        lambda word: _pair((word, 1)),
    )
    if combine:
        _stage(
            "COMBINE: each mapper adds up its own pairs, so that fewer are sent."
            f" {counted(sum(map(len, outputs)), 'pair')}.",
            [(f"mapper {i}", output) for i, output in enumerate(outputs)],
            _pair,
        )
    _stage(
        f"SHUFFLE: each word goes to reducer hash(word) % {reducers}, which sorts and groups them.",
        [(f"reducer {reducer}", groups) for reducer, groups in shares.items()],
        _group,
    )
    sums = {r: [(word, sum(values)) for word, values in groups] for r, groups in shares.items()}
    _stage(
        "REDUCE: each reducer adds up each group.",
        [(f"reducer {reducer}", pairs) for reducer, pairs in sums.items()],
        _pair,
    )
