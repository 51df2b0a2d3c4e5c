"""Emoji by name."""

import re
from functools import lru_cache

_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
_JOINER = "\u200d"


@lru_cache(maxsize=4096)
def emoji_names(sequence: str) -> str:
    """The name of one emoji, whatever its skin tone. A sequence that has none is named part by part."""
    from emoji import EMOJI_DATA

    plain = _SKIN_TONE.sub("", sequence)
    parts = [plain] if plain in EMOJI_DATA else plain.split(_JOINER)
    return " ".join(EMOJI_DATA[part]["en"].lower() if part in EMOJI_DATA else part for part in parts if part)
