"""Join Vietnamese syllables into words, with underthesea."""

import sys
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import accumulate, groupby

from fuzzysent_cli.errors import require_extra
from fuzzysent_cli.text.phrasebook import Phrasebook
from fuzzysent_cli.text.vietnamese_spelling import LONGEST_SYLLABLE

JOINER = "_"
_LONGEST_RUN = 100


@cache
def _underthesea() -> Callable[..., list[str]]:
    require_extra("vi", "Vietnamese")
    # Where these are installed, underthesea spends seconds importing them for pipelines that we do not use.
    hidden = [name for name in ("torch", "transformers") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from underthesea import word_tokenize
    finally:
        for name in hidden:
            del sys.modules[name]
    return word_tokenize


@lru_cache(maxsize=50_000)
def _continuations(run: str) -> bytes:
    """For each syllable, whether it continues a word. Letters are counted, as underthesea may split one."""
    starts = {0, *accumulate(len(word) - word.count(" ") for word in _underthesea()(run, None, False))}
    return bytes(start not in starts for start in accumulate(map(len, run.split()[:-1]), initial=0))


def _is_syllable(token: str) -> bool:
    return token.isalpha() and len(token) <= LONGEST_SYLLABLE


class Segmenter:
    """Each of `terms` is one word wherever it stands, however underthesea would cut it."""

    def __init__(self, terms: Iterable[str]) -> None:
        _underthesea()
        self._terms = Phrasebook(dict.fromkeys(terms, ""))

    def segment(self, tokens: list[str]) -> str:
        # In lower case, since underthesea takes any capitals in a row for a name.
        lowered = [token.lower() for token in tokens]
        continues = bytearray()
        # It sees only the runs between other tokens, because it would split emoticons and prices.
        for are_syllables, group in groupby(lowered, _is_syllable):
            run = list(group)
            for start in range(0, len(run), _LONGEST_RUN):
                piece = run[start : start + _LONGEST_RUN]
                continues += (
                    _continuations(" ".join(piece)) if are_syllables and piece[1:] else bytes(len(piece))
                )
        continues.append(False)
        for start, end, _ in self._terms.find(lowered):
            continues[start : end + 1] = [False, *[True] * (end - start - 1), False]
        return "".join(
            (JOINER if joins else " ") + token for token, joins in zip(tokens, continues, strict=False)
        )[1:]
