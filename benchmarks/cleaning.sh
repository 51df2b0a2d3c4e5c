#!/usr/bin/env bash
# Dev scores of one small network under each change to the default cleaning.
# Usage: benchmarks/cleaning.sh DATA_FOLDER
set -euo pipefail
data=${1:?usage: $0 DATA_FOLDER}/en
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
# The airline tweets have the links and emoji that TweetEval's lack. These networks are thrown away.
gzip -dc "$data/airline/dev.jsonl.gz" "$data/tweeteval/dev.jsonl.gz" > "$scratch/dev.jsonl"

for change in "" --without={hashtags,emoji,emoticons,stretch,slang,mentions,links} --with={spelling,lowercase} --preset=paper; do
    printf '%s\t' "${change:-default}"
    fsent clean $change "$data/airline/train.jsonl.gz" "$data/tweeteval/train.jsonl.gz" |
        fsent train --recipe default --vectors subwords:FacebookAI/roberta-base --set epochs=1 --set batch_size=128 \
            --set quantize=false --dev "$scratch/dev.jsonl" -o "$scratch/m.fsent" --force 2> /dev/null |
        python -c 'import json, sys; print("{macro_recall}\t{loss}".format(**json.load(sys.stdin)["epochs"][0]))'
done
