"""Save a long run now and then, so that the same command carries on where it was stopped."""

import pickle
import time
from pathlib import Path
from typing import Any

import torch

from fuzzysent_cli.records.notes import note
from fuzzysent_cli.records.writing import atomic_output


class Checkpoints:
    def __init__(
        self,
        path: Path,
        run_id: str,
        minutes: float,
        parameters: list[torch.nn.Parameter],
        optimizer: torch.optim.Optimizer,
    ) -> None:
        self._path, self._run_id, self._seconds = path, run_id, 60 * minutes
        self._parameters, self._optimizer = parameters, optimizer
        self._last = time.monotonic()

    def save_if_due(self, state: dict[str, Any]) -> None:
        if self._seconds and time.monotonic() - self._last >= self._seconds:
            saved = {
                "run": self._run_id,
                "state": state,
                "parameters": [parameter.data for parameter in self._parameters],
                "optimizer": self._optimizer.state_dict(),
                "random": torch.get_rng_state(),
            }
            with atomic_output(self._path, force=True) as output:
                torch.save(saved, output)
            self._last = time.monotonic()

    def resume(self, state: dict[str, Any]) -> dict[str, Any]:
        """The saved state of this very run (same data, recipe and seed), or else the state given."""
        if not self._path.exists():
            return state
        try:
            saved = torch.load(self._path, map_location=self._parameters[0].device, weights_only=True)
        except RuntimeError, EOFError, pickle.UnpicklingError:
            saved = {}
        if saved.get("run") != self._run_id:
            note(f"{self._path} is not from this run; starting afresh")
            return state
        for parameter, value in zip(self._parameters, saved["parameters"], strict=True):
            parameter.data.copy_(value)
        self._optimizer.load_state_dict(saved["optimizer"])
        torch.set_rng_state(saved["random"].cpu())
        note(f"resuming from {self._path} at step {saved['state']['step']}")
        return saved["state"]
