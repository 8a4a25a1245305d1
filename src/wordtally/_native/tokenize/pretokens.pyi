from typing import final

from wordtally._native.tokenize.segment import Segmenter

class PreTokens(Segmenter): ...

@final
class Gpt2(PreTokens): ...

@final
class Cl100k(PreTokens): ...

@final
class O200k(PreTokens): ...
