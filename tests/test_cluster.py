"""`predict --cluster` on a real scheduler and workers, with every port on 127.0.0.1."""

import gzip
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import COMMAND, as_bytes

from fuzzysent_cli.model.cluster.naming import output_names
from fuzzysent_cli.model.loading import BUNDLED

psutil = pytest.importorskip("psutil")
pytest.importorskip("distributed")

TIMEOUT = "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"
PATIENT, IMPATIENT = {TIMEOUT: "300s"}, {TIMEOUT: "5s"}
LOCAL = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def eventually(look):
    deadline = time.monotonic() + 500
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def __enter__(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        self.address = json.loads(eventually(lambda: file.exists() and file.read_text()))["address"]
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        # A worker's own default model must not be used.
        environment = os.environ | PATIENT | {"FSENT_MODEL": "the-workers-own.fsent"}
        with (self.folder / "log").open("ab") as log:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOCAL]
            self.processes.append(subprocess.Popen(command, stderr=log, cwd=self.folder, env=environment))
        return self.processes[-1]

    def add_worker(self):
        return self._start(
            "worker", self.address, "--no-nanny", "--nthreads", 1, "--local-directory", self.folder
        )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        running.add_worker()
        yield running


@pytest.fixture
def score(fsent, cluster, tmp_path, monkeypatch):
    """Runs in tmp_path, with `out` as the folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, output="out"):
        done = fsent(
            "predict", "--cluster", cluster.address, "-o", output, *arguments, status=status, env=PATIENT
        )
        done.statuses = {record["input"]: record["status"] for record in done.records}
        return done

    return run


def write(path, rows):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(as_bytes(rows)) if path.suffix == ".gz" else as_bytes(rows))
    return path


def visible(folder):
    files = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return sorted(str(path) for path in files if path.parts[0] != ".fsent")


def start(cluster, *arguments, env=PATIENT):
    command = [*COMMAND, "predict", "--cluster", cluster.address, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ | env
    )


def scoring(worker):
    """The worker's fsent process, if it is in the middle of writing."""
    with suppress(psutil.Error, OSError):
        process = psutil.Process(worker.pid)
        if any(
            file.path.endswith(".part") and Path(file.path).stat().st_size for file in process.open_files()
        ):
            return process.children()
    return None


def test_a_worker_killed_midway_changes_nothing(fsent, cluster, tmp_path):
    words = ["not too bad", "so good 😍", "really awful", "on the table", "wasn't great"]
    inputs = [
        write(tmp_path / f"day{day}/posts.jsonl.gz", [f"{words[n % 5]} {day} {n}" for n in range(20_000)])
        for day in range(4)
    ]
    out = tmp_path / "out"
    doomed = cluster.add_worker()
    eventually(lambda: (cluster.folder / "log").read_text().count("Registered to") == 2)
    for process in cluster.processes:
        sockets = psutil.Process(process.pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}

    with start(cluster, *inputs, "-o", out) as client:
        eventually(lambda: scoring(doomed) or client.poll() is not None)
        doomed.kill()
        assert client.poll() is None
        _, messages = client.communicate(timeout=600)
    assert (client.returncode, messages) == (0, "fsent: 4 scored, 0 already finished, 0 failed\n")
    assert visible(out) == [f"day{day}/posts.jsonl" for day in range(4)]
    assert b"".join((out / name).read_bytes() for name in visible(out)) == fsent("predict", *inputs).stdout
    assert [path.name for path in (out / ".fsent").iterdir()] == ["receipts.sqlite"]


def test_a_rerun_skips_only_the_same_model_options_and_input(fsent, score):
    a, b = write("in/a.jsonl", ["so good"]), write("in/b.jsonl", ["so good"])
    model, renamed = shutil.copy(BUNDLED, "mine.fsent"), shutil.copy(BUNDLED, "renamed.fsent")
    assert set(score(a, b, "-m", model).statuses.values()) == {"scored"}

    before = b.stat()
    os.utime(write(b, ["so poor"]), ns=(before.st_atime_ns, before.st_mtime_ns))
    a.touch()
    Path("out/a.jsonl").touch()
    assert score(a, b, "-m", renamed).statuses == {str(a): "skipped", str(b): "scored"}
    assert Path("out/b.jsonl").read_bytes() == fsent("predict", b).stdout

    Path("out/a.jsonl").unlink()
    assert score(a, b, "-m", model, "--jobs", 2).statuses == {str(a): "scored", str(b): "skipped"}

    # The same name, and the same id inside, but other bytes.
    with Path(model).open("ab") as file:
        file.write(b"\0")
    assert score(a, "-m", model).statuses == {str(a): "scored"}
    assert score(a, "-m", model, "--classes", 3).statuses == {str(a): "scored"}
    assert Path("out/a.jsonl").read_bytes() == fsent("predict", a, "--classes", 3).stdout


