"""Labels as people spell them, read into the five that fsent uses."""

import re
import unicodedata
from functools import lru_cache

from fuzzysent_cli.errors import UsageError

FIVE = ("strong_negative", "negative", "neutral", "positive", "strong_positive")
THREE = ("negative", "neutral", "positive")
TWO = ("negative", "positive")
SCORES: dict[str, float] = dict(zip(FIVE, (-1.0, -0.5, 0.0, 0.5, 1.0), strict=True))

LABELS_HELP = (
    "What the labels mean, where they are numbers or unusual words: '0=negative,2=neutral,4=positive', "
    "or a list such as 'negative,neutral,positive' for 0, 1, 2."
)

_POLAR_WORDS = {
    "negative": ("negative", "neg", "tiêu cực", "tieu cuc"),
    "positive": ("positive", "pos", "tích cực", "tich cuc"),
}
_NEUTRAL_WORDS = ("neutral", "neu", "neut", "objective", "objective or neutral", "trung lập", "trung tính")
_STRONG = ("strong", "strongly", "very", "v", "highly", "extremely", "rất", "rat")
_PLAIN = ("", "weak", "weakly", "slightly", "somewhat", "mildly")
_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?", re.ASCII)
# Spaces, underscores and inner hyphens; the hyphen of "-1" or "grade-" is part of the name.
_SEPARATORS = re.compile(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])")


def polarity_of(label: str) -> str:
    """The label without its strength."""
    return label.removeprefix("strong_") if label in SCORES else label


def class_key(name: str) -> str:
    """What all spellings of one class share: case, spacing and the form of a number are gone."""
    name = unicodedata.normalize("NFKC", name).strip().removeprefix("__label__")
    if _NUMBER.fullmatch(name):
        return _plain_number(name)
    return _SEPARATORS.sub("", name.casefold())


def _plain_number(digits: str) -> str:
    digits = digits.removeprefix("+")
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


_SPELLINGS = {class_key(word): "neutral" for word in _NEUTRAL_WORDS} | {
    class_key(degree + word): strength + polarity
    for polarity, words in _POLAR_WORDS.items()
    for strength, degrees in (("strong_", _STRONG), ("", _PLAIN))
    for degree in degrees
    for word in words
}


def _parse_mapping(mapping: str) -> dict[str, str]:
    items = [item.strip() for item in mapping.split(",")]
    if not any("=" in item for item in items):
        items = [f"{number}={item}" for number, item in enumerate(items)]
    meanings: dict[str, str] = {}
    for item in items:
        value, _, meaning = (part.strip() for part in item.rpartition("="))
        if not value or not meaning:
            raise UsageError(
                f"--labels {mapping!r} has an incomplete entry; write VALUE=LABEL pairs such as "
                "'0=negative,4=positive', or a list such as 'negative,neutral,positive'"
            )
        if meanings.setdefault(class_key(value), meaning) != meaning:
            raise UsageError(f"--labels gives {value!r} two meanings; keep one")
    return meanings


class LabelReader:
    """Reads raw label values. `mapping` is the --labels option; classes are spelt as `like` spells them."""

    def __init__(self, mapping: str | None = None, like: LabelReader | None = None) -> None:
        self._meanings = _parse_mapping(mapping) if mapping is not None else {}
        self._class_names: dict[str, str] = like._class_names if like else {}
        self._read_text = lru_cache(maxsize=4096)(self._resolve)

    def read(self, raw: object) -> str | None:
        """None if blank, one of FIVE if it is sentiment, else the class as it was first spelt."""
        if type(raw) is str:
            return self._read_text(raw)
        if raw is None or raw != raw:  # NaN is how data frames write a missing value
            return None
        return self._read_text(str(raw).lower() if isinstance(raw, bool) else str(raw))

    def declared(self) -> set[str]:
        """The classes that the mapping keeps as they are, as in "mixed=mixed"."""
        return {self._resolve(name) or "" for key, name in self._meanings.items() if class_key(name) == key}

    def _resolve(self, text: str) -> str | None:
        if not text.strip():
            return None
        name = self._meanings.get(class_key(text), text.strip())
        key = class_key(name)
        if key in _SPELLINGS:
            return _SPELLINGS[key]
        return self._class_names.setdefault(key, key if _NUMBER.fullmatch(name) else name)
