"""The languages that --language accepts, and what each of them has."""

from collections.abc import Callable
from typing import Any

from wordtally._native.core.tuples import NamedTuple
from wordtally.errors import UsageError


class Language(NamedTuple):
    name: str
    stemmer: str | None = None  # PyStemmer's name for its Snowball algorithm
    forms: int = 0  # thousands of word forms in simplemma's dictionary; 0 if there is none
    dictionary: str | None = None  # simplemma's code for it, if that is not the language's


LANGUAGES = {
    "ar": Language("Arabic", "arabic", 297),
    "ast": Language("Asturian", forms=154),
    "az": Language("Azerbaijani"),
    "bg": Language("Bulgarian", forms=226),
    "bs": Language("Bosnian", "serbian", 610, "hbs"),
    "ca": Language("Catalan", "catalan", 640),
    "cs": Language("Czech", "czech", 362),
    "cy": Language("Welsh", forms=402),
    "da": Language("Danish", "danish", 788),
    "de": Language("German", "german", 1116),
    "el": Language("Greek", "greek", 249),
    "en": Language("English", "english", 181),
    "enm": Language("Middle English", forms=42),
    "eo": Language("Esperanto", "esperanto", 191),
    "es": Language("Spanish", "spanish", 823),
    "et": Language("Estonian", "estonian", 2689),
    "eu": Language("Basque", "basque"),
    "fa": Language("Persian", "persian", 47),
    "fi": Language("Finnish", "finnish", 3547),
    "fr": Language("French", "french", 249),
    "ga": Language("Irish", "irish", 443),
    "gd": Language("Scottish Gaelic", forms=73),
    "gl": Language("Galician", forms=425),
    "grc": Language("Ancient Greek", forms=851),
    "gv": Language("Manx", forms=77),
    "he": Language("Hebrew", forms=105),
    "hi": Language("Hindi", "hindi", 85),
    "hr": Language("Croatian", "serbian", 610, "hbs"),
    "hu": Language("Hungarian", "hungarian", 1762),
    "hy": Language("Armenian", "armenian", 466),
    "id": Language("Indonesian", "indonesian", 21),
    "is": Language("Icelandic", forms=209),
    "it": Language("Italian", "italian", 358),
    "ja": Language("Japanese"),
    "ka": Language("Georgian", forms=447),
    "km": Language("Khmer"),
    "ko": Language("Korean"),
    "la": Language("Latin", forms=1289),
    "lb": Language("Luxembourgish", forms=305),
    "lo": Language("Lao"),
    "lt": Language("Lithuanian", "lithuanian", 365),
    "lv": Language("Latvian", forms=178),
    "mk": Language("Macedonian", forms=546),
    "ml": Language("Malayalam", forms=746),
    "ms": Language("Malay", forms=17),
    "my": Language("Burmese"),
    "nb": Language("Norwegian Bokmål", "norwegian", 640),
    "ne": Language("Nepali", "nepali"),
    "nl": Language("Dutch", "dutch", 369),
    "nn": Language("Norwegian Nynorsk", "norwegian", 138),
    "pl": Language("Polish", "polish", 3669),
    "pt": Language("Portuguese", "portuguese", 926),
    "ro": Language("Romanian", "romanian", 345),
    "ru": Language("Russian", "russian", 1361),
    "se": Language("Northern Sami", forms=115),
    "sk": Language("Slovak", forms=907),
    "sl": Language("Slovene", forms=156),
    "sq": Language("Albanian", forms=96),
    "sr": Language("Serbian", "serbian", 610, "hbs"),
    "st": Language("Sesotho", "sesotho"),
    "sv": Language("Swedish", "swedish", 963),
    "sw": Language("Swahili", forms=4868),
    "ta": Language("Tamil", "tamil"),
    "th": Language("Thai"),
    "tl": Language("Tagalog", forms=78),
    "tr": Language("Turkish", "turkish", 1236),
    "uk": Language("Ukrainian", forms=598),
    "vi": Language("Vietnamese"),
    "yi": Language("Yiddish", "yiddish"),
    "zh": Language("Chinese"),
}
ALIASES = {"no": "nb"}


def code_of(value: Any) -> str:
    """Return the code of a language. A region after it, as in pt-BR, is ignored."""
    code = str(value).lower().replace("_", "-").partition("-")[0]
    code = ALIASES.get(code, code)
    if code not in LANGUAGES:
        raise ValueError(f"choose from {', '.join(LANGUAGES)}")
    return code


def require(code: str | None, flag: str, what: str, has: Callable[[str], object]) -> str:
    """Return `code` if that language has `what`, or else refuse `flag` with those that have it."""
    if code and has(code):
        return code
    codes = ", ".join(filter(has, LANGUAGES))
    if code is None:
        raise UsageError(f"{flag} needs --language; choose from {codes}")
    raise UsageError(f"{flag}: there is no {what} for {LANGUAGES[code].name}; only for {codes}")
