"""Formats, files as people save them, faults and limits."""

import bz2
import gzip
import io
import json
import lzma
from compression import zstd
from datetime import datetime

import openpyxl
import pytest

from fuzzysent_cli.records.limits import MAX_LINE_BYTES, MAX_NESTING, MAX_TEXT_CHARACTERS

ROWS = [
    {"id": "007", "text": 'nice view, "awful"\nfood', "label": "negative"},
    {"id": "1500000000000000001", "text": "café; très bon 😀", "label": "positive"},
]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
BODY = '007,"nice view, ""awful""\nfood",negative\n1500000000000000001,café; très bon 😀,positive\n'
CSV = "id,text,label\n" + BODY
SEMICOLONS = 'id;text;label\n007;"nice view, ""awful""\nfood";negative\n;;\n'
SEMICOLONS += '1500000000000000001;"café; très bon 😀";positive\n'
TSV = 'id\ttext\tlabel\n007\t"nice view, ""awful""\nfood"\tnegative\n'
TSV += "1500000000000000001\tcafé; très bon 😀\tpositive\n"


def own(run):
    return [{key: value for key, value in record.items() if key != "fsent"} for record in run.records]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def wide_window_zstd(data):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(data) + packer.flush()


def save(folder, files):
    for name, data in files.items():
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return [folder / name for name in files]


def test_every_way_of_saving_gives_the_same_records(fsent, tmp_path):
    cells = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
    files = {
        "plain.jsonl": JSONL,
        "lines.json": JSONL,
        "dump.txt": JSONL,
        "marked.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n\ufeff"),
        "cr.jsonl": JSONL.replace("\n", "\r"),
        "powershell.jsonl": JSONL.encode("utf-16"),
        "array.json": json.dumps(ROWS),
        "indented.json": json.dumps(ROWS, indent=2).encode("utf-16"),
        "jq.out": "\n".join(json.dumps(row, indent=2) for row in ROWS),
        "plain.csv": CSV,
        "UPPER.CSV": "\ufeff" + CSV,
        "semicolons.csv": SEMICOLONS,
        "declared.csv": "sep=;\n" + SEMICOLONS,
        "titled.csv": "Tweets\n\n" + CSV,
        "report.csv": "Survey, spring;;\nExported;2024-03-01;\n;;\n" + SEMICOLONS,
        "padded.csv": " id , text,label ,,\n" + BODY.replace("ive\n", "ive,,\n"),
        "joined.csv": CSV.replace("negative\n", "negative\nid,text,label\n"),
        "plain.tsv": TSV,
        "excel.csv": TSV.encode("utf-16"),
        "book.xlsx": workbook([["Read me first"]], [["Survey"], [], *cells]),
        "a.jsonl.gz": gzip.compress(JSONL[:9].encode()) + gzip.compress(JSONL[9:].encode()),
        "a.csv.bz2": bz2.compress(CSV.encode()),
        "a.tsv.xz": lzma.compress(TSV.encode()),
        "RC_2024-01.zst": wide_window_zstd(JSONL.encode()),
    }
    assert own(fsent("clean", *save(tmp_path, files))) == ROWS * len(files)


def test_stdin_takes_compressed_data_and_any_format(fsent):
    assert own(fsent("clean", input=gzip.compress(JSONL.encode()))) == ROWS
    assert own(fsent("clean", "--from", "csv", input=CSV)) == ROWS


def test_empty_input_gives_no_output(fsent, tmp_path):
    files = {"a.jsonl": "", "a.csv": "id,text\n", "a.json": "[]", "a.txt": "\n", "a.xlsx": "", "a.tsv": ""}
    run = fsent("clean", *save(tmp_path, files), "-")
    assert (run.stdout, run.stderr) == (b"", "")


def test_plain_lines_and_unquoted_tsv_keep_their_quotes(fsent, tmp_path):
    texts = ['"so" they say', '"never closed', 'ends in one"', "a\u2028b"]
    files = {
        "a.txt": "\r\n".join([*texts, "", " "]),
        "a.tsv": "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts)),
        "a.json": json.dumps(texts),
    }
    assert [record["text"] for record in fsent("clean", *save(tmp_path, files)).records] == texts * 3


def test_sheet_cells_read_as_they_were_typed(fsent, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "text", "day", "seen", "likes"])
    book.active.append([7, "=1+1 is not funny", datetime(2024, 3, 1), True, 12.0])
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    expected = {"id": "007", "text": "=1+1 is not funny", "day": "2024-03-01", "seen": "TRUE", "likes": "12"}
    assert own(fsent("clean", tmp_path / "a.xlsx")) == [expected]


def test_tables_with_no_header(fsent):
    assert own(fsent("clean", "--columns", "id,text,label", input=BODY)) == ROWS
    assert "--columns" in fsent("clean", "--from", "csv", input=BODY, status=1).stderr
    sentiment140 = '"4","12","Mon Apr 06 22:19:45 PDT 2009","NO_QUERY","someone","caf\xe9 time"\n'
    run = fsent("clean", "--from", "csv", "--encoding", "latin-1", input=sentiment140.encode("latin-1"))
    assert [(record["label"], record["text"]) for record in run.records] == [("4", "café time")]


def test_a_cell_that_looks_like_a_column_name_is_not_the_header(fsent):
    run = fsent("clean", "--from", "csv", input="kind,words\nlink,hello\ncomment,bye\n", status=1)
    assert "'kind', 'words'" in run.stderr


