"""Undo what exports and keyboards do to text: escapes, entities, and the many forms of one character."""

import html
import re
import unicodedata

_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\U000[0-9a-fA-F]{5}|\\[n"']""")
_ENTITY = re.compile(r"&(?:amp;){0,3}(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_APOSTROPHE = re.compile("[`´‘’‛ʹʻʼʽˈˊ′‵＇｀]")
# Soft hyphen, zero-width space, direction marks, variation selectors, tag characters.
_INVISIBLE = re.compile(
    "[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0000-\U000e007f]"
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
# Ellipsis, ligatures, full-width and "fancy" letters. Full NFKC would also rewrite Thai and some emoji.
_STYLED = re.compile("[…ⓐ-ⓩ\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff]")
_QUOTE = re.compile("[“”]")
_ANY_VARIANT = re.compile("|".join(kind.pattern for kind in (_APOSTROPHE, _INVISIBLE, _STYLED, _QUOTE)))


def _unescape(match: re.Match[str]) -> str:
    characters = match[0].encode().decode("unicode_escape")
    return characters.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def repair(text: str) -> str:
    if "\\" in text:
        text = _ESCAPE.sub(_unescape, text)
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), text)
    if not text.isprintable():
        text = _CONTROL.sub(" ", text)
    if text.isascii():
        return text.replace("`", "'")
    if _ANY_VARIANT.search(text):
        text = _APOSTROPHE.sub("'", _INVISIBLE.sub("", text))
        text = _STYLED.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _QUOTE.sub('"', text))
    return _normalize(text)


def _normalize(text: str) -> str:
    # Sorting a flood of combining marks takes quadratic time, so a long run is composed piecemeal.
    if len(text) <= 1000:
        return unicodedata.normalize("NFC", text)
    return "".join(unicodedata.normalize("NFC", piece) for piece in re.findall(r"\s+|\S{1,1000}", text))
