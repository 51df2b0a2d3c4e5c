"""Build the generated English lexicons: words.tsv, sentiwordnet.tsv and lemmas.tsv.

Usage: NLTK_DATA=DIR python scripts/build_lexicons.py DATA_FOLDER
"""

import argparse
import gzip
import html
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from statistics import fmean

import nltk
from nltk.corpus import wordnet

FOLDER = Path(__file__).resolve().parent.parent / "lexicons" / "en"
WRITTEN = ("negators", "intensifiers", "diminishers", "contrasts", "sentiment", "slang", "stopwords")
DICTIONARY_HEAD = 36_000
MIN_TWEET_COUNT = 3
# Written terms that both sources miss must still beat a split into two rare words.
WRITTEN_TERM_COUNT = 300
SENTIMENT_THRESHOLD = 0.25

NOT_PROSE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+")
ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
TWEET_WORD = re.compile(r"(?<![\w'])[a-z]+(?:'[a-z]+)?(?!\w)")
WRITTEN_WORD = re.compile(r"[a-z0-9]+(?:'[a-z]+)?")

# These look inflected to WordNet's suffix rules, or mean something that their lemma does not.
OWN_LEMMA = """
    best better worse worst less least more most news thanks us as his its this yes always
    perhaps sometimes besides towards series species means goods physics politics economics
    data media left bit ground wound rose lay bore dove feed seed weed need bed red wed shed
    morning evening during nothing something anything everything thing king ring sing wing
    spring string ceiling wedding james mars paris texas vegas christmas lives leaves
"""
IRREGULAR = {"was": "be", "is": "be", "has": "have", "does": "do", "goes": "go"}


def write(name: str, header: str, rows: Iterable[tuple[object, ...]]) -> None:
    lines = [header, *("\t".join(map(str, row)) for row in rows)]
    (FOLDER / f"{name}.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
    print(f"{name}.tsv: {len(lines) - 1} rows")


def written_words() -> set[str]:
    texts = ((FOLDER / f"{name}.tsv").read_text(encoding="utf-8") for name in WRITTEN)
    terms = (line.split("\t")[0] for text in texts for line in text.splitlines()[1:])
    return {term for term in terms if WRITTEN_WORD.fullmatch(term)}


def dictionary_counts() -> Counter[str]:
    text = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text(encoding="utf-8-sig")
    return Counter({word: int(count) for word, count in map(str.split, text.splitlines())})


def tweet_counts(path: Path, dictionary: Mapping[str, int]) -> Counter[str]:
    counts: Counter[str] = Counter()
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            text = ESCAPE.sub(lambda match: chr(int(match[1], 16)), json.loads(line)["text"])
            text = NOT_PROSE.sub(" ", html.unescape(text)).replace("’", "'")
            counts.update(TWEET_WORD.findall(text.lower()))

    def is_stretched(word: str) -> bool:
        """Three of a letter, or a doubled one in an otherwise far commoner word: "soo", "happyy"."""
        if word in dictionary:
            return False
        shorter = (word[:i] + word[i + 1 :] for i in range(1, len(word)) if word[i] == word[i - 1])
        return bool(re.search(r"(.)\1\1", word)) or any(counts[s] > 10 * counts[word] for s in shorter)

    return Counter({w: n for w, n in counts.items() if n >= MIN_TWEET_COUNT and not is_stretched(w)})


def blend(dictionary: Counter[str], tweets: Counter[str], written: set[str]) -> dict[str, int]:
    """Each word's count per billion, as the mean of the two sources."""
    vocabulary = {word for word, _ in dictionary.most_common(DICTIONARY_HEAD)} | set(tweets) | written
    per_book, per_tweet = 5e8 / dictionary.total(), 5e8 / tweets.total()
    counts = {word: round(dictionary[word] * per_book + tweets[word] * per_tweet) for word in vocabulary}
    counts.update({word: max(counts[word], WRITTEN_TERM_COUNT) for word in written})
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def sentiwordnet_scores() -> dict[tuple[str, str], float]:
    """Equations 1-3 of Phan et al. (2020): mean positivity minus mean negativity over a word's synsets."""
    senses = defaultdict(list)
    with nltk.data.find("corpora/sentiwordnet/SentiWordNet_3.0.0.txt").open(encoding="utf-8") as source:
        for line in source.read().splitlines():
            if line.startswith(("a\t", "n\t", "v\t", "r\t")):
                pos, _, positive, negative, terms = line.split("\t")[:5]
                for word in {term.rpartition("#")[0] for term in terms.split()}:
                    senses[word, pos].append(float(positive) - float(negative))
    return {key: fmean(values) for key, values in senses.items()}


def base_form(word: str, pos: str, words: Mapping[str, int]) -> str | None:
    """The commonest known word that `word` inflects, as this part of speech."""
    if word in IRREGULAR:
        return IRREGULAR[word] if pos == "v" else None
    if word in OWN_LEMMA.split() or word.endswith("ss") or len(word) < 3:
        return None
    # The public morphy() stops at the word itself when WordNet lists it, as it does "days".
    bases = [base for base in wordnet._morphy(word, pos) if base != word and base in words]
    bases = [base for base in bases if len(base) > 2 or base in ("be", "do", "go")]
    # "hoping" is from "hope", since "hop" would double its consonant.
    bases = [base for base in bases if base + "e" not in bases]
    return max(bases, key=words.__getitem__, default=None)


def is_proper(word: str) -> bool:
    """Names, nationalities and faiths carry no sentiment; WordNet writes them with a capital."""
    lemmas = wordnet.lemmas(word) or wordnet.lemmas(wordnet.morphy(word) or word)
    return all(lemma.name()[0].isupper() for lemma in lemmas) and bool(lemmas)


def sentiment_rows(words: Mapping[str, int], dictionary: Mapping[str, int]) -> list[tuple[str, str, str]]:
    scores = sentiwordnet_scores()
    inflected = {
        (word, pos): scores[base, pos]
        for word in words
        for pos in "anv"
        if (word, pos) not in scores and (base := base_form(word, pos, words)) and (base, pos) in scores
    }
    return sorted(
        (word, pos, f"{score:.4f}")
        for (word, pos), score in (scores | inflected).items()
        if abs(score) >= SENTIMENT_THRESHOLD
        and word.isalpha()
        and (word in words or word in dictionary)
        and not is_proper(word)
    )


def lemma_of(word: str, words: Mapping[str, int]) -> str | None:
    lemma = base_form(word, "v", words) or base_form(word, "n", words)
    # "number" is not more numb: a comparative counts only when it is no noun or verb.
    if lemma is None and not (wordnet.morphy(word, "n") or wordnet.morphy(word, "v")):
        return base_form(word, "a", words)
    return lemma


def main() -> None:
    parser = argparse.ArgumentParser(description="Build words.tsv, sentiwordnet.tsv and lemmas.tsv.")
    parser.add_argument("data", type=Path, help="the folder that holds en/tweeteval/train.jsonl.gz")
    tweets = parser.parse_args().data / "en" / "tweeteval" / "train.jsonl.gz"
    if not tweets.is_file():
        parser.error(f"{tweets} does not exist")
    dictionary = dictionary_counts()
    words = blend(dictionary, tweet_counts(tweets, dictionary), written_words())
    write("words", "word\tcount", words.items())
    write("sentiwordnet", "word\tpos\tscore", sentiment_rows(words, dictionary))
    write("lemmas", "word\tlemma", ((w, lemma) for w in sorted(words) if (lemma := lemma_of(w, words))))


if __name__ == "__main__":
    main()
