"""Train a network that reads a row of vectors for each token."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.features.lexical import NgramWeights
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.sequence import BLOCKS, SequenceInputs
from fuzzysent_cli.text.tokens import Words
from fuzzysent_cli.training.corpus import Corpus
from fuzzysent_cli.training.export import export_graph, restore_weights
from fuzzysent_cli.training.lexicon_rows import with_lexicon_rows
from fuzzysent_cli.training.loop import Group, Learner, fit
from fuzzysent_cli.training.networks.dilated import DilatedNetwork
from fuzzysent_cli.training.networks.ensemble import EnsembleNetwork
from fuzzysent_cli.training.networks.residual import ResidualNetwork
from fuzzysent_cli.training.quantizing import quantize_convolutions
from fuzzysent_cli.training.system import Task, Trained
from fuzzysent_cli.training.vectors import TrainingText, coverage, load_vectors
from fuzzysent_cli.training.word_table import WordTable

NETWORKS = {"ensemble": EnsembleNetwork, "dilated": DilatedNetwork, "default": ResidualNetwork}
_FREE_AXES = {"semantic": 2, "word_type": 2, "scalars": 2, "position": 1}
# Under a new head, the old layers have further to move too.
_NEW_LAYER_BOOST, _OLD_LAYER_BOOST = 10, 4
_CALIBRATION_TEXTS = 2000


class SequenceLearner(Learner):
    numbers: Tensor
    tags: Tensor
    scalars: Tensor
    starts: Tensor

    def __init__(self, task: Task, corpus: Corpus, inputs: SequenceInputs) -> None:
        super().__init__()
        self.inputs, self.settings = inputs, task.recipe["words"]
        self.lengths = np.array([len(text.split()) for text in corpus.cleaned])
        size, at = self.lengths.sum(), 0
        numbers, tags = np.empty(size, np.int32), np.empty(size, np.uint8)
        scalars = np.empty((size, inputs.scalar_width), np.float32)
        numbering = Words()
        for posts in corpus.batches(words=numbering):
            rows = slice(at, at := at + len(posts.analysis.tokens))
            numbers[rows], tags[rows], scalars[rows] = (
                posts.analysis.tokens.numbers,
                inputs.tags(posts),
                inputs.scalars(posts),
            )
        starts = np.cumsum(self.lengths) - self.lengths
        for name, array in {"numbers": numbers, "tags": tags, "scalars": scalars, "starts": starts}.items():
            self.register_buffer(name, torch.from_numpy(array))

        words = task.stages.analyser.stood_in(numbering.spellings)
        tune = self.settings["tune"] and "semantic" in inputs.blocks
        self.word_tables = [
            WordTable(table, words, tune, self.settings["project"]) for table in inputs.tables
        ]
        self.tables = nn.ModuleList(self.word_tables)
        self.network: nn.Module
        # When fine-tuning, the weights that start from nothing.
        self.new_weights: list[str] = []
        self._positions: dict[tuple[int, torch.device], Tensor] = {}

    def fold_tables(self) -> None:
        self.inputs.tables = [table.folded() for table in self.word_tables]

    def _position(self, length: int) -> Tensor:
        key = length, self.starts.device
        if key not in self._positions:
            self._positions[key] = torch.tensor(self.inputs.positions(length), device=self.starts.device)
        return self._positions[key]

    def forward(self, groups: list[Group]) -> Tensor:
        spans = [
            self.starts[rows][:, None] + torch.arange(length, device=rows.device) for rows, length in groups
        ]
        words, tokens = self.numbers[torch.cat([span.ravel() for span in spans])].unique(return_inverse=True)
        semantic = torch.cat([table(words) for table in self.tables], dim=1).index_select(0, tokens)
        if self.training and self.settings["word_dropout"]:
            semantic = semantic * (
                torch.rand(len(semantic), 1, device=semantic.device) >= self.settings["word_dropout"]
            )
        parts = semantic.split([span.numel() for span in spans])
        return torch.cat(
            [
                self.network(
                    part.view(*at.shape, -1),
                    self.tags[at].long(),
                    self.scalars[at],
                    self._position(at.shape[1]),
                )
                for part, at in zip(parts, spans, strict=True)
            ]
        )

    def rates(self, learning_rate: float) -> list[tuple[list[nn.Parameter], float]]:
        offsets = [table.offsets for table in self.word_tables if table.offsets.requires_grad]
        projections = [weight for table in self.word_tables for weight in table.projection.parameters()]
        layers = dict(self.network.named_parameters())
        new = [layers.pop(name) for name in self.new_weights]
        boost = _OLD_LAYER_BOOST if new else 1
        return [
            ([*layers.values(), *projections], boost * learning_rate),
            (new, _NEW_LAYER_BOOST * learning_rate),
            (offsets, boost * self.settings["word_learning_rate"]),
        ]


def _new_inputs(task: Task, corpus: Corpus, counts: Counter[str]) -> SequenceInputs:
    features = task.recipe["features"]
    if not features["vectors"] or not set(features["vectors"]) <= set(BLOCKS):
        raise UsageError(f"features.vectors takes one or more of {', '.join(BLOCKS)}")
    cleaned = corpus.cleaned[: task.training_count]
    tables = load_vectors(task.vectors, TrainingText(cleaned, counts, task.job.seed), task.recipe["words"])
    if task.recipe["words"]["lexicon_rows"]:
        tables = [with_lexicon_rows(table, task.stages.lexicon) for table in tables]
    batches = (posts.analysis.tokens for posts in corpus.batches(task.training_count))
    ngrams = NgramWeights.fit(batches, features["max_ngrams"])
    longest = max(text.count(" ") + 1 for text in cleaned)
    return SequenceInputs(features["vectors"], ngrams, tables, min(longest, features["max_length"]))


def _shortened(network: dict[str, Any], convolutions: int) -> dict[str, Any]:
    """The sums of a residual network have one width throughout, so its head can read any of them."""
    if not convolutions:
        return network
    if network["system"] != "default":
        raise UsageError("start.convolutions needs a model with the bundled one's network; leave it out")
    return network | {"dilations": network["dilations"][:convolutions]}


def prepare(task: Task) -> tuple[SequenceLearner, Corpus, dict]:
    """A learner ready to train, its corpus, and facts for the card."""
    corpus = Corpus(task.stages, task.texts)
    counts = corpus.word_counts(task.training_count)
    if task.start is None:
        inputs = _new_inputs(task, corpus, counts)
        architecture = {"system": task.recipe["system"], **task.recipe["network"]}
    elif isinstance(known := task.start.inputs, SequenceInputs):
        inputs = SequenceInputs(known.blocks, known.ngrams, known.tables, known.longest)
        architecture = _shortened(task.start.card["network"], task.recipe["start"]["convolutions"])
    else:
        remedy = "give --recipe transformer" if task.start.card["inputs"] == "encoder" else "train it anew"
        raise UsageError(f"{task.start.file.name} is not a CNN, so this recipe cannot fine-tune it; {remedy}")
    facts = {"network": architecture, "vectors": inputs.blocks, "coverage": coverage(inputs.tables, counts)}
    frequent = [word for word, count in counts.items() if count >= task.recipe["words"]["min_count"]]
    inputs.tables = [table.covering(frequent) for table in inputs.tables]

    learner = SequenceLearner(task, corpus, inputs)
    learner.fold_tables()
    learner.network = NETWORKS[architecture["system"]](inputs, len(task.labels), architecture)
    if task.start:
        learner.new_weights = restore_weights(learner.network, task.start, task.labels)
    return learner, corpus, facts


def train_system(task: Task) -> Trained:
    learner, corpus, facts = prepare(task)
    history = fit(learner, task.job)
    learner.fold_tables()
    if isinstance(learner.network, DilatedNetwork):
        facts["table_weights"] = learner.network.table_weights()

    inputs, step = learner.inputs, max(task.training_count // _CALIBRATION_TEXTS, 1)
    # The exporter would take an axis of size 1 for a fixed one.
    [(_, example)] = inputs.runs(Posts(task.stages, ["one two three"] * 2, ["one two three"] * 2))
    graph = export_graph(learner.network, example, _FREE_AXES)
    fast_graph = None
    if task.recipe["training"]["quantize"]:
        sample = Posts(task.stages, task.texts[::step], corpus.cleaned[::step])
        fast_graph = quantize_convolutions(graph, (run for _, run in inputs.runs(sample))).SerializeToString()
    return Trained("sequence", inputs, graph.SerializeToString(), fast_graph, history, facts)
