#!/usr/bin/env bash
# The tables of Phan et al. (2020): the five vectors against GloVe alone, Word2Vec alone and the rule,
# and each vector left out, on all tweets and on the fuzzy ones. See docs/ensemble.md.
set -euo pipefail

if (($# != 4)); then
    cat >&2 <<USAGE
usage: $0 DATA GLOVE WORD2VEC OUT > tables.md
  DATA holds train, dev and test files. GLOVE and WORD2VEC are as for --vectors. OUT keeps the runs.
  Variables, with their defaults:
    SEEDS="0 1 2 3 4"  SHARE=100 (percent of the training rows)  EPOCHS=15  FILTERS=100
    CLASSES="5 3" (give 3 for data with three labels)  SYSTEMS=(all of them)  FORMAT=markdown
USAGE
    exit 2
fi
data=$1 glove=$2 word2vec=$3 out=$4

five=(lexical word_type position polarity semantic)
: "${EPOCHS:=15}" "${FILTERS:=100}" "${CLASSES:=5 3}"
: "${SYSTEMS:=five-vectors glove-alone word2vec-alone ${five[*]/#/without-}}"
size="epochs=$EPOCHS filters=$FILTERS"
source "$(dirname "$0")/runs.sh"

ensemble() {
    local system=$1 seed=$2 vectors=$glove blocks
    case $system in
    five-vectors) blocks=${five[*]} ;;
    glove-alone) blocks=semantic ;;
    word2vec-alone) blocks=semantic vectors=$word2vec ;;
    without-*) blocks=${five[*]/${system#without-}/} ;;
    *) echo "unknown system '$system'" >&2 && exit 2 ;;
    esac
    run "$system" "$seed" "$train" --recipe ensemble --vectors "$vectors" \
        --set "vectors=${blocks// /,}" --set "epochs=$EPOCHS" --set "filters=$FILTERS"
}

names=()
for seed in $SEEDS; do
    for system in $SYSTEMS; do
        ensemble "$system" "$seed"
        names+=("$system-seed$seed.jsonl")
    done
done
save "$out/rule.jsonl" fsent predict -m rule "$test"
names+=(rule.jsonl)

mkdir -p "$out/fuzzy"
for name in "${names[@]}"; do
    save "$out/fuzzy/$name" fsent tag --only-fuzzy "$out/$name"
done

for classes in $CLASSES; do
    for slice in "All:$out" "Fuzzy:$out/fuzzy"; do
        files=("${names[@]/#/${slice#*:}/}")
        table "${slice%%:*} tweets, $classes classes" --classes "$classes" --baseline "${files[0]}" "${files[@]}"
    done
    table "${names[0]%.jsonl} by class, $classes classes" --classes "$classes" --details "$out/${names[0]}"
done
