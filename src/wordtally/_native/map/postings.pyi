from typing import Self, final

@final
class Postings:
    def __new__(
        cls, per_document: bool, doc_freq: bool, has_heads: bool = False, skips_empty: bool = False
    ) -> Self: ...
