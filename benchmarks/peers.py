"""Other sentiment tools as JSON Lines filters that write a `prediction`, as `fsent predict --classes 3` does.

Usage: peers.py vader | textblob | fasttext MODEL
"""

import re
import sys

import orjson


def _by_score(score, threshold):
    label = "positive" if score >= threshold else "negative" if score <= -threshold else "neutral"
    return {"label": label, "score": score}


def vader():
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    scores = SentimentIntensityAnalyzer().polarity_scores
    return lambda text: _by_score(scores(text)["compound"], 0.05)


def textblob():
    from textblob import TextBlob

    return lambda text: _by_score(TextBlob(text).polarity, 0.05)


def fasttext_line(text):
    return " ".join(re.findall(r"\w+(?:'\w+)?|[^\w\s]", text.lower()))


def fasttext(path):
    import fasttext

    model = fasttext.load_model(path)

    def predict(text):
        (labels,), (probabilities,) = model.predict([fasttext_line(text)], k=3)
        probs = {
            label.removeprefix("__label__"): float(p) for label, p in zip(labels, probabilities, strict=True)
        }
        return {"label": next(iter(probs)), "score": probs["positive"] - probs["negative"]}

    return predict


if __name__ == "__main__":
    predict = {"vader": vader, "textblob": textblob, "fasttext": fasttext}[sys.argv[1]](*sys.argv[2:])
    write = sys.stdout.buffer.write
    for line in sys.stdin.buffer:
        record = orjson.loads(line)
        record["prediction"] = predict(record["text"])
        write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
