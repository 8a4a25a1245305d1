from wordtally._native.core.columns import Numbers, Text
from wordtally._native.map.stream import TokenStream
from wordtally._native.tokenize.refine import Refiner

def refine_rows(refiner: Refiner, stream: TokenStream, keys: Text, counts: Numbers) -> None: ...
