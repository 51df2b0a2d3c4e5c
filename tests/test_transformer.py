import zipfile

import pytest
from samples import labelled, predictions

ROWS = labelled(300)


@pytest.fixture(scope="module")
def model(fsent, tmp_path_factory):
    """Fine-tuned from a tiny random encoder, which is then deleted."""
    import shutil

    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    folder = tmp_path_factory.mktemp("transformer")
    words = ["[UNK]", "[PAD]", *sorted({word for row in ROWS for word in row["text"].split()})]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder / "tiny")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.set_seed(0)
    config = transformers.RobertaConfig(vocab_size=len(words), max_position_embeddings=34, **sizes)
    transformers.RobertaModel(config).save_pretrained(folder / "tiny")
    changes = ["--set=encoder=tiny", "--set=learning_rate=0.01", "--set=epochs=8", "--set=frozen_share=0"]
    (summary,) = fsent("train", "--recipe=transformer", *changes, "-om.fsent", input=ROWS, cwd=folder).records
    assert summary["dev"]["accuracy"] > 0.9
    shutil.rmtree(folder / "tiny")
    return folder / "m.fsent"


def test_a_post_scores_the_same_alone_and_says_when_it_was_cut(fsent, model):
    texts = ["the soup was lovely", "my train was awful", "", "the app was great " * 20]
    together = predictions(fsent("predict", "-m", model, input=texts))
    assert [prediction["label"] for prediction in together[:3]] == ["positive", "negative", "neutral"]
    assert ["truncated" in prediction for prediction in together] == [False, False, False, True]
    assert predictions(fsent("predict", "-m", model, input=texts[:1])) == together[:1]


def test_the_int8_graph_agrees_with_the_float_one(fsent, model, tmp_path):
    with zipfile.ZipFile(model) as whole, zipfile.ZipFile(tmp_path / "float.fsent", "w") as part:
        assert "network.int8.onnx" in whole.namelist()
        for name in set(whole.namelist()) - {"network.int8.onnx"}:
            part.writestr(name, whole.read(name))
    fast, exact = (
        predictions(fsent("predict", "-m", path, input=ROWS)) for path in (model, tmp_path / "float.fsent")
    )
    assert [p["score"] for p in fast] == pytest.approx([p["score"] for p in exact], abs=0.05)


def test_a_saved_model_trains_further_without_its_encoder(fsent, model, tmp_path):
    further, options = tmp_path / "further.fsent", [f"--set=model={model}", "--set=epochs=1"]
    unmoved = ["--recipe=transformer", *options, "--set=learning_rate=1e-9", "-o", further]
    (summary,) = fsent("train", *unmoved, input=ROWS, env={"HF_HUB_OFFLINE": "1"}).records
    assert summary["dev"]["accuracy"] == summary["dev_before"]["accuracy"] > 0.9
    before, after = (predictions(fsent("predict", "-m", path, input=ROWS)) for path in (model, further))
    assert [p["score"] for p in after] == pytest.approx([p["score"] for p in before], abs=0.02)
    assert (
        "--recipe transformer" in fsent("train", *options, "-o", tmp_path / "m", input=ROWS, status=2).stderr
    )


def test_an_encoder_that_cannot_be_fetched_is_one_line(fsent, tmp_path):
    options = ["--recipe=transformer", "--set=encoder=nobody/nothing", "-o", tmp_path / "m.fsent"]
    (line,) = fsent("train", *options, input=ROWS, status=1, env={"HF_HUB_OFFLINE": "1"}).stderr.splitlines()
    assert "nobody/nothing" in line
