"""The training loop of every network."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.sequence import equal_length_groups
from fuzzysent_cli.training.checkpoints import Checkpoints
from fuzzysent_cli.training.devices import mixed_precision
from fuzzysent_cli.training.progress import progress_bar
from fuzzysent_cli.training.recipe import choose
from fuzzysent_cli.training.system import Job

_OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": lambda groups: torch.optim.AdamW(groups, fused=True),
    "sgd": lambda groups: torch.optim.SGD(groups, momentum=0.9),
    "rmsprop": torch.optim.RMSprop,
}
_METRIC_SIGNS = {"loss": -1, "accuracy": 1, "macro_recall": 1, "macro_f1": 1}
_MOST_TOKENS_A_GROUP = 4096
_AVERAGED_AN_EPOCH = 30

Group = tuple[Tensor, int]


class Learner(nn.Module):
    """A network together with the training rows and then the dev rows, so that both move to the device."""

    lengths: np.ndarray

    @abstractmethod
    def forward(self, groups: list[Group]) -> Tensor:
        """The logits of these groups' rows, in order. A group is rows of one length, and that length."""

    @abstractmethod
    def rates(self, learning_rate: float) -> list[tuple[list[nn.Parameter], float]]:
        """The parameters to train, with their learning rates."""


def _batches(
    lengths: np.ndarray, size: int, groups_each: int, seed: list[int]
) -> list[list[tuple[np.ndarray, int]]]:
    generator = np.random.default_rng(seed)
    order, groups = generator.permutation(len(lengths)), []
    for rows, length in equal_length_groups(lengths[order], lengths.sum()):
        most = max(min(size // groups_each, _MOST_TOKENS_A_GROUP // length), 1)
        groups += [(order[part], length) for part in np.array_split(rows, math.ceil(len(rows) / most))]
    groups = [groups[index] for index in generator.permutation(len(groups))]
    return [groups[start : start + groups_each] for start in range(0, len(groups), groups_each)]


def _loss(logits: Tensor, coarse: Tensor, fine: Tensor) -> Tensor:
    logs = logits.float().log_softmax(dim=1)
    if coarse.shape[1] == fine.shape[1]:
        return -(coarse * logs).sum()
    polar = torch.stack([logs[:, :2].logsumexp(dim=1), logs[:, 2], logs[:, 3:].logsumexp(dim=1)], dim=1)
    return -(coarse * polar).sum() - (fine * (logs - polar[:, [0, 0, 1, 2, 2]])).sum()


@torch.no_grad()
def _dev_scores(learner: Learner, job: Job) -> dict[str, float]:
    first, classes = len(job.training.fine), job.dev.fine.shape[1]
    probabilities = np.full((len(job.dev.fine), classes), 1 / classes)
    learner.eval()
    for rows, length in equal_length_groups(learner.lengths[first:], _MOST_TOKENS_A_GROUP):
        with mixed_precision(job.device, job.settings["precision"]):
            logits = learner([(torch.from_numpy(rows + first).to(job.device), length)])
        probabilities[rows] = logits.float().softmax(dim=1).cpu().numpy()
    return job.dev.scores(probabilities)


@torch.no_grad()
def _swap(parameters: list[nn.Parameter], others: list[Tensor]) -> None:
    for parameter, other in zip(parameters, others, strict=False):
        parameter.data, other.data = other.data, parameter.data


def fit(learner: Learner, job: Job) -> list[dict[str, float]]:
    """Train, leave the learner on the CPU with its best weights, and return each epoch's figures."""
    settings, device = job.settings, job.device
    sign = choose("metric", settings["metric"], _METRIC_SIGNS)
    lengths = learner.lengths[: len(job.training.fine)]
    if not lengths.any():
        raise FsentError("no training text has a word left after cleaning; check --text-field")
    learner.to(device)
    coarse, fine = (torch.from_numpy(array).to(device) for array in (job.training.coarse, job.training.fine))
    rates = learner.rates(settings["learning_rate"])
    parameters = [parameter for group, _ in rates for parameter in group]
    # Kept from step to step, so that a word table's sparse gradient adds its few rows in place.
    for parameter in parameters:
        parameter.grad = torch.zeros_like(parameter)
    optimizer = choose("optimizer", settings["optimizer"], _OPTIMIZERS)(
        [{"params": group, "lr": rate, "weight_decay": settings["weight_decay"]} for group, rate in rates]
    )

    def batches(epoch: int) -> list[list[tuple[np.ndarray, int]]]:
        return _batches(lengths, settings["batch_size"], settings["lengths_per_batch"], [job.seed, epoch])

    steps_each = len(batches(0))
    steps = steps_each * settings["epochs"]
    # Neighbouring steps hardly differ, so a long epoch's average takes only some of them.
    stride = max(steps_each // _AVERAGED_AN_EPOCH, 1)
    averaged = [parameter.detach().clone() for parameter in parameters] if settings["average_epochs"] else []
    state: dict[str, Any] = {"step": 0, "history": [], "best": [], "best_epoch": 0, "averaged": averaged}
    checkpoints = Checkpoints(
        job.checkpoint, job.run_id, settings["checkpoint_minutes"], parameters, optimizer
    )
    state = checkpoints.resume(state)

    with progress_bar("training", steps, state["step"]) as advance:
        for epoch in range(len(state["history"]), settings["epochs"]):
            learner.train()
            started, total = time.perf_counter(), torch.zeros((), device=device)
            for batch in batches(epoch)[state["step"] - epoch * steps_each :]:
                checkpoints.save_if_due(state)
                step = state["step"] = state["step"] + 1
                scale = min(1, step / max(settings["warmup"] * steps, 1))
                scale *= 1 - (step - 1) / steps if settings["decay"] else 1
                for group, (_, rate) in zip(optimizer.param_groups, rates, strict=True):
                    group["lr"] = rate * scale

                groups = [
                    (torch.from_numpy(rows).to(device, non_blocking=True), length) for rows, length in batch
                ]
                with mixed_precision(device, settings["precision"]):
                    logits = learner(groups)
                rows = torch.cat([rows for rows, _ in groups])
                loss = _loss(logits, coarse[rows], fine[rows]) / settings["batch_size"]
                optimizer.zero_grad(set_to_none=False)
                loss.backward()
                optimizer.step()
                total += loss.detach()
                if state["averaged"] and step % stride == 0:
                    window = min(step / 4, settings["average_epochs"] * steps_each) / stride
                    torch._foreach_lerp_(state["averaged"], [p.data for p in parameters], 1 / max(window, 1))
                # Reading the loss makes a GPU wait, so it is read only now and then.
                if (step % 50 == 0 or step % steps_each == 0) and not total.isfinite():
                    raise FsentError(
                        f"the loss became NaN in epoch {epoch + 1}; lower learning_rate with --set"
                    )
                advance()

            seconds = time.perf_counter() - started
            _swap(parameters, state["averaged"])
            scores = _dev_scores(learner, job) if len(job.dev.fine) else {}
            state["history"].append(scores | {"seconds": seconds})
            stops_early = bool(settings["patience"] and scores)
            best = state["history"][state["best_epoch"]]
            if stops_early and (
                not epoch or sign * scores[settings["metric"]] > sign * best[settings["metric"]]
            ):
                state["best"], state["best_epoch"] = (
                    [parameter.detach().clone() for parameter in parameters],
                    epoch,
                )
            _swap(parameters, state["averaged"])
            if stops_early and epoch - state["best_epoch"] >= settings["patience"]:
                break

    _swap(parameters, state["best"] or state["averaged"])
    learner.zero_grad()
    learner.cpu().eval()
    return state["history"]
