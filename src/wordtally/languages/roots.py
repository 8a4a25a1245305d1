"""Stems by PyStemmer and lemmas by simplemma. Neither is imported before it is needed."""

from collections.abc import Callable

from wordtally.errors import import_extra
from wordtally.languages.catalogue import LANGUAGES

MB = 1 << 20
# What simplemma 2.0 takes, by measurement: itself, and then for each form in a dictionary.
LEMMATIZER = 14 * MB
PER_FORM, PER_PACKED_FORM = 150, 19


def stemmer(code: str) -> Callable[[str], str]:
    """Return a function from a word in lower case to its stem."""
    library = import_extra("Stemmer", "stem", "PyStemmer")
    stem: Callable[[str], str] = library.Stemmer(LANGUAGES[code].stemmer, 0).stemWord
    return stem


def lemmatizer(code: str, packed: bool) -> Callable[[str], str]:
    """Return a function from a word to its lemma. A `packed` dictionary is smaller and slower."""
    library = import_extra("simplemma", "stem")
    strategy = library.strategies.DefaultStrategy(low_memory=packed)
    find = library.Lemmatizer(cache_max_size=0, lemmatization_strategy=strategy).lemmatize
    dictionary = LANGUAGES[code].dictionary or code

    def lemma(word: str) -> str:
        found: str = find(word, dictionary)
        return found if found.split() == [found] else word  # one token stays one token

    return lemma


def lemmatizer_memory(code: str, packed: bool) -> int:
    return LEMMATIZER + LANGUAGES[code].forms * 1000 * (PER_PACKED_FORM if packed else PER_FORM)
