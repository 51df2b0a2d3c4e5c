"""What decides the working fields of a text, apart from the text and the lexicons."""

from dataclasses import dataclass, replace
from typing import Any

from fuzzysent_cli.errors import UsageError

LANGUAGES = ("en", "vi")

STEPS = {
    "links": "remove links",
    "mentions": "write each mention as @user",
    "retweets": "remove the RT mark",
    "tokens": "put spaces between tokens; the steps below need this one",
    "hashtags": "split hashtags into words",
    "emoji": "write emoji by name",
    "emoticons": "write each emoticon in its usual form",
    "stretch": "shorten stretched words",
    "slang": "write slang and short forms in full",
    "spelling": "correct spelling",
    "syllables": "leave Vietnamese words in syllables",
    "lowercase": "lower the case",
    "lemmas": "write each word as its lemma",
    "drop-hashtags": "remove hashtags",
    "drop-mentions": "remove mentions",
    "drop-numbers": "remove numbers",
    "drop-punctuation": "remove punctuation and emoticons",
    "drop-stopwords": "remove stop words, except negators and modifiers",
}

_LIGHT = frozenset({"links", "mentions", "retweets"})
_DEFAULT = _LIGHT | {"tokens", "hashtags", "emoji", "emoticons", "stretch", "slang"}
PRESETS = {
    "default": _DEFAULT,
    "light": _LIGHT,
    "paper": _LIGHT | {"tokens", "emoji", "spelling", "drop-hashtags", "drop-mentions", "drop-punctuation"},
    "dilated": _DEFAULT | {"lowercase", "lemmas", "drop-mentions", "drop-numbers", "drop-stopwords"},
}

# A row of a user's lexicon: term, value, kind.
Entry = tuple[str, str, str]


@dataclass(frozen=True)
class TextSettings:
    lang: str = "en"
    preset: str = "default"
    with_steps: tuple[str, ...] = ()
    without_steps: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    lexicon: tuple[Entry, ...] = ()

    def __post_init__(self) -> None:
        named_steps = self.with_steps + self.without_steps
        for kind, given, known in (
            ("language", [self.lang], LANGUAGES),
            ("preset", [self.preset], PRESETS),
            ("cleaning step", named_steps, STEPS),
        ):
            for name in given:
                if name not in known:
                    raise UsageError(f"unknown {kind} '{name}'; choose from {', '.join(known)}")
        if "tokens" not in self.steps and (idle := sorted(set(self.with_steps) - _LIGHT)):
            raise UsageError(f"the step '{idle[0]}' works on tokens; add --with tokens")

    @property
    def steps(self) -> frozenset[str]:
        return PRESETS[self.preset].union(self.with_steps).difference(self.without_steps)

    def updated(self, changes: dict[str, Any]) -> TextSettings:
        """These settings with some changed, as JSON or TOML gives them. Terms and entries add up."""
        fields: dict[str, Any] = {}
        for name, value in changes.items():
            if isinstance(value, list | tuple):
                items = [tuple(map(str, item)) if name == "lexicon" else str(item) for item in value]
                earlier = getattr(self, name) if name in ("drop", "lexicon") else ()
                # Of two entries for one term, the later stands.
                by_key = {item[0].lower() if name == "lexicon" else item: item for item in [*earlier, *items]}
                value = tuple(by_key.values())
            fields[name] = value
        return replace(self, **fields)
