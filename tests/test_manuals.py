"""The manual pages and completions, in the programs that read them."""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fuzzysent_cli.cli.app import COMMANDS, build_app

ROOT = Path(__file__).parent.parent
PAGES = {"fsent": [], **{f"fsent-{name}": [name] for name in COMMANDS}}
# What is typed before a Tab, and the word that it must become.
COMPLETED = {
    "fsent pred": "predict",
    "fsent --vers": "--version",
    "fsent predict --expl": "--explain",
    "fsent evaluate --no-det": "--no-details",
    "fsent predict --format ts": "tsv",
    "fsent predict --format=ts": "--format=tsv",
    "fsent evaluate --format la": "latex",
    "fsent summarize --lang v": "vi",
    "fsent clean --with drop-sto": "drop-stopwords",
    "fsent train --recipe ens": "ensemble",
    "fsent train --recipe own": "own recipe.toml",
    "fsent predict -m ru": "rule",
    "fsent predict -m mine": "mine.fsent",
    "fsent info mine": "mine.fsent",
    "fsent predict --explain twe": "tweets of may.jsonl",
    "fsent tag mine.fsent --lexicon twe": "tweets of may.jsonl",
    "fsent split -o fol": "folder",
    "fsent predict --into twe": "twe",
    "fsent clean --expl": "--expl",
}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def help_of(*command):
    return CliRunner().invoke(build_app(), [*command, "--help"]).output


def generated(root):
    return {
        path.name: path.read_bytes() for name in ("man", "completions") for path in (root / name).iterdir()
    }


def test_the_generated_files_are_fresh(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/generate_manuals.py", tmp_path], check=True)
    fresh, kept = generated(tmp_path), generated(ROOT)
    stale = [name for name in fresh.keys() | kept.keys() if fresh.get(name) != kept.get(name)]
    assert not stale, "run `make manuals`"


@pytest.mark.parametrize("page", PAGES)
def test_help_ends_with_an_example(page):
    title, *examples = help_of(*PAGES[page]).strip().split("\n\n")[-1].splitlines()
    assert title.strip() in ("Example:", "Examples:")
    assert examples
    assert all(" ".join(["fsent", *PAGES[page]]) in line for line in examples)


@needs("mandoc")
def test_pages_are_clean():
    pages = sorted((ROOT / "man").iterdir())
    assert {path.name for path in pages} == {*(f"{page}.1" for page in PAGES), "fsent-records.5"}
    lint = subprocess.run(["mandoc", "-T", "lint", *pages], capture_output=True, text=True)
    assert (lint.returncode, lint.stdout, lint.stderr) == (0, "", "")


@needs("mandoc")
@pytest.mark.parametrize("page", PAGES)
def test_a_page_has_every_option_and_example_of_its_help(page):
    printed = subprocess.check_output(["mandoc", "-T", "ascii", ROOT / f"man/{page}.1"], text=True)
    printed, help = re.sub(".\b", "", printed), help_of(*PAGES[page])
    flags = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", help, re.M))
    assert "--help" in flags
    assert flags <= set(re.findall(r"--[\w-]+", printed.partition("EXIT STATUS")[0]))
    assert help.strip().splitlines()[-1].strip() in printed.partition("EXIT STATUS")[2]


@pytest.fixture
def home(tmp_path):
    for name in ("tweets of may.jsonl", "mine.fsent", "own recipe.toml"):
        (tmp_path / name).touch()
    (tmp_path / "folder").mkdir()
    return tmp_path


def shell_options(home):
    return {
        "cwd": home,
        "env": {"HOME": str(home), "PATH": os.environ["PATH"], "TERM": "xterm"},
        "timeout": 300,
    }


def typed(shell, setup, home):
    """Type each line and a Tab at a terminal. Returns the last word of each, as fsent got it."""
    stand_in = 'fsent() { for last; do :; done; echo "${last%/}" >> .words; }'
    keys = "".join([f"{stand_in}\n{setup}\n", *(f"{line}\t\n" for line in COMPLETED), "exit\n"])
    keyboard, terminal = os.openpty()

    def use_terminal():
        with suppress(OSError):
            os.write(keyboard, keys.encode())
            while os.read(keyboard, 4096):
                pass

    user = threading.Thread(target=use_terminal, daemon=True)
    user.start()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    subprocess.run(shell, **streams, start_new_session=True, **shell_options(home))
    os.close(terminal)
    user.join()
    os.close(keyboard)
    return dict(zip(COMPLETED, (home / ".words").read_text().splitlines(), strict=True))


@needs("bash")
def test_bash(home):
    assert typed(["bash", "--norc", "-i"], f"source '{ROOT}/completions/fsent.bash'", home) == COMPLETED


@needs("zsh")
@pytest.mark.parametrize(
    "setup",
    [
        "fpath=('{}' $fpath); autoload -U compinit; compinit -u -D",
        "autoload -U compinit; compinit -u -D; source '{}/_fsent'",
    ],
)
def test_zsh(home, setup):
    assert typed(["zsh", "-f", "-i"], setup.format(ROOT / "completions"), home) == COMPLETED


@needs("fish")
def test_fish(home):
    script = "function fsent; end; source $argv[1]; for line in $argv[2..]; complete -C $line; echo ===; end"
    command = ["fish", "--no-config", "-c", script, ROOT / "completions/fsent.fish", *COMPLETED]
    offers = subprocess.check_output(command, text=True, **shell_options(home)).split("===\n")
    for (line, word), offered in zip(COMPLETED.items(), offers, strict=False):
        words = [offer.split("\t")[0].rstrip("/") for offer in offered.splitlines()]
        assert (words or line.split()[-1:])[0] == word, (line, words)
    assert len(offers) == len(COMPLETED) + 1
