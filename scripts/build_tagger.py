"""Write lexicons/en/tagger.npz from NLTK's averaged perceptron. Needs NLTK's data (NLTK_DATA)."""

from pathlib import Path

import numpy as np
from nltk.tag.perceptron import PerceptronTagger

from fuzzysent_cli.text.tagger import AFFIX_FEATURES, START_TAGS, TAGS, WORD_FEATURES

TARGET = Path(__file__).parents[1] / "lexicons" / "en" / "tagger.npz"
# Steps to a unit of weight. A tag's total stays within ±95, and so within 16 bits.
SCALE = 1000 / 3
# Rows are padded to whole vector registers, with tags that can never win.
WIDTH, NEVER = 48, -32_000


def lines(strings):
    return np.frombuffer("\n".join(strings).encode(), np.uint8)


def main():
    tagger = PerceptronTagger()
    weights = {name: by_tag for name, by_tag in tagger.model.weights.items() if by_tag}
    assert sorted(tagger.classes, reverse=True) == list(TAGS)
    # Row 0 stays zero, for features that the tagger has never seen.
    rows = {(): 0}

    def summed(names):
        total = np.zeros(WIDTH)
        for name in names:
            for tag, weight in weights.get(name, {}).items():
                total[TAGS.index(tag)] += weight
        return np.rint(total * SCALE).astype(np.int16)

    def row(template, key):
        names = [f"{template} {key}"]
        if template in ("i-1 word", "i+1 word"):
            names.append(f"{template.replace('word', 'suffix')} {key[-3:]}")
        return rows.setdefault(tuple(name for name in names if name in weights), len(rows))

    def index(templates):
        prefixes = [f"{template} " for template in templates]
        keys = sorted({name.removeprefix(p) for p in prefixes for name in weights if name.startswith(p)})
        return lines(keys), np.array([[row(t, key) for t in templates] for key in ["", *keys]], np.int32)

    history = [*TAGS, *START_TAGS]
    words, word_rows = index([*WORD_FEATURES, *(f"i-1 tag+i word {tag}" for tag in history)])
    affixes, affix_rows = index(AFFIX_FEATURES)
    pairs = [
        ("bias", f"i-1 tag {a}", f"i-2 tag {b}", f"i tag+i-2 tag {a} {b}") for a in history for b in history
    ]
    tag_pairs = np.array(list(map(summed, pairs)))
    tag_pairs[:, len(TAGS) :] = NEVER
    arrays = {
        "words": words,
        "affixes": affixes,
        "affix_rows": affix_rows,
        "tag_pairs": tag_pairs,
        "fixed_words": lines(tagger.tagdict),
        "fixed_tags": np.array([TAGS.index(tag) for tag in tagger.tagdict.values()], np.int8),
    }
    for name, sparse in {"weights": np.array(list(map(summed, rows))), "word_rows": word_rows}.items():
        at = np.flatnonzero(sparse)
        gaps = np.diff(at, prepend=0).astype(np.uint16)
        arrays |= {f"{name}_shape": np.array(sparse.shape), f"{name}_gaps": gaps, name: sparse.ravel()[at]}
    np.savez_compressed(TARGET, **arrays)


if __name__ == "__main__":
    main()
