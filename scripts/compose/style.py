"""Dresses sentences as posts. Rows of one group get the same dress, so that they stay minimal pairs."""

import re
from random import Random

import targets
from kinds import Row
from wording import fill

_SPELT_OUT = {"can't": "cannot", "won't": "will not", "ain't": "ain't"}


def tidy(text: str) -> str:
    text = re.sub(r" (?=[,.;:!?](\s|$))", "", re.sub(" +", " ", text))
    text = re.sub(r"([?,])[.,](?!\.)", r"\1", text).strip(" ,")
    text = re.sub(r"\b(we|they) was", r"\1 were", text)
    return re.sub(r"\ba (?=[aeioAEIO]|u[^sn]|un[^i]|unim|unin|hon)(?!Eu|one)", "an ", text)


def dressed(rows: list[Row], random: Random) -> list[Row]:
    """What follows a tab in a row (an emoji or a hashtag) is kept as it is, after the sentence."""

    def sometimes(chance: float, frame: str) -> str:
        return fill(frame, random) if random.random() < chance else ""

    lead = sometimes(0.18, "@user ") + sometimes(0.25, "{lead} ")
    tail, topic = sometimes(0.2, " {tail}"), sometimes(0.08, " #{topic}")
    stop = random.choices(("", ".", "!", "!!!", "..."), (48, 38, 8, 2, 4))[0]
    case = random.choices((_sentence_case, str.lower, str, str.upper), (55, 30, 13, 2))[0]
    apostrophe = random.choices(("'", "", "’"), (75, 15, 10))[0]
    spell_out = random.random() < 0.12
    emphasis = 5 * stop.count("!") + 12 * (case is str.upper)

    posts = []
    for kind, text, strength in rows:
        sentence, _, ending = text.partition("\t")
        if sentence:
            sentence = tidy(lead + sentence + tail)
            if spell_out:
                sentence = re.sub(
                    r"\b(\w+)n't(?! (it|that|this|the|you)\b)",
                    lambda found: _SPELT_OUT.get(found[0], f"{found[1]} not"),
                    sentence,
                )
            sentence += "" if sentence.endswith(("?", "!", "/x")) else stop
            sentence = case(sentence).replace("'", apostrophe).replace("@USER", "@user") + topic
            strength = targets.modified(strength, emphasis)
        posts.append(Row(kind, f"{sentence} {ending}".strip(), strength))
    return posts


def _sentence_case(text: str) -> str:
    return re.sub(r"(^|(?<!\.)[.?!] )[a-z]", lambda found: found[0].upper(), text)
