"""The recipes of docs/language-models.md."""

import pytest
from helpers import run_page


def test_the_recipes_run():
    pytest.importorskip("tokenizers")
    pytest.importorskip("tiktoken")
    run_page("docs/language-models.md")
