import json
import pickle
import random

import numpy as np
import pytest
import reference
from helpers import plain_text, random_text, write
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import wordtally as wt
from wordtally.sklearn import TallyVectorizer

pytestmark = pytest.mark.usefixtures("cramped")
LIKE_SKLEARN = {"pattern": r"(?u)\b\w\w+\b", "lower": True}


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    awkward = [random_text(rng, rng.choice([0, 5, 300])) for _ in range(60)]
    # scikit-learn lower-cases first, which matters at İ and at a final Σ.
    table = dict.fromkeys(map(ord, "İΣ\ufeff"))
    return [reference.nfc(t.translate(table)) for t in awkward] + [plain_text(0, 40_000, 10**7), ""]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_df": 2, "max_df": 0.3},
        {"min_df": 0.1},
        {"vocabulary": ["the", "none", "café"]},
        {"ngram": (1, 2)},
    ],
)
@pytest.mark.parametrize("tfidf", [False, True])
def test_the_matrix_equals_scikit_learns(texts, options, tfidf):
    write("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    theirs = {"ngram_range" if name == "ngram" else name: value for name, value in options.items()}
    vectorizer = (TfidfVectorizer if tfidf else CountVectorizer)(**theirs)
    expected = vectorizer.fit_transform(texts)
    matrix, words, documents = wt.document_term_matrix(
        "a.jsonl", **LIKE_SKLEARN, **options, tfidf=tfidf, memory="1M", jobs=2, split_size="9K"
    )
    assert words == list(vectorizer.get_feature_names_out())
    assert documents == [f"a.jsonl:{number + 1}" for number in range(len(texts))]
    assert (matrix.format, matrix.dtype, matrix.shape) == ("csr", expected.dtype, expected.shape)
    assert abs(matrix - expected).max() < 1e-12


def test_max_features_keeps_the_most_frequent():
    matrix, words, _ = wt.document_term_matrix(texts=["d d d c b", "", "a a b c"], max_features=3)
    assert (words, matrix.toarray().tolist()) == (
        ["a", "b", "d"],
        [[0, 1, 3], [0, 0, 0], [2, 1, 0]],
    )


def test_no_documents_or_no_words():
    assert wt.document_term_matrix(texts=[])[0].shape == (0, 0)
    assert wt.document_term_matrix(texts=["", " "], tfidf=True)[0].shape == (2, 0)


def test_the_transformer(texts):
    ours, theirs = TallyVectorizer(**LIKE_SKLEARN, tfidf=True), TfidfVectorizer()
    assert abs(ours.fit_transform(texts[:30]) - theirs.fit_transform(texts[:30])).max() < 1e-12
    ours = pickle.loads(pickle.dumps(ours))
    assert (
        abs(ours.transform(np.array(texts[30:60])) - theirs.transform(texts[30:60])).max() < 1e-12
    )
    assert ours.vocabulary_ == theirs.vocabulary_
    model = clone(make_pipeline(TallyVectorizer(lower=True), LogisticRegression()))
    model.fit(["good fine", "bad awful", "Good", "Awful"], [1, 0, 1, 0])
    assert list(model.predict(["so good", "so awful"])) == [1, 0]
