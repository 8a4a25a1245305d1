"""TallyVectorizer behaves as scikit-learn's CountVectorizer does."""

import pytest

from wordtally.options import TOKEN_OPTIONS

sklearn = pytest.importorskip("sklearn")
from sklearn.feature_extraction.text import CountVectorizer  # noqa: E402

from wordtally.sklearn import TallyVectorizer  # noqa: E402

TEXTS = ["low tide", "high tide runs", "running"]


def test_the_vocabulary_is_one_dict():
    assert not hasattr(TallyVectorizer(), "vocabulary_")
    ours, theirs = TallyVectorizer().fit(TEXTS), CountVectorizer().fit(TEXTS)
    assert ours.vocabulary_ is ours.vocabulary_ and ours.vocabulary_ == theirs.vocabulary_
    for each in (ours, theirs):
        each.vocabulary_ = {"tide": 1, "runs": 0}
    assert (ours.transform(TEXTS) != theirs.transform(TEXTS)).nnz == 0
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


def test_the_output_stays_sparse():
    assert hasattr(TallyVectorizer(), "set_output") == hasattr(CountVectorizer(), "set_output")
    with sklearn.config_context(transform_output="pandas"):
        ours, theirs = (
            TallyVectorizer().fit_transform(TEXTS),
            CountVectorizer().fit_transform(TEXTS),
        )
    assert (ours != theirs).nnz == 0


def test_it_takes_every_token_option():
    assert {*TOKEN_OPTIONS, "break_at"} <= TallyVectorizer().get_params().keys()
    stemmer = sklearn.clone(TallyVectorizer(language="en", stem=True, keep=".{3}"))
    assert stemmer.fit(TEXTS).vocabulary_ == {"low": 0, "run": 1}
