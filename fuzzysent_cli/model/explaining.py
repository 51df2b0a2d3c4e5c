"""What each word adds to a prediction: the model's answer with the word, less its answer without."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.model.predictions import Scorer
from fuzzysent_cli.text.phrases import rounded

# A longer text is taken a window at a time, or the work would grow with the square of its length.
_WINDOW = 64
_VARIANTS_A_BATCH = 4096


def _variants(token_lists: Sequence[list[str]]) -> Iterator[tuple[int, bool, str]]:
    """The post's number, whether this is a whole window or one with a word left out, and the text."""
    for post, tokens in enumerate(token_lists):
        for start in range(0, len(tokens), _WINDOW):
            window = tokens[start : start + _WINDOW]
            yield post, True, " ".join(window)
            for index in range(len(window)):
                yield post, False, " ".join(window[:index] + window[index + 1 :])


def explain(scorer: Scorer, posts: Posts) -> list[dict[str, Any]]:
    """Contributions are changes in `score`, or in the label's probability where classes have no order."""
    phrases = posts.analysis.phrases.listed(posts.analysis.tokens)
    contributions: list[list[float]] = [[] for _ in posts.texts]
    labels = None if scorer.is_sentiment else scorer.choose(scorer.probabilities(posts)[0])[1]
    token_lists = posts.analysis.tokens.lists()
    variants, whole = _variants(token_lists), 0.0
    while batch := list(islice(variants, _VARIANTS_A_BATCH)):
        owners, are_whole, texts = zip(*batch, strict=True)
        probabilities, _ = scorer.probabilities(Posts(posts.stages, texts, cleaned=texts))
        values = (
            scorer.scores(probabilities)
            if labels is None
            else probabilities[range(len(batch)), labels.take(owners)]
        )
        for owner, is_whole, value in zip(owners, are_whole, rounded(values).tolist(), strict=True):
            if is_whole:
                whole = value
            else:
                contributions[owner].append(round(whole - value, 4))
    return [
        {
            "phrases": found,
            "words": [
                {"word": word, "contribution": value} for word, value in zip(tokens, values, strict=True)
            ],
        }
        for tokens, found, values in zip(token_lists, phrases, contributions, strict=True)
    ]
