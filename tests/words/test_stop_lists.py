"""Stop lists as people have them."""

from pathlib import Path

import pytest
from helpers import assert_refused, output, run, write

import wordtally as wt

W = {"tokenizer": "words", "lower": True}


def kept(text, **options):
    return set(wt.count(write("in.txt", text), **options))


@pytest.mark.parametrize(
    ("text", "listed", "options", "expected"),
    [
        ("the common word", "the | common article", W, "common word"),
        ("the end of it", "the,of", W, "end it"),
        ("the end of it", '["the","of"]', W, "end it"),
        ("the end of it", "['the', 'of']", W, "end it"),
        ("the end of it", '\ufeff"The";"of"\r\n', W, "end it"),
        ("à la fin", '[\n "\\u00e0",\n "la"\n]', {}, "fin"),
        ("a b # |", "# a list\n#\n\ta\t#\tb\n |\n | b", {}, "b # |"),
        ("#tag c# a|b # | end", "#tag\nc#\na|b\n#\n|", {}, "end"),
        ("a b\na", "a b # a", {"tokenizer": "line"}, "a"),
        ("don't don t", "don’t", {"pattern": r"[\w']+"}, "don't don t"),
        ("ﬁn har\xadbour end", "fin\nharbour", W, "end"),
        ("我们喜欢北京", "我们喜欢", W, "北京"),
        ("l'eau d'ici qu'il", "l\nd'\nqu’il", {"language": "fr"}, "eau ici"),
        ("ışık iki", "IŞIK", {"language": "tr", "lower": True}, "iki"),
        ("STRASSE Weg", "Straße", {"casefold": True}, "weg"),
    ],
)
def test_files(text, listed, options, expected):
    assert kept(text, stop_words=write("stop", listed), **options) == set(expected.split())


def test_the_built_in_list_holds_no_content_words():
    options = {"language": "en", "stop_words": "builtin"}
    assert kept("the good computer of the world", **options) == {"good", "computer", "world"}
    assert kept("The WHO, I think", **options) == {"WHO", "think"}


def test_lists_add_up():
    write("a.txt", "low"), write("b", "tide")
    lists = [part for name in ("a.txt", "builtin", "b") for part in ("--stop-words", name)]
    assert output("count", "--language", "en", *lists, stdin=b"the low tide ebbs") == "ebbs\t1\n"
    lists = ["builtin", "a.txt", Path("b"), "ebbs"]
    assert kept("the low tide ebbs fast", language="en", stop_words=lists) == {"fast"}


def test_in_python_a_list_holds_words():
    write("a.txt", "low")
    assert kept("low a.txt builtin", stop_words=iter(["a.txt", "builtin"])) == {"low"}


def test_bad_lists():
    name = write("in.txt", "a")
    assert_refused(run("count", name, "--stop-words", "absent"), 1, "absent")
    with pytest.raises(wt.UsageError, match="a list of words as str"):
        wt.count(name, stop_words=[b"the"])
    wide = write("wide", "the".encode("utf-16"))
    assert_refused(run("count", name, "--stop-words", wide), 1, "wide", "UTF-8")
    assert_refused(run("count", name, "--stop-words", write("big", "a\n" * 3_000_000)), 1, "4 MiB")


def test_a_list_is_never_the_output():
    with pytest.raises(wt.UsageError, match=r"stop\.txt"):
        wt.count(write("in.txt", "a"), stop_words=[Path(write("stop.txt", "b"))], output="stop.txt")
    assert Path("stop.txt").read_bytes() == b"b"
