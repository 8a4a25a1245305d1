"""Splits off the words that lose a vowel and lean on their neighbour, such as l' in l'eau."""

from collections.abc import Callable, Collection

BEFORE = {
    "ca": "d l m n s t",
    "fr": "c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu",
    "it": (
        "c d l m n s t v ch gl un all coll dall dell nell pell sull agl dagl degl negl sugl"
        " alcun anch bell buon cent ciascun com cos dov grand mezz nessun nient qual qualcos"
        " qualcun quand quant quell quest sant senz sott tutt vent trent"
    ),
}
AFTER = {"ca": "l ls m n ns s t"}  # pronouns after a verb, as in porta'l


def _leaning(language: str | None) -> tuple[set[str], set[str]]:
    return set(BEFORE.get(language or "", "").split()), set(AFTER.get(language or "", "").split())


def with_apostrophes(words: Collection[str], language: str | None) -> set[str]:
    """Return the elided words that these stand for, since stop lists give l for l'."""
    before, after = _leaning(language)
    found = {f"{word}'" for word in words if word.lower() in before}
    return found | {f"'{word}" for word in words if word.lower() in after}


def splitter(language: str | None) -> Callable[[str], list[str]] | None:
    """Return a function from a word with apostrophes to its words, if the language elides.

    An apostrophe at the end stays only after an elided word.
    """
    before, after = _leaning(language)

    def split(word: str) -> list[str]:
        words, start = [], 0
        while (at := word.find("'", start)) >= 0 and word[start:at].lower() in before:
            words.append(word[start : at + 1])
            start = at + 1
        rest = word[start:].removesuffix("'")
        verb, _, pronoun = rest.rpartition("'")
        if verb and pronoun.lower() in after:
            return [*words, verb, f"'{pronoun}"]
        return [*words, rest]

    return split if before else None
