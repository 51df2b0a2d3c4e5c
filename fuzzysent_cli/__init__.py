"""Sentiment of tweets and other short posts."""

import os

__version__ = "0.1.0"

# ONNX Runtime reports usage over the network unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
