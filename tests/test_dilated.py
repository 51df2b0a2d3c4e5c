"""The `dilated` recipe: through the command, and its network against its exported graph."""

import random
import shutil

import numpy as np
import pytest
import torch
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.features.sequence import SequenceInputs
from fuzzysent_cli.training.networks.dilated import DilatedNetwork
from fuzzysent_cli.training.recipe import load_recipe

CUES = {
    "positive": ["wonderful", "excellent"],
    "negative": ["terrible", "horrible"],
    "neutral": ["scheduled"],
}
FILLER = ["flight", "crew", "seat", "today", "gate", "plane"]
SMALL = ["--set", "filters=16", "--set", "hidden=32", "--set", "batch_size=16", "--set", "epochs=6"]


def labelled(count, seed):
    generator, rows = random.Random(seed), []
    for label in generator.choices(list(CUES), k=count):
        words = [*generator.choices(FILLER, k=generator.randint(0, 5)), generator.choice(CUES[label])]
        rows.append({"text": " ".join(generator.sample(words, len(words))), "label": label})
    return rows


def accuracy(records):
    return np.mean([record["label"] == record["prediction"]["label"] for record in records])


@pytest.fixture(scope="module")
def from_files(fsent, tmp_path_factory):
    """A model on a fastText and a GloVe file, both since deleted; its summary; and gensim's fastText."""
    folder, rows = tmp_path_factory.mktemp("vectors"), labelled(400, 0)
    oracle = FastText(
        [row["text"].split() for row in rows], vector_size=12, bucket=3000, epochs=30, workers=1
    )
    save_facebook_model(oracle, str(folder / "subwords.bin"))
    (folder / "glove.txt").write_text("flight 1 0 0\ncrew 0 1 0\nterrible 0 0 1\n")
    model = tmp_path_factory.mktemp("model") / "m.fsent"
    tables = ["--vectors", folder / "subwords.bin", "--vectors", folder / "glove.txt"]
    changes = ["--set", "arrangement=series", "--set", "dev_share=0", "--set", "learning_rate=0.003"]
    run = fsent("train", "--recipe", "dilated-paper", *tables, *SMALL, *changes, "-o", model, input=rows)
    shutil.rmtree(folder)
    return model, run, oracle.wv


def test_with_no_vectors_it_joins_three_tables_and_learns(fsent, tmp_path):
    model = tmp_path / "m.fsent"
    [summary] = fsent("train", "--recipe", "dilated", *SMALL, "-o", model, input=labelled(400, 0)).records
    assert summary["coverage"][1:] == [1, 1]
    assert accuracy(fsent("predict", "-m", model, input=labelled(100, 1)).records) > 0.95


def test_coverage_is_the_share_of_tokens_that_each_file_has(from_files):
    tokens = " ".join(row["text"] for row in labelled(400, 0)).split()
    share = np.mean([token in ("flight", "crew", "terrible") for token in tokens])
    assert from_files[1].records[0]["coverage"][1] == round(share, 4)
    assert f"glove.txt covers only {share:.0%}" in from_files[1].stderr


def test_a_saved_model_gives_a_misspelt_word_its_fasttext_vector(fsent, from_files):
    model, _, oracle = from_files
    [record] = fsent("featurize", "--dense", "-m", model, input=["terribel"]).records
    [vector] = record["fsent"]["features"]["semantic"]
    assert len(vector) == 12 + 3
    np.testing.assert_allclose(vector[:12], oracle["terribel"], atol=1e-3)


def test_any_length_scores_without_gensim_or_torch(fsent, from_files):
    rows = [*labelled(100, 1), "", "x" * 100_000, "a " * 50_000]
    run = fsent("predict", "-m", from_files[0], input=rows, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert accuracy(run.records[:100]) > 0.95
    assert all(sum(row["prediction"]["probs"].values()) == pytest.approx(1, abs=1e-3) for row in run.records)
    assert not {"gensim", "torch"} & {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert fsent("predict", "-m", from_files[0], input=rows[:1]).records == run.records[:1]


def network(*changes):
    torch.manual_seed(0)
    tables = [WordVectors.of(["a"], np.full((1, width), scale)) for width, scale in ((3, 1.0), (5, 0.2))]
    inputs = SequenceInputs(["semantic"], None, tables, 8)
    return DilatedNetwork(inputs, 3, load_recipe("dilated", changes)["network"]).eval()


def logits(network, semantic):
    texts, tokens, _ = semantic.shape
    tags, scalars = torch.zeros(texts, tokens, dtype=torch.long), torch.zeros(texts, tokens, 0)
    return network(semantic, tags, scalars, torch.zeros(tokens, 8))


@pytest.mark.parametrize(
    ("changes", "reach"),
    [
        ([], range(-3, 4)),
        (["arrangement=series"], range(-6, 7)),
        (["arrangement=series", "dilations=2,2,2"], range(-6, 7, 2)),
        (["arrangement=series", "dilations=1,1,1"], range(-3, 4)),
    ],
)
def test_the_receptive_field_has_gaps_only_at_equal_rates(changes, reach):
    model, maps = network("activation=tanh", *changes), []
    for convolution in model.convolutions:
        convolution.register_forward_hook(lambda _module, _input, output: maps.append(output[..., 10].sum()))
    semantic = torch.randn(1, 21, 8, requires_grad=True)
    logits(model, semantic)
    sum(maps).backward()
    assert (semantic.grad[0].abs().sum(dim=1).nonzero().ravel() - 10).tolist() == list(reach)


@pytest.mark.parametrize("activation", ["relu", "tanh", "rrelu"])
@pytest.mark.parametrize("kernel", [2, 3])
def test_each_table_has_a_weight_that_learns(activation, kernel):
    model = network(f"activation={activation}", f"kernel={kernel}").train()
    narrow, wide = model.table_weights()
    assert wide == pytest.approx(5 * narrow, rel=1e-3)
    logits(model, torch.randn(2, 1, 8)).square().sum().backward()
    assert model.log_weights.grad.abs().min() > 0


def test_rrelu_scores_as_torch_does():
    values = torch.randn(100)
    torch.testing.assert_close(
        network("activation=rrelu").activation(values), torch.nn.RReLU().eval()(values)
    )


@pytest.mark.parametrize("change", ["activation=gelu", "arrangement=both", "kernel=0", "embed_width=0"])
def test_a_wrong_setting_is_a_usage_error(change):
    with pytest.raises(UsageError, match=change.partition("=")[0]):
        network(change)
