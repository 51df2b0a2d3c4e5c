"""The readers behind --vectors, against gensim. They are called directly, since a `train` takes seconds."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import random
import zipfile
from collections import Counter
from pathlib import Path
from urllib.error import URLError

import numpy as np
import pytest
from gensim import downloader
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import ft_ngram_hashes, save_facebook_model

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.fasttext import FastTextVectors, Hashing
from fuzzysent_cli.training import fasttext_files
from fuzzysent_cli.training.vector_files import read_vector_file
from fuzzysent_cli.training.vectors import TrainingText, load_vectors

WORDS = ["the", "good", "2010", "tốt", "😀", "delayed", "flight", "terrible", "a", "awful"]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)
ROWS = [" ".join([word, *map(str, row)]).encode() for word, row in zip(WORDS, VECTORS, strict=True)]
GLOVE = b"\n".join(ROWS) + b"\n"
HEADER = b"%d %d\n" % VECTORS.shape
BINARY_ROWS = [word.encode() + b" " + row.tobytes() for word, row in zip(WORDS, VECTORS, strict=True)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="vectors", wanted=(), keep=1000):
        (tmp_path / name).write_bytes(content)
        return read_vector_file(tmp_path / name, wanted, keep)

    return read


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def fasttext_model(**settings):
    model = FastText([WORDS] * 20, vector_size=8, min_count=1, workers=1, **{"bucket": 500} | settings)
    save_facebook_model(model, buffer := io.BytesIO())
    return model.wv, buffer.getvalue()


LAYOUTS = {
    "glove": GLOVE,
    "header": HEADER + GLOVE,
    "trailing-spaces": HEADER + GLOVE.replace(b"\n", b" \n"),
    "windows": b"\xef\xbb\xbf" + (HEADER + GLOVE).replace(b"\n", b"\r\n"),
    "tabs": GLOVE.replace(b" ", b"\t"),
    "blank-lines": b"\n" + GLOVE.replace(b"\n", b"\n\n").rstrip(),
    "binary-of-gensim": HEADER + b"".join(BINARY_ROWS),
    "binary-of-the-c-tool": HEADER + b"\n".join(BINARY_ROWS) + b"\n",
    "gzip": gzip.compress(HEADER + b"".join(BINARY_ROWS)),
    "bzip2": bz2.compress(GLOVE),
    "xz": lzma.compress(GLOVE),
    "one.zip": zipped(glove=GLOVE),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_vectors(read, capsys, name):
    table = read(LAYOUTS[name], name)
    assert table.names == WORDS
    np.testing.assert_array_equal(table.vectors(WORDS), VECTORS)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("binary", [False, True])
def test_a_file_of_many_blocks_matches_gensim(tmp_path, binary):
    oracle = KeyedVectors(100)
    oracle.add_vectors([f"w{n}" for n in range(3000)], np.random.default_rng(1).normal(size=(3000, 100)))
    oracle.save_word2vec_format(str(tmp_path / "v"), binary=binary)
    table = read_vector_file(tmp_path / "v", (), 3000)
    np.testing.assert_array_equal(table.vectors(oracle.index_to_key), oracle.vectors)


@pytest.mark.parametrize("place", [0, 4, len(ROWS)])
def test_good_rows_load_and_the_rest_are_counted(read, capsys, place):
    odd = [b". . . 1 2 3 4 5", b"the end 9 9 9 9 9", "\xa0 1 2 3 4 5".encode(), "a\x85b 1 2 3 4 5".encode()]
    odd += [b"caf\xe9 1 2 3 4 5", b"short 1 2", b"x 1 2 nan 4 5", b"y 1 2 oops 4 5", b"z 1 2 1e99 4 5"]
    table = read(b"\n".join(ROWS[:place] + odd + ROWS[place:]))
    assert table.names == WORDS
    np.testing.assert_array_equal(table.vectors(WORDS), VECTORS)
    said = capsys.readouterr().err
    assert said.count("\n") == 1
    for part in (
        "9 rows of 19",
        "4 with whitespace",
        "3 with bad numbers",
        "1 with broken",
        "1 with another",
    ):
        assert part in said


def test_the_top_rows_and_the_training_words_are_kept(read):
    assert read(GLOVE, wanted={"flight", "absent"}, keep=2).names == ["the", "good", "flight"]
    assert read(GLOVE, keep=0).table.shape == (1, 5)


def test_a_lower_case_key_wins_and_otherwise_the_first(read):
    table = read(b"Good 1 1\nOBAMA 2 2\nObama 3 3\nbad 4 4\nbad 5 5\nBad 6 6\ngood 7 7\n", keep=6)
    assert table.vectors(["good", "obama", "BAD"])[:, 0].tolist() == [7, 2, 4]


def test_missing_rows_are_pointed_out(read, capsys):
    assert read(HEADER + b"\n".join(ROWS[:4])).names == WORDS[:4]
    assert "promises 10 rows, and there are 4" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty", b"", "not a vector file"),
        ("prose", b"just some words\nand a number 7\nand more words\n", "not a vector file"),
        ("records", b'{"text": "hi"}\n', "not a vector file"),
        ("pickle", b"\x80\x04\x95" + bytes(range(256)), "not a vector file"),
        ("wrong-width", b"10 7\n" + GLOVE, "not a vector file"),
        ("cut-binary", LAYOUTS["binary-of-gensim"][:-3], "cut short"),
        ("cut-gzip", gzip.compress(GLOVE)[:-20], "cut short"),
        ("cut.zip", zipped(glove=GLOVE)[:-30], "cannot unpack"),
        ("two.zip", zipped(narrow=GLOVE, wide=GLOVE), r"holds 2 files \(narrow, wide\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(FsentError, match=f"{name}.*{cause}"):
        read(content, name)


def test_damage_never_ends_in_another_kind_of_error(read):
    generator, outcomes = random.Random(0), Counter()
    for content in (GLOVE, LAYOUTS["binary-of-gensim"], fasttext_model(bucket=20)[1]):
        for _ in range(150):
            damaged = bytearray(content[: generator.choice([len(content), generator.randrange(1, 200)])])
            damaged[generator.randrange(min(len(damaged), 300))] = generator.randrange(256)
            try:
                outcomes[np.isfinite(read(bytes(damaged)).vectors(["good", "unseen"])).all()] += 1
            except FsentError:
                outcomes["refused"] += 1
    assert set(outcomes) == {True, "refused"}


@pytest.mark.parametrize(("shortest", "longest"), [(3, 6), (5, 5), (1, 2)])
def test_ngram_buckets_match_gensim(shortest, longest):
    generator = random.Random(0)
    words = ["".join(generator.choices("ab<é字😀ố", k=generator.randint(1, 12))) for _ in range(300)]
    buckets, counts = Hashing(shortest, longest, 2_000_000).ngrams(words)
    for word, own in zip(words, np.split(buckets, counts.cumsum()), strict=False):
        assert sorted(own) == sorted(ft_ngram_hashes(word, shortest, longest, 2_000_000))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_fasttext_binary_matches_gensim_on_unseen_words_too(read, pack):
    oracle, content = fasttext_model()
    words = [*WORDS, "terribel", "tôt", "x"]
    table = read(pack(content))
    np.testing.assert_allclose(table.vectors(words), oracle[words], atol=1e-6)
    saved = FastTextVectors.from_state(table.state())
    np.testing.assert_allclose(saved.vectors(words), oracle[words], atol=1e-3)
    alone = np.concatenate([saved.vectors([word]) for word in words])
    np.testing.assert_array_equal(alone, saved.vectors(words))


def test_a_large_fasttext_table_keeps_its_most_used_buckets(read, monkeypatch):
    monkeypatch.setattr(fasttext_files, "_WHOLE_TABLE", 0)
    monkeypatch.setattr(fasttext_files, "_MOST_KEPT", 8 * 40)
    oracle, content = fasttext_model(bucket=50_000)
    table = read(content, wanted={"delay", "delays"})
    assert len(table.names) == len(WORDS) + 40
    np.testing.assert_allclose(table.vectors(WORDS), oracle[WORDS], atol=1e-6)
    assert f" {ft_ngram_hashes('delay', 3, 3, 50_000)[0]}" in table.rows


def test_fasttext_without_ngrams_gives_whole_words(read):
    oracle, content = fasttext_model(max_n=0)
    table = read(content)
    assert table.kind == "words"
    np.testing.assert_allclose(table.vectors(WORDS), oracle[WORDS])


class TestDownloads:
    """gensim's two ways to the network are replaced, so nothing leaves the process."""

    NAME = "glove-twitter-25"

    @pytest.fixture
    def host(self, tmp_path, monkeypatch):
        packed = gzip.compress(HEADER + GLOVE)
        entry = {"file_name": f"{self.NAME}.gz", "checksum": hashlib.md5(packed).hexdigest(), "parts": 1}
        listing = json.dumps({"corpora": {}, "models": {self.NAME: entry}}).encode()
        files = {"list.json": listing, "__init__.py": b"raise SystemExit", entry["file_name"]: packed}

        def fetch(url):
            if (name := url.rpartition("/")[2]) not in files:
                raise URLError("refused")
            return io.BytesIO(files[name])

        monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path / "cache"))
        monkeypatch.setattr(downloader, "urlopen", fetch)
        monkeypatch.setattr(
            downloader.urllib, "urlretrieve", lambda url, path, **_: Path(path).write_bytes(fetch(url).read())
        )
        return files

    def load(self, *names):
        return load_vectors(list(names), TrainingText(["good"], Counter(good=1), 0), {"keep": 100})

    def test_a_name_is_fetched_once(self, host, capsys):
        assert self.load(self.NAME)[0].names == WORDS
        host.clear()
        assert self.load(self.NAME)[0].names == WORDS
        assert capsys.readouterr() == ("", "")

    @pytest.mark.parametrize(("lost", "cause"), [("list.json", "no connection"), (f"{NAME}.gz", "refused")])
    def test_a_failure_is_one_line(self, host, capsys, caplog, lost, cause):
        del host[lost]
        with pytest.raises(FsentError, match=f"^cannot download the vectors '{self.NAME}': .*{cause}.*$"):
            self.load(self.NAME)
        assert capsys.readouterr() == ("", "")
        assert not caplog.records

    def test_a_mistyped_file_fetches_nothing(self, host, tmp_path):
        with pytest.raises(FsentError, match=r"glove-twitter-25\.txt: no such vector file"):
            self.load(self.NAME, "glove-twitter-25.txt")
        assert not (tmp_path / "cache").exists()
