"""From what a user types to the keys under which a tally would hold it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from wordtally._native.core.columns import Text
from wordtally.display import counted, shortened
from wordtally.errors import InputError, UsageError
from wordtally.options import Options
from wordtally.options.phrases import PhraseList
from wordtally.options.words import REVISION, as_counted, options_of
from wordtally.tokens.mappers import Mappers
from wordtally.tokens.phrases import listed_keys, phrase_warnings, survey


def nearest_options(settings: dict[str, Any]) -> Options | None:
    """Return a tally's token options or, if it is old, the nearest that can be known."""
    if options := options_of(settings):
        return options
    for revision in range(REVISION, 0, -1):
        known = settings | {"words_revision": revision}
        if options := options_of(known) or options_of(known | {"stop_words": None}):
            return options
    return None


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise UsageError(f"{text!r} is not valid UTF-8, as every word of a tally is") from None


class Asker:
    """Cuts what is asked into tokens, as the corpus of a tally with these settings was cut."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        options = nearest_options(settings)
        self.mappers = Mappers(options) if options else None

    def _tokens(self, typed: str) -> list[bytes] | None:
        data = _encoded(typed)
        return self.mappers.tokens(data, 0, len(data)) if self.mappers else None

    def _listing(self, phrases: PhraseList, ngram: tuple[int, int]) -> Options:
        """Return the options under which `count --only` would read a list for this tally."""
        if self.mappers:
            options = self.mappers.options
        else:  # its tokenizer cannot be run, so each line is one word
            shape = {name: self.settings[name] for name in ("normalize", "lower", "casefold")}
            options, ngram = Options(tokenizer="line", **shape), (1, 1)
        breaks = tuple(self.settings["break_at"])
        return options.replace(only=phrases, ngram=ngram, only_ngrams=ngram[1] > 1, break_at=breaks)

    def _has_a_break(self, typed: str) -> bool:
        options = self._listing(PhraseList(typed, [typed.encode()]), (1, 1))
        try:
            return not any(listed_keys(options))
        except InputError:  # the list holds no phrase
            return True

    def listed(self, phrases: PhraseList, warnings: list[str]) -> Iterator[Text]:
        """Return the keys of a list of phrases, and add to `warnings` what is left out of it."""
        options = self._listing(phrases, tuple(self.settings["ngram"]))
        longest = max(survey(Mappers(options)).lengths)
        if longest > self.settings["ngram"][1] and not self.settings["only"]:
            raise UsageError(
                f"{phrases.name} has a phrase of {longest} tokens, and this tally holds only single"
                " words; count the corpus with --only"
            )
        warnings += phrase_warnings(options)
        return listed_keys(options)

    def _objection(self, typed: str, tokens: list[bytes]) -> str | None:
        """Say why the tally could not hold these tokens, if it could not."""
        least, most = self.settings["ngram"]
        asked = f"'{shortened(typed, 60)}'"
        if not tokens:
            return f"{asked} has no token that this tally counts, so it could not hold it"
        if least <= len(tokens) <= most or (self.settings["only"] and most == 1):
            if len(tokens) > 1 and self.settings["break_at"] and self._has_a_break(typed):
                breaks = " and ".join(self.settings["break_at"])
                return (
                    f"{asked} crosses a break, and this tally was counted with --break-at {breaks}"
                )
            return None
        held = "single words" if most == 1 else f"runs of {least}{f' to {most}' * (most > least)}"
        hint = "list those that start so with --prefix" if len(tokens) < least else "ask for fewer"
        listed = shortened(b" | ".join(tokens).decode(errors="replace"), 60)
        return (
            f"{asked} is {counted(len(tokens), 'token')} ({listed}), and this tally holds only"
            f" {held}; {hint}, or count again with --ngram {len(tokens)}"
        )

    def _readings(self, typed: str) -> tuple[list[bytes], bytes | str]:
        """Return the keys that may be meant, best first, and the key or the refusal if none is."""
        literal = [_encoded(typed), _encoded(as_counted(typed, self.settings))]
        tokens = self._tokens(typed)
        # A pattern's token need not match it again: 404 is a token of status=(\d+).
        if tokens is None or (not tokens and self.settings["pattern"]):
            return literal, literal[1]
        if objection := self._objection(typed, tokens):
            return literal, objection
        key = b" ".join(tokens)
        is_stemmed = self.settings["stem"] or self.settings["lemma"]
        return [key, *literal] if is_stemmed else [*literal, key], key

    def keys(
        self, asked: Sequence[str], held: Callable[[set[bytes]], Collection[bytes]]
    ) -> list[bytes]:
        """Return the key of each phrase. `held` says which of some keys the tally has.

        A key that the tally holds can always be asked for as it is shown.
        """
        readings = [self._readings(typed) for typed in asked]
        doubtful = {key for keys, usual in readings if {*keys} != {usual} for key in keys}
        present = held(doubtful) if doubtful else ()
        chosen = []
        for keys, usual in readings:
            if isinstance(key := next((it for it in keys if it in present), usual), str):
                raise UsageError(key)
            chosen.append(key)
        return chosen

    def prefixes(self, typed: str) -> list[bytes]:
        """Return the ways to read the start of a word or a phrase, best first."""
        readings = [_encoded(as_counted(typed, self.settings))]
        has_phrases = self.settings["ngram"][1] > 1 or self.settings["only"]
        if has_phrases and len(tokens := self._tokens(typed) or ()) > 1:
            readings.append(b" ".join(tokens) + b" " * typed.endswith(" "))
        return list(dict.fromkeys(readings))
