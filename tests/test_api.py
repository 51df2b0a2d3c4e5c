import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest
from samples import jumble, predictions

import fuzzysent_cli

TEXTS = jumble(300)


@pytest.fixture(scope="module")
def model():
    return fuzzysent_cli.load()


def test_the_api_gives_what_the_command_gives(fsent, model):
    flags = {"unreadable": False, "truncated": False}
    expected = [
        flags | prediction for prediction in predictions(fsent("predict", "--classes", 3, input=TEXTS))
    ]
    assert list(map(asdict, model.predict(iter(TEXTS), classes=3))) == expected


def test_a_column_with_gaps(model):
    results = model.predict(np.array(["lovely", None, float("nan"), "half \ud83c"], object))
    assert [result is None for result in results] == [False, True, True, False]
    assert results[0].score > 0


@pytest.mark.parametrize("wrong", ["one text", [7]])
def test_what_is_no_list_of_texts_is_refused(model, wrong):
    with pytest.raises(TypeError):
        model.predict(wrong)


def test_threads_and_processes_agree(model):
    parts = [TEXTS[start::6] for start in range(6)]
    with ThreadPoolExecutor(6) as threads:
        by_threads = list(threads.map(fuzzysent_cli.load().predict, parts))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert list(processes.map(model.predict, parts[:2])) == by_threads[:2]
    assert by_threads == list(map(model.predict, parts))