def test_options_and_private_files_reach_the_workers(fsent, score):
    table = write("export.csv", "id,words\n1,acme is so zorpy\n2,-not good\n")
    lexicon = write("mine.tsv", "zorpy\t0.9\n")
    options = [table, "--text-field", "words", "--format", "tsv", "--explain", "--drop", "acme", "--drop=-x"]
    options += ["-m", "rule", "--lexicon", lexicon, "--into", "mood"]
    for _ in range(2):
        assert score(*options).records == [
            {"input": "export.csv", "output": "out/export.tsv", "status": "scored"}
        ]
        assert Path("out/export.tsv").read_bytes() == fsent("predict", *options).stdout
        write(lexicon, "zorpy\t-0.9\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_model_that_only_the_client_can_see(fsent, score):
    shutil.copy(BUNDLED, "mine.fsent")
    score(write("a.jsonl", ["so good"]), "-m", "/proc/self/cwd/mine.fsent")
    assert Path("out/a.jsonl").read_bytes() == fsent("predict", "a.jsonl").stdout


def test_bad_files_and_foreign_outputs_are_a_line_each(score):
    good = write("good.jsonl", [{"text": "fine"}, {"id": 2}])
    write("broken.jsonl", '{"text": "fine"}\n{"text": oops\n')
    Path("folder").mkdir()
    theirs = write("out/theirs.jsonl", "my notes")
    run = score(good, "broken.jsonl", "gone.jsonl", "folder", write("theirs.txt", "hi"), status=1)
    assert [name for name, status in run.statuses.items() if status != "failed"] == ["good.jsonl"]
    lines = sorted(run.stderr.splitlines())
    starts = [
        "1 scored, 0 already finished, 4 failed",
        "broken.jsonl:2: not valid JSON",
        "folder: not a plain",
    ]
    starts += [
        "gone.jsonl: ",
        "good.jsonl: 1 of 2 records had no text",
        "theirs.txt: its output out/theirs.jsonl",
    ]
    assert all(line.startswith(f"fsent: {start}") for line, start in zip(lines, starts, strict=True)), lines
    assert visible("out") == ["good.jsonl", "theirs.jsonl"]
    assert theirs.read_text() == "my notes"

    edited = write("out/good.jsonl", "my corrections")
    assert "has changed since fsent wrote it" in score(good, status=1).stderr
    assert edited.read_text() == "my corrections"
    assert "is an input" in score(edited, theirs, status=1, output="out/../out").stderr
    assert theirs.read_text() == "my notes"


def test_no_workers_a_rival_run_a_stop_and_a_lost_scheduler(fsent, tmp_path):
    posts, out = write(tmp_path / "a.jsonl", ["fine"]), tmp_path / "out"
    with Cluster(tmp_path) as idle:
        arguments = ["predict", "--cluster", idle.address, posts, "-o", out]
        assert "no worker came" in fsent(*arguments, status=1, env=IMPATIENT).stderr

        with start(idle, posts, "-o", out) as client:
            assert "has no workers; waiting" in client.stderr.readline()
            assert "another run is writing" in fsent(*arguments, status=1, env=PATIENT).stderr
            client.terminate()
            assert client.communicate(timeout=600) == ("", "")
        assert client.returncode == -signal.SIGTERM
        assert not [*out.glob(".fsent/run-*")]

        with start(idle, posts, "-o", out, env=IMPATIENT) as client:
            client.stderr.readline()
            idle.scheduler.kill()
            (line,) = client.communicate(timeout=600)[1].splitlines()
        assert client.returncode == 1
        assert "lost the scheduler" in line
    assert visible(out) == []


def test_an_unreachable_scheduler_is_one_line(fsent, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        run = fsent(
            "predict", "--cluster", address, "a", "-o", tmp_path / "out", status=1, env={TIMEOUT: "1s"}
        )
    (line,) = run.stderr.splitlines()
    assert f"cannot reach a Dask scheduler at {address}" in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["a", "-o", "out"], "needs --cluster"),
        (["a", "--cluster", "127.0.0.1:0"], "with -o"),
        (["-", "--cluster", "127.0.0.1:0", "-o", "out"], "name the files"),
        (["a", "--cluster", "127.0.0.1:0", "-o", "out", "--rejects", "r"], "--on-error skip"),
    ],
)
def test_usage_errors(fsent, tmp_path, arguments, remedy):
    assert remedy in fsent("predict", *arguments, status=2, cwd=tmp_path).stderr


def test_names_never_collide_and_stay_put():
    inputs = [Path("/d", name) for name in ("a.csv", "a.jsonl.gz", "A.txt", "x/a.csv", "RC_1.01.zst", ".gz")]
    names = output_names(inputs, ".jsonl", {})
    assert len({str(name).lower() for name in names.values()}) == len(inputs)
    assert [str(names[input]) for input in inputs[3:]] == ["x/a.jsonl", "RC_1.01.jsonl", ".gz.jsonl"]

    owners = {name: input for input, name in names.items()}
    assert output_names(inputs[3:4], ".jsonl", owners) == {inputs[3]: names[inputs[3]]}
    assert owners.keys().isdisjoint(output_names([Path("/e/a.csv")], ".jsonl", owners).values())
