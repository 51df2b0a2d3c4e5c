"""The words and phrases that set negative or positive posts apart from the rest."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache
from typing import Any

import numpy as np
from scipy.special import xlogy

from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages

EVERYWHERE = "everywhere"
_FEWEST_POSTS = 2
_MOST_COUNTS = 1_000_000
_MOST_REMEMBERED_POSTS = 1_000_000
_CANDIDATES_PER_TERM = 8


def _log_likelihood(ours: np.ndarray, our_posts: int, theirs: np.ndarray, their_posts: int) -> np.ndarray:
    """Dunning's (1993) G-squared of each term's two-by-two table."""

    def entropy(*counts: Any) -> np.ndarray:
        return xlogy(sum(counts), sum(counts)) - sum(xlogy(count, count) for count in counts)

    pooled = entropy(ours + theirs, our_posts + their_posts - ours - theirs)
    return 2 * (pooled - entropy(ours, our_posts - ours) - entropy(theirs, their_posts - theirs))


class TypicalWords:
    """Counts the posts that hold each term, by polarity: over everything, and in each group."""

    def __init__(self, lang: str) -> None:
        # Terms are shown as people wrote them, so that they can be searched for.
        self._stages = TextStages(TextSettings(lang=lang, without_steps=("emoji", "slang")))
        lexicon = self._stages.lexicon
        self._negators = lexicon.negators
        feelings = set(lexicon.mapping("sentiment"))
        self._empty = lexicon.stopwords | lexicon.negators | (lexicon.function_words - feelings) | {"@user"}
        self._is_content = cache(self._has_content)
        self._all: Counter[str] = Counter()
        self._counts: dict[tuple[Hashable, str], Counter[str]] = defaultdict(Counter)
        self._posts: Counter[Hashable] = Counter()
        self._seen: set[int] = set()

    def _has_content(self, token: str) -> bool:
        is_picture = not token.isascii() and max(token) >= "☀"
        is_word = len(token) > 1 and any(map(str.isalpha, token))
        return token not in self._empty and (is_word or is_picture)

    def _terms(self, cleaned: str, phrases: list[dict[str, Any]]) -> set[str]:
        tokens = cleaned.lower().split()
        terms = set()
        for phrase in phrases:
            # "Not good" is one term, and no use of "good"; "very good" is both.
            terms.add(phrase["text"].lower())
            if phrase["type"].startswith("negated"):
                start, end = phrase["span"]
                tokens[start:end] = [""] * (end - start)
        before = ""
        for token in tokens:
            if self._is_content(token):
                terms.add(token)
                if before and token != before:
                    terms.add(f"{before} {token}")
                before = token
            else:
                before = token if token in self._negators else ""
        return terms

    def add(self, texts: list[str], polarities: list[str], groups: list[list[Hashable]]) -> None:
        cleaned = self._stages.clean(texts)
        rows = zip(cleaned, self._stages.phrases(cleaned), polarities, groups, strict=True)
        for text, phrases, polarity, own_groups in rows:
            # A retweeted post would make every one of its words typical, so copies count once.
            mark = text.replace("@user", "").strip(" :")
            places = [place for place in (EVERYWHERE, *own_groups) if self._is_new(hash((place, mark)))]
            terms = self._terms(text, phrases) if places else set()
            if EVERYWHERE in places:
                self._all.update(terms)
                self._posts[EVERYWHERE] += 1
            for place in places if polarity != "neutral" else ():
                self._counts[place, polarity].update(terms)
                self._posts[place, polarity] += 1
        self._bound_memory()

    def _is_new(self, mark: int) -> bool:
        is_new = mark not in self._seen
        self._seen.add(mark)
        return is_new

    def _bound_memory(self) -> None:
        """Forget the rarest terms, as lossy counting does (Manku and Motwani 2002)."""
        if len(self._seen) > _MOST_REMEMBERED_POSTS:
            self._seen.clear()
        counters, floor, room = [self._all, *self._counts.values()], 1, _MOST_COUNTS
        while sum(map(len, counters)) > room:
            for counter in counters:
                kept = {term: count for term, count in counter.items() if count > floor}
                counter.clear()
                counter.update(kept)
            self._is_content.cache_clear()
            floor, room = floor + 1, _MOST_COUNTS // 2

    def most_typical(self, place: Hashable, polarity: str, most: int) -> list[dict[str, Any]]:
        """Of the place's posts of this polarity, against all other posts."""
        counts = self._counts.get((place, polarity), Counter())
        terms = sorted(term for term, count in counts.items() if count >= _FEWEST_POSTS)
        our_posts = self._posts[place, polarity]
        their_posts = max(self._posts[EVERYWHERE] - our_posts, 0)
        ours = np.array([counts[term] for term in terms], float)
        theirs = (np.array([self._all[term] for term in terms]) - ours).clip(0, their_posts)
        strength = _log_likelihood(ours, our_posts, theirs, their_posts).round(9)
        more_often = (ours * their_posts > theirs * our_posts) | (their_posts == 0)
        order = [at for at in np.lexsort((-ours, -strength)) if more_often[at]]
        ranked = [terms[at] for at in order[: most * _CANDIDATES_PER_TERM]]
        return [{"term": term, "posts": counts[term]} for term in _without_overlaps(ranked, counts)][:most]


def _without_overlaps(ranked: list[str], counts: Counter[str]) -> Iterable[str]:
    """Give "customer service" once, rather than with "customer" and "service" beside it."""
    shown: list[str] = []
    for term in ranked:
        longer = (other for other in ranked if f" {term} " in f" {other} " and other != term)
        term = next((other for other in longer if 3 * counts[other] >= 2 * counts[term]), term)
        if not any(f" {term} " in f" {other} " or f" {other} " in f" {term} " for other in shown):
            shown.append(term)
    return shown
