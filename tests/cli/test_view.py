"""What a terminal shows of each kind of result."""

import json
import os
import subprocess

import pytest
from helpers import COMMAND, output, posix_only, write

from wordtally.display import shortened, width_of

pytestmark = posix_only("pseudo-terminals")


def shown(*arguments, columns=80, **environment):
    """Return the lines that a command writes to a terminal."""
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([*COMMAND, *arguments], env=os.environ | environment, **streams) as job:
        os.close(theirs)
        data = b""
        try:
            while chunk := os.read(ours, 65536):
                data += chunk
        except OSError:
            pass
    os.close(ours)
    assert job.returncode == 0, data
    return data.decode().split("\r\n")[:-1]


def records(groups):
    lines = (json.dumps({"g": name, "text": text}) + "\n" for name, text in groups.items())
    return write("a.jsonl", "".join(lines))


def test_the_top_words():
    name = write("a", "\x1b[2J " * 3 + "\u202eevil " * 2 + " ".join(f"w{i:02}" for i in range(30)))
    text = "\n".join(shown("count", name))
    assert "\\x1b[2J" in text and "\\u202eevil" in text and "\x1b" not in text
    assert "█" in text and "35 tokens, 32 distinct" in text and "-o FILE" in text
    assert "w17" in text and "w18" not in text
    assert "w29" in "".join(shown("count", name, "--top", "99"))
    for options in (["--format", "csv"], ["-o", "-"], ["--per-document"]):
        assert "\x1b" not in "".join(shown("count", name, *options))
    assert "more" not in "".join(shown("count", name, "--min-count", "2"))


def test_word_order_shows_the_first_rows_and_how_many_follow():
    name = write("a", "".join(f"{hour:02} " * (1 + abs(hour - 12)) for hour in range(24)))
    lines = shown("count", name, "--sort", "word", "-q")
    assert [line[:2] for line in lines[1:-1]] == [f"{hour:02}" for hour in range(20)]
    assert lines[-1] == "… and 4 more rows"


@pytest.mark.parametrize("columns", [40, 80])
@pytest.mark.parametrize("letter", ["x", "語", "\x07"])
def test_long_words_and_paths_are_cut_in_the_middle(columns, letter):
    for end in "12":
        write(f"c/{'folder/' * 15}{end}.txt", f"a{letter * 200}1 a{letter * 200}2")
    lines = shown("count", "c", "--per-document", "-q", columns=columns)
    assert len({*lines}) == 5 and max(map(width_of, lines)) < columns
    assert all(line.startswith("c/f") and line.count("…") == 2 for line in lines[1:])


def test_a_terminal_without_unicode():
    lines = shown("count", write("a", "x" * 200 + " é"), "-q", PYTHONIOENCODING="ascii")
    assert "x...x" in lines[1] and lines[2].startswith("\\xe9") and max(map(len, lines)) < 80


def test_shortening():
    assert shortened("abcdefghij", 10) == "abcdefghij"
    assert shortened("abcdefghijk", 6) == "ab…ijk"
    assert shortened("e\u0301" * 5, 5) == "e\u0301" * 5
    assert width_of(shortened("語" * 99, 10)) <= 10


def test_the_top_words_of_each_group():
    text = " ".join(f"w{i:02} " * (i + 1) for i in range(30))
    name = records({"": text, "007": text, "\x1b[2J": text, "z": "few"})
    lines = [line.split()[:3] for line in shown("count", name, "--by", "g", "-q") if line]
    expected = [[f"w{i}", str(i + 1)] for i in range(29, 19, -1)]
    for group in ('""', "007", "\\x1b[2J"):
        assert [line[1:] for line in lines if line[0] == group] == expected
    assert lines[-2:] == [["z", "few", "1"], ["…", "and", "more"]]
    by_word = shown("count", name, "--by", "g", "--sort", "word")
    assert [line.split()[1] for line in by_word if line.startswith("007")][:2] == ["w00", "w01"]


def test_many_groups():
    lines = shown("count", records({f"{i:03}": "a b" for i in range(99)}), "--by", "g", "-q")
    assert lines[-2].startswith("029") and lines[-1] == "… and more groups"


@pytest.mark.parametrize(
    ("command", "header"),
    [
        ("count a.jsonl --totals", "tokens distinct"),
        ("count a.jsonl --totals --by g", "group tokens distinct"),
        ("count a.jsonl --totals --per-document", "document tokens distinct"),
        ("count a.jsonl --by g --tfidf", "group word count tfidf"),
        ("collocations a.jsonl", "word_a word_b count pmi log_dice t_score log_likelihood"),
        ("compare a.tally", "group word count_a count_b log_likelihood log_ratio"),
        ("show a.tally low --per-million", "group word count per_million"),
    ],
)
def test_every_kind_of_result_fits(command, header):
    name = records({"north" * 9: "low tide " * 9 + "x" * 99, "south": "high tide " * 5})
    output("count", name, "--by", "g", "-o", "a.tally")
    lines = shown(*command.split(), "-q")
    assert lines[0].split() == header.split()
    assert len(lines) > 1 and max(map(width_of, lines)) < 80


def test_every_word_that_is_asked_for_is_shown():
    output("count", "-o", "a.tally", stdin=b"w3")
    assert len(shown("show", "a.tally", *(f"w{i}" for i in range(30)))) == 31


def test_a_progress_bar_on_long_work():
    write("slow.py", "import time\ndef cut(line):\n    time.sleep(0.05)\n    return [line]\n")
    options = ["--tokenizer", "slow:cut", "-j", "1", "--split-size", "2"]
    text = "".join(shown("count", write("a", "a\n" * 32), *options))
    assert "map:" in text and "B/s" in text
