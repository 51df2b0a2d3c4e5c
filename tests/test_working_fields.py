"""The working fields are written and read as text, in bulk. The standard library's JSON is the oracle."""

import json
import random

import pytest
from samples import jumble, predictions

from fuzzysent_cli.records.lifting import lift_work

AWKWARD = [
    "",
    "a ] b",
    'say "no","yes"',
    "back\\ slash \\",
    "not {{ } good",
    "a: :b 10:30",
    '{"span"',
    "],[",
    "%s 100%",
    "\x7f",
]
TEXTS = [*AWKWARD, *jumble(150), ""]


def compact(records):
    return "".join(json.dumps(r, separators=(",", ":"), ensure_ascii=False) + "\n" for r in records).encode()


@pytest.mark.parametrize("options", [[], ["--preset", "light"]])
def test_what_is_written_is_plain_compact_json(fsent, options):
    run = fsent("featurize", input=fsent("clean", *options, input=TEXTS).stdout)
    assert run.stdout == compact(run.records)
    for record in run.records:
        work = record["fsent"]
        assert " ".join(work["tokens"]) == work["clean"]
        assert "" not in work["tokens"]
        assert len(work["tokens"]) == len(work["pos"]) == len(work["features"]["scope"])


@pytest.mark.parametrize("options", [[], ["--drop", "phone", "--text-field", "text"]])
def test_lifted_fields_give_what_parsed_ones_do(fsent, options):
    run = fsent("clean", *options, input=TEXTS)
    for command in (["featurize"], ["tag"], ["clean"], ["featurize"], ["predict", "--keep"]):
        assert lift_work(run.stdout, len(TEXTS))
        # json.dumps puts spaces in, and such lines are parsed whole.
        parsed, run = fsent(*command, input=run.records), fsent(*command, input=run.stdout)
        assert (run.stdout, run.stderr) == (parsed.stdout, "")


def test_what_the_user_adds_among_the_fields_is_kept(fsent):
    [record] = fsent("featurize", "--drop", "day", input=["not very good: a day"]).records
    fields = list(record["fsent"].items())
    assert list(record["fsent"]) == ["clean", "stamp", "asked", "tokens", "pos", "phrases", "features"]
    for at in range(len(fields) + 1):
        edited = record | {"fsent": dict([*fields[:at], ("mine", ["kept"]), *fields[at:]])}
        assert fsent("featurize", input=compact([edited])).records == [edited]


def test_features_are_taken_up_whatever_the_next_line_has(fsent):
    [record] = fsent("featurize", input=["not very good"]).records
    unedited = predictions(fsent("predict", input=compact([record])))
    record["fsent"]["features"]["polarity"] = [2, -1.0, -1.0]
    alone = predictions(fsent("predict", input=compact([record])))
    beside = predictions(fsent("predict", input=compact([record]) + fsent("clean", input=["so"]).stdout))
    assert beside[:1] == alone != unedited


@pytest.mark.parametrize("order", [("earlier", "fsent"), ("fsent", "earlier")])
def test_a_copy_that_the_user_keeps_passes_through(fsent, order):
    tagged = fsent("featurize", "--text-field", "text", input=["good", "bad"]).records
    copied = [{"text": record["text"]} | dict.fromkeys(order, record["fsent"]) for record in tagged]
    run = fsent("predict", input=compact(copied))
    assert [record["earlier"] for record in run.records] == [record["fsent"] for record in tagged]
    assert predictions(run) == predictions(fsent("predict", input=["good", "bad"]))


def test_a_line_that_was_cut_never_swallows_the_next(fsent):
    first, second = fsent("featurize", input=["not so good", "not so bad"]).stdout.splitlines(keepends=True)
    for end in range(1, len(first)):
        lifted = lift_work(first[:end] + second, 1)
        assert lifted is None or isinstance(lifted[0][0], ValueError)
    run = fsent("predict", input=second + first[: first.index(b'"so"')] + second, status=1)
    assert len(run.records) == 1
    assert "<stdin>:2: not valid JSON" in run.stderr


def test_an_edited_line_is_lifted_as_it_would_be_parsed(fsent):
    texts = ['not "very" good: a day \\', "a bit sad but not too bad"]
    lines = [
        line
        for command in ("clean", "tag", "featurize")
        for options in ([], ["--drop", "day", "--text-field", "text"])
        for line in fsent(command, *options, input=texts).stdout.splitlines()
    ]
    edits = [b"", *(bytes([byte]) for byte in b'"\\{}[]:, a'), b'"x":1,', b',"x":{}', b'","x":"', b'},"x":{']
    generator, compared = random.Random(0), 0
    for _ in range(6000):
        line = generator.choice(lines)
        at = generator.randrange(len(line))
        line = line[:at] + generator.choice(edits) + line[at + generator.choice([0, 0, 1, 5]) :]
        if not (lifted := lift_work(line + b"\n", 1)):
            continue
        [rest], work = lifted
        try:
            record = json.loads(line)
        except ValueError:
            continue
        fields = record.pop("fsent")
        assert work.clean.data.decode() == fields.pop("clean") + "\n", line
        assert work.stamps[0].decode() == fields.pop("stamp"), line
        own = {name: fields[name] for name in fields.keys() - {"tokens", "pos", "phrases", "features"}}
        assert (rest.pop("fsent", {}), rest) == (own, record), line
        compared += 1
    assert compared > 500


def test_features_that_make_no_sense_are_worked_out_again(fsent):
    [record] = fsent("featurize", input=["not very good"]).records
    odd = json.loads('[null, 7, "x", {}, [[1], [2], [3]], [0, null, 0], [1, 0.5], [3, 0, 0], ["]", 0, 0]]')
    expected = predictions(fsent("predict", input=[record]))
    for name, values in {"polarity": odd, "scope": [0, "00", "099", "0\n0"], "word_type": [[], "é!"]}.items():
        for value in values:
            features = record["fsent"]["features"] | {name: value}
            edited = record | {"fsent": record["fsent"] | {"features": features}}
            assert predictions(fsent("predict", input=compact([edited]))) == expected, value


def test_posts_at_different_stages_keep_their_order_and_fields(fsent):
    texts = [f"{start} good {number}" for number, start in enumerate(["very", "", "not so"] * 4)]
    stages = [[{"text": text} for text in texts]]
    stages += [fsent(command, input=texts).records for command in ("clean", "tag", "featurize")]
    mixed = [{"text": None}, *(stages[number % 4][number] for number in range(len(texts)))]
    for command in (["featurize"], ["tag", "--only-fuzzy"], ["predict", "--keep", "--format", "csv"]):
        assert fsent(*command, input=mixed).stdout == fsent(*command, input=[mixed[0], *texts]).stdout
