"""Write lexicons/en/tagger.npz from NLTK's averaged perceptron. Needs NLTK's data (NLTK_DATA)."""

from pathlib import Path

import numpy as np
from nltk.tag.perceptron import PerceptronTagger

from fuzzysent_cli.text.tagger import AFFIX_FEATURES, START_TAGS, TAGS, WORD_FEATURES

TARGET = Path(__file__).parents[1] / "lexicons" / "en" / "tagger.npz"


def main():
    tagger = PerceptronTagger()
    weights = {name: by_tag for name, by_tag in tagger.model.weights.items() if by_tag}
    assert sorted(tagger.classes, reverse=True) == list(TAGS)
    # Row 0 stays zero, for features that the tagger has never seen.
    rows = {name: row for row, name in enumerate(weights, 1)}
    table = np.zeros((len(rows) + 1, len(TAGS)), np.int32)
    for name, by_tag in weights.items():
        for tag, weight in by_tag.items():
            table[rows[name], TAGS.index(tag)] = round(weight * 1000)

    def index(templates):
        keys = {name.removeprefix(f"{t} ") for t in templates for name in rows if name.startswith(f"{t} ")}
        keys = sorted(keys)
        found = [[rows.get(f"{template} {key}", 0) for template in templates] for key in ["", *keys]]
        return lines(keys), np.array(found, np.int32)

    def lines(strings):
        return np.frombuffer("\n".join(strings).encode(), np.uint8)

    def weight(name):
        return table[rows.get(name, 0)]

    history = [*TAGS, *START_TAGS]
    words, word_rows = index([*WORD_FEATURES, *(f"i-1 tag+i word {tag}" for tag in history)])
    affixes, affix_rows = index(AFFIX_FEATURES)
    tag_pairs = [
        weight("bias") + weight(f"i-1 tag {a}") + weight(f"i-2 tag {b}") + weight(f"i tag+i-2 tag {a} {b}")
        for a in history
        for b in history
    ]
    arrays = {
        "words": words,
        "affixes": affixes,
        "affix_rows": affix_rows,
        "tag_pairs": np.array(tag_pairs),
        "fixed_words": lines(tagger.tagdict),
        "fixed_tags": np.array([TAGS.index(tag) for tag in tagger.tagdict.values()], np.int8),
    }
    for name, sparse in {"weights": table, "word_rows": word_rows}.items():
        at = np.flatnonzero(sparse).astype(np.int32)
        arrays |= {f"{name}_shape": np.array(sparse.shape), f"{name}_at": at, name: sparse.ravel()[at]}
    np.savez_compressed(TARGET, **arrays)


if __name__ == "__main__":
    main()
