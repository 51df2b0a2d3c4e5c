"""Sentiment of tweets and other short posts."""

import os
from typing import TYPE_CHECKING, Any

from fuzzysent_cli.errors import FsentError

if TYPE_CHECKING:
    from fuzzysent_cli.api import Model, Prediction, load

__all__ = ["FsentError", "Model", "Prediction", "load"]
__version__ = "0.3.3"

# ONNX Runtime reports usage over the network unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """The API loads on first use, since most commands never need ONNX Runtime."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fuzzysent_cli import api

    return getattr(api, name)
