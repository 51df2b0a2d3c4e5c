"""Pipe manners: live streams, workers, and signals."""

import json
import os
import select
import signal
import subprocess
import sys
import zlib
from contextlib import contextmanager, suppress

import pytest
from conftest import COMMAND, as_bytes

PATIENCE_SECONDS = 120  # only so that a hang fails
PREDICT = [*COMMAND, "predict", "-m", "rule", "--jobs", "2"]
# Enough for several blocks, so that workers start.
LONG = as_bytes([{"id": number, "text": "not bad", "pad": "x" * 1500} for number in range(8000)])

# A transform that tells which process ran it, and can be told to fail.
PROBE = """
import os, sys
from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.notes import note, note_once
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.streaming import transform_stream

path, on_error, order = sys.argv[1:]
parent = os.getpid()

def transform(batch):
    if os.getpid() != parent:
        note_once("in a worker")
    numbers = [record.pop("id") for record in batch.records]
    for index, number in enumerate(numbers):
        if order == "die" and number == 5000:
            os.kill(os.getpid(), 9)
        if order == "refuse" and number >= 5000 and number % 3 == 0:
            batch.fail(index, "refused")
    batch.records = [{"id": number, "pid": os.getpid()} for number in numbers]

try:
    transform_stream(Source((path,), on_error=on_error), transform, jobs=2)
except FsentError as error:
    note(str(error))
    sys.exit(1)
"""


@pytest.fixture
def long_file(tmp_path):
    (tmp_path / "long.jsonl").write_bytes(LONG)
    return tmp_path / "long.jsonl"


def probe(path, on_error, order):
    command = [sys.executable, "-c", PROBE, path, on_error, order]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    return done, [json.loads(line) for line in done.stdout.splitlines()]


@contextmanager
def running(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        command,
        bufsize=0,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def read_lines(stream, count):
    data = b""
    while data.count(b"\n") < count:
        assert select.select([stream], [], [], PATIENCE_SECONDS)[0], "nothing came out"
        data += (more := stream.read(1 << 20))
        assert more, "the output ended"
    return data


def test_workers_keep_the_order_and_speak_once(long_file):
    done, records = probe(long_file, "stop", "none")
    assert [record["id"] for record in records] == list(range(8000))
    assert len({record["pid"] for record in records}) == 3
    assert (done.returncode, done.stderr) == (0, "fsent: in a worker\n")


def test_a_refused_record_acts_like_a_malformed_line(long_file):
    done, records = probe(long_file, "stop", "refuse")
    assert [record["id"] for record in records] == list(range(5001))
    assert done.returncode == 1
    assert done.stderr.endswith("long.jsonl:5002: refused\n")
    done, records = probe(long_file, "skip", "refuse")
    assert [record["id"] for record in records] == [n for n in range(8000) if n < 5000 or n % 3]
    assert "skipped 1,000 malformed lines" in done.stderr


def test_a_dead_worker_is_an_error(long_file):
    done, records = probe(long_file, "skip", "die")
    assert [record["id"] for record in records] == list(range(len(records)))
    assert done.returncode == 1
    assert "a worker process died" in done.stderr


def gzip_pieces(lines):
    packer = zlib.compressobj(wbits=31)
    return [packer.compress(line) + packer.flush(zlib.Z_SYNC_FLUSH) for line in lines]


@pytest.mark.parametrize(
    ("options", "pieces"),
    [
        ([], [b'{"text":"a"}\n', b'{"text":"b"}\n']),
        ([], [b'[\n{"text":"a"},', b'{"text":"b"}']),
        ([], gzip_pieces([b'{"text":"a"}\n', b'{"text":"b"}\n'])),
        (["--from", "csv"], [b'id,text\n1,"a\nb"\n', b"2,b\n"]),
        (["--from", "txt"], [b"a\n", b"b\n"]),
    ],
)
def test_a_line_comes_out_while_the_pipe_is_open(options, pieces):
    with running([*COMMAND, "clean", *options]) as process:
        for piece in pieces:
            process.stdin.write(piece)
            assert "fsent" in json.loads(read_lines(process.stdout, 1))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stream_stays_live_after_workers_start_and_a_signal_ends_them_all(long_file, number):
    with running([*PREDICT, long_file, "-"]) as process:
        read_lines(process.stdout, 8000)
        process.stdin.write(b'{"text":"late"}\n')
        assert json.loads(read_lines(process.stdout, 1))["text"] == "late"
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        # The workers hold stderr too, so it ends only when they have.
        assert select.select([process.stderr], [], [], PATIENCE_SECONDS)[0]
        assert process.stderr.read() == b""
        assert process.wait() == -number


def test_a_closed_output_ends_the_run_quietly(long_file):
    with running([*PREDICT, long_file, long_file, long_file]) as process:
        read_lines(process.stdout, 4000)
        process.stdout.close()
        assert process.wait(PATIENCE_SECONDS) == -signal.SIGPIPE
        assert process.stderr.read() == b""


def test_a_terminal_on_stdin_gets_a_hint():
    controller, terminal = os.openpty()
    done = subprocess.run([*COMMAND, "clean"], stdin=terminal, capture_output=True, timeout=PATIENCE_SECONDS)
    os.close(controller)
    os.close(terminal)
    assert done.returncode == 2
    assert b"no input" in done.stderr
