#!/usr/bin/env bash
# The table of the Vietnamese hybrid paper: four classifiers by three representations, on positive and negative
# reviews, and then the default recipe beside the paper's best. See docs/hybrid.md.
set -euo pipefail

if (($# < 1 || $# > 2)); then
    cat >&2 <<USAGE
usage: $0 DATA [OUT] > tables.md
  DATA holds train, dev and test files; rows whose "label" is "neutral" are left out. OUT keeps the runs
  (default: hybrid-runs). Variables, with their defaults:
    SEEDS="0 1 2"  SHARE=100 (percent of the training rows)  TEXT_LANG=vi  FORMAT=markdown
    CLASSIFIERS="svm mlp adaboost logistic"  WORD2VEC=(as for --vectors; trained on the training text)
USAGE
    exit 2
fi
data=$1 out=${2:-hybrid-runs}

: "${SEEDS:=0 1 2}" "${TEXT_LANG:=vi}" "${CLASSIFIERS:=svm mlp adaboost logistic}"
glove= word2vec=${WORD2VEC:-train:word2vec} size="lang=$TEXT_LANG"
source "$(dirname "$0")/runs.sh"

# The language travels in the cleaned records.
polar() { fsent clean --lang "$TEXT_LANG" "$1" | grep -Ev '"label": ?"neutral"'; }
for name in train dev test; do
    save "$out/polar-$name.jsonl" polar "${!name}"
done
train=$out/polar-train.jsonl dev=$out/polar-dev.jsonl test=$out/polar-test.jsonl

files=() best=()
for classifier in $CLASSIFIERS; do
    for representation in bow word2vec all; do
        case $representation in
        bow) options=(--set blocks=bow) ;;
        word2vec) options=(--set blocks=word2vec --vectors "$word2vec") ;;
        all) options=(--vectors "$word2vec") ;;
        esac
        for seed in $SEEDS; do
            run "$classifier-$representation" "$seed" "$train" --recipe hybrid-paper \
                --set "classifier=$classifier" "${options[@]}"
            files+=("$out/$classifier-$representation-seed$seed.jsonl")
        done
    done
done
table "Classifiers by representation, at the paper's sizes" "${files[@]}"

# The paper's best system runs here too, unless the table above already holds it.
for seed in $SEEDS; do
    run logistic-all "$seed" "$train" --recipe hybrid-paper --vectors "$word2vec"
    run default "$seed" "$train" --recipe hybrid --vectors "$word2vec"
    run default-three-blocks "$seed" "$train" --recipe hybrid --vectors "$word2vec" \
        --set blocks=bow,bow-base,word2vec
    best+=("$out"/{logistic-all,default,default-three-blocks}-seed$seed.jsonl)
done
table "The default recipe" --baseline "${best[0]}" "${best[@]}"
