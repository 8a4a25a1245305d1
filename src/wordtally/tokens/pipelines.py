"""Where a text can be cut without changing the tokens that a Hugging Face tokenizer gives it.

A tokenizer finds its added tokens, normalizes the rest, splits that into pieces, and encodes each
piece alone. So a cut is safe if it lies in no added token, the normalizers treat its two sides
apart, and the first splitter always splits there. Any step not known here rules cutting out.
"""

from collections.abc import Iterator
from itertools import dropwhile, pairwise
from typing import Any

from wordtally.tokens.pretokens import BLANKS, CONTRACTION, NOT_BLANK, PATTERNS, without
from wordtally.tokens.scheme import Cuts

Step = dict[str, Any]

VISIBLE = bytes(range(0x21, 0x7F))
NORMAL_FORMS = {"NFC", "NFD", "NFKC", "NFKD"}
BY_CHARACTER = NORMAL_FORMS | {"BertNormalizer", "Lowercase", "Nmt", "Precompiled", "StripAccents"}
DROP_BLANKS = {"BertPreTokenizer", "Whitespace", "WhitespaceSplit"}
WITHIN_PIECES = DROP_BLANKS | {"ByteLevel", "Digits", "Metaspace", "Punctuation", "Split"}
PLAIN_BLANKS = b" \t\r\n"  # BERT removes the others, as control characters
BEFORE_BLANKS = Cuts(((NOT_BLANK, PLAIN_BLANKS),))
BEFORE_SPACES = Cuts(((VISIBLE, b" "),))

# Llama 3 and Qwen 2 vary cl100k's pattern in ways that move none of its cuts.
VARIED = CONTRACTION + r"|[^\r\n\p{L}\p{N}]?\p{L}+|%s| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
KNOWN_PATTERNS = {pattern.regex: pattern.cuts for pattern in PATTERNS.values()} | {
    VARIED % digits + r"|\s+(?!\S)|\s+": PATTERNS["cl100k"].cuts
    for digits in (r"\p{N}{1,3}", r"\p{N}")
}


def _flat(step: Step | None) -> Iterator[Step]:
    if step and step["type"] == "Sequence":
        for part in step.get("normalizers") or step.get("pretokenizers") or ():
            yield from _flat(part)
    elif step:
        yield step


def _pattern(step: Step) -> Any:
    """The regular expression of a step, which version 1.0 wraps once more; or None."""
    found = step["pattern"].get("Regex")
    return found["pattern"] if isinstance(found, dict) else found


def _stops_at_spaces(normalizer: Step) -> bool:
    """Whether it treats a word apart from the blanks after it, and keeps those as blanks."""
    if normalizer["type"] != "Replace":
        return normalizer["type"] in BY_CHARACTER
    old, new = normalizer["pattern"].get("String"), normalizer["content"]
    if old is None:
        return (_pattern(normalizer), new) == (" {2,}", " ")
    return all(text and not without(text.encode(), VISIBLE) for text in (old, new))


def _pattern_cuts(splitter: Step) -> Cuts | None:
    if splitter["type"] == "ByteLevel":
        return PATTERNS["gpt2"].cuts if splitter.get("use_regex", True) else None
    isolates = splitter.get("behavior", "Isolated") == "Isolated" and not splitter.get("invert")
    if splitter["type"] == "Split" and isolates:
        return KNOWN_PATTERNS.get(_pattern(splitter))
    return None


def _splitter_cuts(splitters: list[Step], marker: Step | None, plain: bool) -> Cuts | None:
    """Where the splitters always split. `plain` says that the normalizers keep ASCII as it is."""
    first = splitters[0]
    if marker and marker["type"] == "Metaspace":  # version 1.0 has it as two steps
        at_marks = first.get("pattern") == {"String": marker["replacement"]}
        if not at_marks or first.get("behavior") != "MergedWithNext" or first.get("invert"):
            return None
        if marker["whitespace_match"] == "any_unicode" and marker["prepend"] == "always":
            return BEFORE_BLANKS
        return BEFORE_SPACES
    if first["type"] == "Metaspace":
        return BEFORE_SPACES if first.get("split", True) and not marker else None
    if first["type"] in DROP_BLANKS:
        return None if marker else BEFORE_BLANKS
    # Splitting off digits first only adds to the cuts of a pattern.
    first = next(dropwhile(lambda step: step["type"] == "Digits", splitters), first)
    if (cuts := _pattern_cuts(first)) is None:
        return None
    return cuts if plain and not marker and not first.get("add_prefix_space") else BEFORE_SPACES


def _around(token: Step, cuts: Cuts, is_normalized: bool) -> Cuts | None:
    """Those of the cuts that cannot change where an added token is found."""
    text = token["content"].encode()
    if token["single_word"] or (is_normalized and without(text, VISIBLE)):
        return None
    if token["rstrip"] and (is_normalized or text[-1] in BLANKS):
        return None
    rules = []
    for before, after in cuts.rules:
        if token["rstrip"]:  # it takes the blanks after it
            before = without(before, text[-1:])
        if (token["lstrip"] or token["rstrip"]) and without(before, BLANKS) != before:
            continue
        for left, right in pairwise(text):
            if left in before and right in after:
                # Giving up a symbol loses fewer cuts than giving up a letter or a space.
                if chr(right).isalnum() or right in BLANKS:
                    before = without(before, bytes([left]))
                else:
                    after = without(after, bytes([right]))
        rules.append((before, after))
    at_stops = cuts.at_stops and not {*"。、，"} & {*token["content"]}
    return Cuts(tuple(rules), at_stops)


def safe_cuts(steps: dict[str, Any]) -> Cuts | None:
    """The cuts that are safe with these steps, or None if documents must be encoded whole."""
    normalizers, splitters = list(_flat(steps["normalizer"])), list(_flat(steps["pre_tokenizer"]))
    marker = steps["piece_normalizer"]
    if not splitters or not all(map(_stops_at_spaces, normalizers)):
        return None
    if any(step["type"] not in WITHIN_PIECES for step in splitters):
        return None
    if marker and marker["type"] not in ("Metaspace", "PrefixSpace"):
        return None
    # Such a step treats the start of a document unlike the start of any other chunk.
    prepends = [
        step.get("prepend_scheme", step.get("prepend")) for step in (*splitters, marker or {})
    ]
    if "first" in prepends:
        return None
    plain = all(step["type"] == "NFC" for step in normalizers)
    cuts, added = _splitter_cuts(splitters, marker, plain), steps["added_tokens"] or ()
    drops_blanks = cuts is BEFORE_BLANKS
    for token in added:
        cuts = cuts and _around(token, cuts, token["normalized"] and bool(normalizers))
    if cuts and drops_blanks and not any(c.isspace() for token in added for c in token["content"]):
        # Then a word makes the same chunk however far it is indented.
        return Cuts((*cuts.rules, (PLAIN_BLANKS, PLAIN_BLANKS)))
    return cuts
