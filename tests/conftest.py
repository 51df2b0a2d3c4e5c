"""Tests go through the real command: `fsent("predict", input=[{"text": "hi"}]).records`."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

COMMAND = [sys.executable, "-m", "fuzzysent_cli"]


@dataclass
class Run:
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self):
        return self.stdout.decode()

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.split(b"\n") if line]


def as_bytes(data):
    """Bytes and text as they are; a list as JSON Lines, where a string stands for {"text": it}."""
    if isinstance(data, list):
        data = "".join(json.dumps({"text": row} if isinstance(row, str) else row) + "\n" for row in data)
    return data.encode() if isinstance(data, str) else data


def run_fsent(*arguments, input=b"", status=0, env=None, cwd=None):
    environment = {key: value for key, value in os.environ.items() if key != "FSENT_MODEL"} | (env or {})
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=as_bytes(input),
        capture_output=True,
        env=environment,
        cwd=cwd,
        timeout=600,
    )
    run = Run(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
    assert "Traceback" not in run.stderr, run.stderr
    assert "Warning: " not in run.stderr, run.stderr
    assert run.status == status, run.stderr
    return run


@pytest.fixture(scope="session")
def fsent():
    return run_fsent
