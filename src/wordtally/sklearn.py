"""A scikit-learn transformer over document_term_matrix."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from wordtally.analysis.matrix import document_frequencies, weighted
from wordtally.api.counting import document_term_matrix
from wordtally.errors import UsageError, import_extra
from wordtally.options import DECLARED

import_extra("sklearn", "sklearn", "scikit-learn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

SELECTION = ("min_df", "max_df", "max_features", "vocabulary")
WEIGHTS = ("tfidf", "weighting")


# Like CountVectorizer it has no set_output: its result is sparse, whatever is configured.
class TallyVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """Turns strings into a sparse matrix of counts or, with `tfidf`, of weights."""

    def __init__(
        self,
        *,
        tokenizer: Any = None,
        whole_documents: bool = False,
        pattern: str | None = None,
        language: str | None = None,
        lower: bool = False,
        casefold: bool = False,
        normalize: str | None = None,
        stem: bool = False,
        lemma: bool = False,
        keep: str | None = None,
        stop_words: str | Iterable[str] | None = None,
        ngram: int | tuple[int, int] = 1,
        break_at: str | Iterable[str] | None = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        tfidf: bool = False,
        weighting: str = "sklearn",
        jobs: int | None = None,
        memory: int | str | None = None,
        scratch: str | None = None,
    ) -> None:
        self.tokenizer, self.whole_documents, self.pattern = tokenizer, whole_documents, pattern
        self.language, self.lower, self.casefold = language, lower, casefold
        self.normalize, self.stem, self.lemma = normalize, stem, lemma
        self.keep, self.stop_words = keep, stop_words
        self.ngram, self.break_at = ngram, break_at
        self.min_df, self.max_df = min_df, max_df
        self.max_features, self.vocabulary = max_features, vocabulary
        self.tfidf, self.weighting = tfidf, weighting
        self.jobs, self.memory, self.scratch = jobs, memory, scratch

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open one that an earlier release saved, which lacks settings and lists its words."""
        state = type(self)().get_params(deep=False) | state
        if "words_" in state:
            state["vocabulary_"] = {word: column for column, word in enumerate(state.pop("words_"))}
        self.__dict__.update(state)

    def _counts(self, texts: Any, **selection: Any) -> tuple[Any, list[str]]:
        options = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name not in SELECTION + WEIGHTS and value is not None and value is not False
        }
        return document_term_matrix(texts=texts, **selection, **options)[:2]

    def _weigh(self, counts: Any) -> Any:
        if not self.tfidf:
            return counts
        return weighted(counts, self.document_frequencies_, self.n_documents_, self.weighting)

    def fit_transform(self, X: Any, y: object = None) -> Any:
        """Learn the vocabulary of the strings, and return their matrix."""
        if self.weighting not in (choices := DECLARED["weighting"].choices):
            raise UsageError(f"weighting must be one of {', '.join(choices)}")
        counts, words = self._counts(X, **{name: getattr(self, name) for name in SELECTION})
        self.vocabulary_ = {word: column for column, word in enumerate(words)}
        self.document_frequencies_ = document_frequencies(counts)
        self.n_documents_ = counts.shape[0]
        return self._weigh(counts)

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn the vocabulary of the strings."""
        self.fit_transform(X)
        return self

    def transform(self, X: Any) -> Any:
        """Return the matrix of the strings, with a column for each word of `vocabulary_`."""
        check_is_fitted(self)
        return self._weigh(self._counts(X, vocabulary=self.vocabulary_)[0])

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """Return the word of each column."""
        check_is_fitted(self)
        return np.array(sorted(self.vocabulary_, key=self.vocabulary_.__getitem__), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
