"""Which words get a column in a document-term matrix."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real

from wordtally._native.core.tuples import NamedTuple
from wordtally._native.tokenize.refine import nfc
from wordtally.errors import UsageError


class Selection(NamedTuple):
    """As in scikit-learn, a float is a share of the documents."""

    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    vocabulary: list[str] | None = None


def make_selection(
    min_df: float, max_df: float, max_features: int | None, vocabulary: Iterable[str] | None
) -> Selection:
    for name, value in (("min_df", min_df), ("max_df", max_df)):
        is_valid = isinstance(value, Real) and value >= 0
        if not is_valid or (value > 1 and not isinstance(value, Integral)):
            raise UsageError(f"{name} must be a number of documents, or a share from 0.0 to 1.0")
    if max_features is not None and (not isinstance(max_features, Integral) or max_features < 1):
        raise UsageError("max_features must be a whole number, 1 or more")
    if vocabulary is None:
        return Selection(min_df, max_df, max_features)
    if isinstance(vocabulary, Mapping) and sorted(vocabulary.values()) == [*range(len(vocabulary))]:
        words = sorted(vocabulary, key=vocabulary.__getitem__)
    else:
        words = sorted(vocabulary) if isinstance(vocabulary, set | frozenset) else list(vocabulary)
    if isinstance(vocabulary, str) or not all(isinstance(word, str) for word in words):
        raise UsageError("vocabulary must be a list of words")
    words = [nfc(str(word)) for word in words]
    if len(set(words)) < len(words):
        raise UsageError("vocabulary holds a word twice")
    return Selection(vocabulary=words)
