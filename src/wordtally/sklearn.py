"""A scikit-learn transformer over document_term_matrix."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from wordtally.analysis.matrix import document_frequencies, weighted
from wordtally.api.counting import document_term_matrix
from wordtally.errors import UsageError, import_extra
from wordtally.options import DECLARED

import_extra("sklearn", "sklearn", "scikit-learn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

PASSED_ON = ("tokenizer", "pattern", "lower", "stop_words", "ngram", "jobs", "memory", "scratch")


class TallyVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns strings into a sparse matrix of counts or, with `tfidf`, of weights."""

    def __init__(
        self,
        *,
        tokenizer: str | Callable[[str], Iterable[str]] | None = None,
        pattern: str | None = None,
        lower: bool = False,
        stop_words: Iterable[str] | None = None,
        ngram: int | tuple[int, int] = 1,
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
        self.tokenizer, self.pattern, self.lower = tokenizer, pattern, lower
        self.stop_words, self.ngram = stop_words, ngram
        self.min_df, self.max_df = min_df, max_df
        self.max_features, self.vocabulary = max_features, vocabulary
        self.tfidf, self.weighting = tfidf, weighting
        self.jobs, self.memory, self.scratch = jobs, memory, scratch

    def _counts(self, texts: Any, **selection: Any) -> tuple[Any, list[str]]:
        options = {name: getattr(self, name) for name in PASSED_ON}
        return document_term_matrix(texts=texts, **selection, **options)[:2]

    def _weigh(self, counts: Any) -> Any:
        if not self.tfidf:
            return counts
        return weighted(counts, self.document_frequencies_, self.n_documents_, self.weighting)

    def fit_transform(self, X: Any, y: object = None) -> Any:
        if self.weighting not in (choices := DECLARED["weighting"].choices):
            raise UsageError(f"weighting must be one of {', '.join(choices)}")
        names = ("min_df", "max_df", "max_features", "vocabulary")
        counts, self.words_ = self._counts(X, **{name: getattr(self, name) for name in names})
        self.document_frequencies_ = document_frequencies(counts)
        self.n_documents_ = counts.shape[0]
        return self._weigh(counts)

    def fit(self, X: Any, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._weigh(self._counts(X, vocabulary=self.words_)[0])

    @property
    def vocabulary_(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.words_)}

    def get_feature_names_out(self, input_features: object = None) -> Any:
        check_is_fitted(self)
        return np.array(self.words_, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
