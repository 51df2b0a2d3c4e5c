"""An `ensemble` epoch, beside the same network in a plain PyTorch loop over dense, padded batches."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import torch
from measure import print_table
from torch import nn

EPOCHS = 3
VECTORS = ("lexical", "word_type", "position", "polarity", "semantic")


def plain_epochs(arrays, device):
    """The labels are random, which costs the same. The word vectors stay fixed, which costs less."""
    rows = torch.from_numpy(np.concatenate([arrays[name] for name in VECTORS], axis=1))
    dense = nn.utils.rnn.pad_sequence(rows.split(arrays["lengths"].tolist()), batch_first=True)
    dense = dense.transpose(1, 2).contiguous().to(device)
    labels = torch.randint(3, (len(dense),), device=device)
    convolutions = nn.ModuleList(
        nn.Conv1d(dense.shape[1], 100, width, padding=width // 2) for width in (3, 4, 5)
    )
    head = nn.Sequential(nn.Dropout(0.5), nn.Linear(300, 3))
    optimizer = torch.optim.Adam(nn.ModuleList([convolutions, head]).to(device).parameters())
    for _ in range(EPOCHS):
        started = time.perf_counter()
        for batch in torch.randperm(len(dense), device=device).split(64):
            inputs = dense[batch]
            pooled = torch.cat(
                [convolution(inputs).relu().amax(dim=2) for convolution in convolutions], dim=1
            )
            loss = nn.functional.cross_entropy(head(pooled), labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        loss.item()
        yield time.perf_counter() - started


def main(options, folder):
    rows, model = options.data / "en/airline/train.jsonl.gz", folder / "m.fsent"
    changes = [f"--set=epochs={EPOCHS}", "--set=dev_share=0", f"--device={options.device}"]
    train = ["fsent", "train", "--recipe=ensemble", *changes, "--force", "-o", model, rows]
    featurize = ["fsent", "featurize", "-m", model, "--force", "--npz", folder / "v.npz", rows]
    ours, plain = [], []
    # They take turns, so that a busy spell hurts them alike.
    for _ in range(options.rounds):
        ours += [epoch["seconds"] for epoch in json.loads(subprocess.check_output(train))["epochs"]]
        subprocess.run(featurize, stdout=subprocess.DEVNULL, check=True)
        plain += plain_epochs(np.load(folder / "v.npz"), options.device)
    ours, plain = median(ours), median(plain)
    print_table(
        ["Device", "fsent train", "Plain loop", "Ratio"],
        [[options.device, f"{ours:.2f} s", f"{plain:.2f} s", f"{ours / plain:.2f}"]],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--rounds", type=int, default=5)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
