"""The formats and plots of `evaluate` and `summarize`. Users' text stays text in all of them."""

import csv
import html
import io
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt
from predictions import HOSTILE, made_up, saved

from fuzzysent_cli.records.labels import THREE


@pytest.fixture(scope="module", params=["evaluate", "summarize"])
def report(request, fsent):
    rows = made_up(70, classes=THREE, model="[b]=$x\x1b")
    rows = [row | dict.fromkeys(("text", "topic"), HOSTILE[row["id"] % len(HOSTILE)]) for row in rows]
    options = ["--by", "topic", *(["--errors", "70"] if request.param == "evaluate" else [])]
    return lambda *more, **keywords: fsent(request.param, *options, *more, input=rows, **keywords)


@pytest.mark.parametrize("output_format", ["table", "markdown", "latex", "csv", "json"])
def test_no_format_lets_a_terminal_escape_through(report, output_format):
    run = report("--format", output_format)
    assert run.text
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", run.text + run.stderr)


def test_rich_markup_is_shown_as_written(report):
    assert HOSTILE[0] in report(env={"COLUMNS": "300", "FORCE_COLOR": "1"}).text


def test_markdown_renders_each_value_as_its_own_text(report):
    page = MarkdownIt("commonmark").enable("table").render(report("--format", "markdown").text)
    cells = {html.unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", page)}
    assert {" ".join(value.split()) for value in HOSTILE if "\x1b" not in value} <= cells


def test_csv_holds_no_formula(report):
    rows = list(csv.reader(io.StringIO(report("--format", "csv").text)))
    cells = {cell for row in rows for cell in row}
    assert len(set(map(len, rows))) == 1
    assert "'=SUM(A1)" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_latex_escapes_its_special_characters(report):
    latex = report("--format", "latex").text
    assert r"R\&D 100\% \$5 \$x\textasciicircum{}\_\{ \#1 \textasciitilde{} \textbackslash{}input" in latex
    assert latex.isascii()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(report, tmp_path):
    body = report("--format", "latex").text
    source = tmp_path / "paper.tex"
    source.write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n" + body + "\\end{document}"
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", source], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]


def test_plots_keep_text_as_text_and_replace_nothing(report, tmp_path):
    pytest.importorskip("matplotlib")
    plot = tmp_path / "plot.svg"
    report("--plot", plot)
    drawn = plot.read_text()
    assert "<svg" in drawn
    assert "\x1b" not in drawn
    assert "--force" in report("--plot", plot, status=1).stderr
    assert plot.read_text() == drawn
    assert ".png" in report("--plot", tmp_path / "plot.doc", status=2).stderr


def test_the_best_figure_is_marked_whichever_way_its_metric_runs(fsent, tmp_path):
    files = [
        saved(tmp_path / f"{name}.jsonl", made_up(skill=skill, model=name))
        for name, skill in (("poor", 0.3), ("good", 2))
    ]
    for output_format, mark in (("latex", r"\textbf{"), ("markdown", "| **")):
        lines = fsent("evaluate", *files, "--format", output_format).text.splitlines()
        marks = {line.strip("| ")[:4]: line.count(mark) for line in lines}
        assert (marks["poor"], marks["good"]) == (0, 4)


def test_csv_has_a_row_a_system_and_slice(fsent, tmp_path):
    rows = [row | {"half": row["id"] % 2} for row in made_up(40)]
    sheet = fsent("evaluate", saved(tmp_path / "a.jsonl", rows), "--by", "half", "--format", "csv").text
    table = list(csv.DictReader(io.StringIO(sheet)))
    assert [(row["system"], row["slice"], row["n"]) for row in table] == [
        ("a", "", "40"),
        ("a", "0", "20"),
        ("a", "1", "20"),
    ]
    assert all(
        float(row["accuracy_low"]) < float(row["accuracy"]) < float(row["accuracy_high"]) for row in table
    )
