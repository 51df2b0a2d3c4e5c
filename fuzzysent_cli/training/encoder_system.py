"""Fine-tune a Hugging Face encoder."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import torch
from torch import Tensor, nn

from fuzzysent_cli.errors import FsentError, UsageError, brief, require_extra
from fuzzysent_cli.features.encoder import EncoderInputs
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.model.trained import TrainedModel
from fuzzysent_cli.training.corpus import batch_slices
from fuzzysent_cli.training.export import check_size, export_graph, restore_weights
from fuzzysent_cli.training.loop import Group, Learner, fit
from fuzzysent_cli.training.quantizing import quantize_products
from fuzzysent_cli.training.system import Task, Trained

_CALIBRATION_TEXTS = 40


@contextmanager
def fetching(name: str) -> Iterator[Any]:
    """Gives the transformers package, quietened, and turns its many ways of failing into one line."""
    require_extra("transformers", f"the encoder '{name}'")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:
        raise FsentError(
            f"cannot load the encoder '{name}': {brief(error)}; check its name, or give a folder"
        ) from None


class EncoderNetwork(nn.Module):
    """The mean of the encoder's last layer, then one linear layer."""

    def __init__(self, encoder: Any, classes: int, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        if getattr(encoder, "pooler", None) is not None:
            encoder.pooler = None
        for module in encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout
        self.output = nn.Linear(encoder.config.hidden_size, classes)

    def forward(self, pieces: Tensor) -> Tensor:
        pooled = self.encoder(input_ids=pieces).last_hidden_state.mean(dim=1, keepdim=True)
        # Spelt out, because a matrix product rounds in another way when a post is alone in its run.
        return (pooled * self.output.weight).sum(dim=2) + self.output.bias


class EncoderLearner(Learner):
    pieces: Tensor
    starts: Tensor

    def __init__(self, network: EncoderNetwork, inputs: EncoderInputs, task: Task) -> None:
        super().__init__()
        self.network, self.settings = network, task.recipe["network"]
        self.lengths, numbers = np.empty(len(task.texts), np.intp), []
        for rows in batch_slices(len(task.texts)):
            pieces = inputs.pieces(task.stages.clean(task.texts[rows]))
            self.lengths[rows] = list(map(len, pieces))
            numbers.append(np.fromiter(chain.from_iterable(pieces), np.int32))
        self.register_buffer("pieces", torch.from_numpy(np.concatenate(numbers)))
        self.register_buffer("starts", torch.from_numpy(np.cumsum(self.lengths) - self.lengths))

    def forward(self, groups: list[Group]) -> Tensor:
        spans = (
            self.starts[rows][:, None] + torch.arange(length, device=rows.device) for rows, length in groups
        )
        return torch.cat([self.network(self.pieces[span].long()) for span in spans])

    def rates(self, learning_rate: float) -> list[tuple[list[nn.Parameter], float]]:
        encoder = self.network.encoder
        stacks = [module for module in encoder.modules() if isinstance(module, nn.ModuleList)]
        layers = list(max(stacks, key=len, default=[]))
        frozen = int(self.settings["frozen_share"] * len(layers))
        rates = [
            (list(layer.parameters()), learning_rate * self.settings["layer_decay"] ** depth)
            for depth, layer in enumerate(reversed(layers[frozen:]))
        ]
        if frozen:
            encoder.requires_grad_(False)
            for parameter in chain.from_iterable(group for group, _ in rates):
                parameter.requires_grad_(True)
        else:
            placed = {parameter for group, _ in rates for parameter in group}
            rest = [parameter for parameter in encoder.parameters() if parameter not in placed]
            rates.append((rest, learning_rate * self.settings["layer_decay"] ** len(layers)))
        # The output layer starts from nothing, so it must move faster than the rest.
        return [*rates, (list(self.network.output.parameters()), 10 * learning_rate)]


def _pretrained(name: str, most_pieces: int) -> tuple[Any, EncoderInputs]:
    if not name:
        raise UsageError(
            "name the encoder to fine-tune, such as --set encoder=FacebookAI/roberta-base, or a folder"
        )
    with fetching(name) as transformers:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        encoder = transformers.AutoModel.from_pretrained(name, trust_remote_code=False, dtype=torch.float32)
        # Some encoders keep their first two positions for padding.
        positions = getattr(encoder.config, "max_position_embeddings", most_pieces + 2) - 2
        return encoder, EncoderInputs(tokenizer.backend_tokenizer.to_str(), min(most_pieces, positions))


def _rebuilt(start: TrainedModel) -> tuple[Any, EncoderInputs]:
    """The encoder of a saved model, as yet without its weights."""
    if not isinstance(start.inputs, EncoderInputs):
        raise UsageError(f"{start.file.name} is not a transformer model; leave out --recipe transformer")
    if "config" not in start.card["network"]:
        raise FsentError(f"{start.file.name} is of format 1, which lacks the encoder's sizes; train it anew")
    with fetching(start.file.name) as transformers:
        config = transformers.AutoConfig.for_model(**start.card["network"]["config"])
        # A configuration can name attention code to download.
        options = {"trust_remote_code": False, "attn_implementation": "eager", "dtype": torch.float32}
        return transformers.AutoModel.from_config(config, **options), start.inputs


def train_system(task: Task) -> Trained:
    settings, start = task.recipe["network"], task.start
    name = settings["encoder"]
    if start and name:
        raise UsageError("set either model or encoder, not both")
    encoder, inputs = _rebuilt(start) if start else _pretrained(name, settings["max_pieces"])
    network = EncoderNetwork(encoder, len(task.labels), settings["dropout"])
    check_size(network)
    if start:
        restore_weights(network, start, task.labels)
    history = fit(EncoderLearner(network, inputs, task), task.job)

    example = {"pieces": np.array(inputs.pieces(["one two three"] * 2))}
    graph = export_graph(network, example, {"pieces": 2})
    architecture = {
        "system": "transformer",
        "encoder": Path(name).name if Path(name).is_dir() else name,
        "config": orjson.loads(encoder.config.to_json_string()),
    }
    # Quantizing makes several copies of the weights, so torch's go first. The exporter leaves them in cycles.
    del network, encoder
    gc.collect()
    sample = Posts(task.stages, task.texts[:: task.training_count // _CALIBRATION_TEXTS + 1])
    runs = (run for _, run in inputs.runs(sample))
    quantize = task.recipe["training"]["quantize"]
    fast_graph = quantize_products(graph, runs).SerializeToString() if quantize else None
    facts = {"network": start.card["network"] if start else architecture}
    return Trained("encoder", inputs, graph.SerializeToString(), fast_graph, history, facts)
