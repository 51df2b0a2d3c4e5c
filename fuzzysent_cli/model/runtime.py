"""Run an exported graph with ONNX Runtime."""

import os
from collections.abc import Iterable

import numpy as np
import onnxruntime

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.sequence import Run

_FATAL_ONLY = 4


def wants_cuda(device: str) -> bool:
    """`auto` scores on the CPU: int8 there gives the same answer on every machine, and starts at once."""
    if device == "cuda" and "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        raise FsentError(
            "--device cuda needs a CUDA GPU and ONNX Runtime's build for it; "
            "replace onnxruntime with onnxruntime-gpu, or use --device cpu"
        )
    return device == "cuda"


class Graph:
    def __init__(self, content: bytes, cuda: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        # Processes do the work of threads, and unlike a thread pool they survive a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        # Each run has another shape, so a plan of its memory would never be used again.
        options.enable_mem_pattern = False
        # A graph may name other files to take weights from. Nothing can lie under the null device.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
        provider = "CUDAExecutionProvider" if cuda else "CPUExecutionProvider"
        # This optimizer would have values quantized twice on their way into a convolution.
        skipped = ["QDQPropagationTransformer"]
        self._session = onnxruntime.InferenceSession(
            content, options, [provider], enable_fallback=False, disabled_optimizers=skipped
        )
        if provider not in self._session.get_providers():
            raise FsentError("--device cuda found no usable CUDA GPU; use --device cpu")
        self._inputs = [node.name for node in self._session.get_inputs()]

    def logits(self, runs: Iterable[Run], count: int, classes: int) -> np.ndarray:
        """A row for each of `count` posts; NaN for a post that is in no run."""
        logits = np.full((count, classes), np.nan)
        for rows, inputs in runs:
            (logits[rows],) = self._session.run(["logits"], {name: inputs[name] for name in self._inputs})
            del inputs  # so that the next run has the same memory, which is still in the cache
        return logits