def test_odd_json_comes_back_exact_and_valid(fsent):
    numbers = [
        "123456789012345678901234567890",
        "-9223372036854775809",
        "0.12345678901234567890123",
        "1E+400",
    ]
    lines = [f'{{"text":"x","n":{number}}}' for number in numbers]
    lines += [r'{"text":"win \ud83c \\ud83c \ud83d\ude00","n":NaN}', '{"text":null,"n":18446744073709551615}']
    run = fsent("clean", input="\n".join(lines))
    assert all(f'"n":{number},' in run.text for number in numbers)
    assert own(run)[-2:] == [{"text": "win \ufffd \\ud83c 😀", "n": None}, {"text": None, "n": 2**64 - 1}]
    assert "1 of 6 records had no text" in run.stderr


def test_fields_named_once_travel_down_the_pipe(fsent):
    records = [{"text": "unused", "doc": {"says": ["really lovely"]}, "Stars": "positive"}]
    first = fsent("clean", "--text-field", "doc.says.0", "--label-field", "stars", input=records)
    assert fsent("clean", input=first.stdout).records[0]["fsent"]["clean"] == "really lovely"
    scored = fsent("predict", "-m", "rule", "--classes", "3", "--format", "csv", input=first.stdout)
    report = fsent("evaluate", "--from", "csv", "--format", "json", input=scored.stdout)
    assert json.loads(report.text)["accuracy"] == 1


def nested(levels):
    return '{"text":"x","a":' + "[" * (levels - 1) + "]" * (levels - 1) + "}"


GOOD = '{"text":"fine"}\n'
FAULTS = {
    "syntax.jsonl": (GOOD + '{"text":\n' + GOOD, ":2: not valid JSON"),
    "ambiguous.jsonl": (GOOD + '{"Tweet":"a","body":"b"}\n', ":2: 'Tweet' and 'body' could each be the text"),
    "latin.csv": ('text\n"fine"\ncafé\n'.encode("cp1252"), ":3: has bytes that cannot be decoded"),
    "utf16.txt": ("fine\nx".encode("utf-16") + b"\x00\xd8\n\x00", ":2: has bytes that cannot be decoded"),
    "ragged.csv": ("id,text\r1,fine\r2,one, two\r", ":3: 3 cells for 2 columns"),
    "unclosed.csv": ('id,text\n1,fine\n2,"never\n3,closed\n', ":3: a quote is not closed"),
    "cut.json": ('[\n{"text":"fine"},\n', ":3: the JSON array is cut short"),
    "cut.gz": (gzip.compress(GOOD.encode())[:-4], ": the compressed data is cut short"),
    "cut.zst": (zstd.compress(GOOD.encode()) + zstd.compress(GOOD.encode())[:9], "is cut short"),
    "damaged.gz": (gzip.compress(GOOD.encode())[:-8] + bytes(8), ": the compressed data is damaged"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_one_line_after_the_records_before_it(fsent, tmp_path, name):
    data, message = FAULTS[name]
    run = fsent("clean", *save(tmp_path, {name: data}), status=1)
    assert [record["text"] for record in run.records] == ["fine"]
    assert run.stderr.count("\n") == 1
    assert name in run.stderr
    assert message in run.stderr


def test_skipped_lines_are_counted_and_kept_whole(fsent, tmp_path):
    bad = [
        "[1]",
        '{"text":7}',
        '{"text":"x","fsent":"mine"}',
        nested(MAX_NESTING + 1),
        nested(100_000),
        json.dumps({"text": "a" * (MAX_TEXT_CHARACTERS + 1)}),
        json.dumps({"text": "x", "pad": "a" * (MAX_LINE_BYTES + (3 << 20))}),
    ]
    at_the_limits = [nested(MAX_NESTING), json.dumps({"text": "a" * MAX_TEXT_CHARACTERS})]
    at_the_limits.append('{"text":"x"' + " " * (MAX_LINE_BYTES - 12) + "}")
    data = "".join(f"{GOOD}{line}\n" for line in bad) + "\n".join(at_the_limits)
    run = fsent("clean", "--rejects", tmp_path / "bad", input=data)
    assert len(run.records) == len(bad) + len(at_the_limits)
    assert f"skipped {len(bad)} malformed lines" in run.stderr
    assert (tmp_path / "bad").read_text().splitlines() == bad


def test_skipping_goes_on_after_a_bad_row_of_a_table(fsent, tmp_path):
    data = 'id,text\n1,"never closed\n2,fine\n3,"two\nlines"\n4,too,many\n5,fine\n'
    run = fsent("clean", "--from", "csv", "--rejects", tmp_path / "bad", input=data)
    assert [record["id"] for record in run.records] == ["2", "3", "5"]
    assert (tmp_path / "bad").read_text() == '1,"never closed\n4,too,many\n'


def test_input_with_nothing_usable_is_an_error(fsent, tmp_path):
    message = fsent("clean", input=[{"words": "hi", "\x1b[2J": 1}], status=1).stderr
    assert "'words'" in message
    assert "--text-field" in message
    assert "\x1b" not in message
    assert "--from csv" in fsent("clean", "--on-error", "skip", input=CSV, status=1).stderr
    assert "xlsx" in fsent("clean", *save(tmp_path, {"a.xlsx": CSV}), status=1).stderr
    assert "missing" in fsent("clean", tmp_path / "missing", status=1).stderr
    assert "--encoding" in fsent("clean", "--encoding", "rot13", status=2).stderr
