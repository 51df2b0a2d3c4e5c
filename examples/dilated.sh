#!/usr/bin/env bash
# The tables of Abid et al. (2021): the joined word tables against each alone, the dilation rates, and the
# training settings, each changed by itself. See docs/dilated.md.
set -euo pipefail

groups=(
    "Word tables: word2vec-alone fasttext-alone glove-alone"
    "Dilation: series equal-rates no-dilation"
    "Activation: tanh rrelu"
    "Optimiser: sgd rmsprop"
    "Batch size: batch-128 batch-256"
    "Hidden units: hidden-150 hidden-400"
    "Epochs with no early stop: epochs-10 epochs-50 epochs-100"
    "Four equal subsets: quarter-1 quarter-2 quarter-3 quarter-4"
    "The paper's cleaning and best settings: paper"
)

if (($# != 4)); then
    cat >&2 <<USAGE
usage: $0 DATA GLOVE WORD2VEC OUT > tables.md
  DATA holds train, dev and test files. GLOVE and WORD2VEC are as for --vectors. OUT keeps the runs.
  Variables, with their defaults:
    SEEDS="0 1 2 3 4"  SHARE=100 (percent of the training rows)  EPOCHS=10  FILTERS=100  FORMAT=markdown
    FASTTEXT=(vectors that fsent embed trains on the training text)
    SYSTEMS="$(echo ${groups[*]#*:})"
USAGE
    exit 2
fi
data=$1 glove=$2 word2vec=$3 out=$4

: "${EPOCHS:=10}" "${FILTERS:=100}" "${FASTTEXT:=}" "${SYSTEMS=${groups[*]#*:}}"
size="epochs=$EPOCHS filters=$FILTERS fasttext=$FASTTEXT"
source "$(dirname "$0")/runs.sh"

fasttext=${FASTTEXT:-$out/fasttext.bin}
[[ $FASTTEXT ]] || save "$out/fasttext.json" fsent embed --kind fasttext --epochs 20 -o "$fasttext" --force "$train"

dilated() {
    local system=$1 seed=$2 rows=$train recipe=dilated tables=("$word2vec" "$fasttext" "$glove") changes=()
    case $system in
    joined) ;;
    word2vec-alone) tables=("$word2vec") ;;
    fasttext-alone) tables=("$fasttext") ;;
    glove-alone) tables=("$glove") ;;
    series) changes=(arrangement=series) ;;
    equal-rates) changes=(dilations=2,2,2) ;;
    no-dilation) changes=(dilations=1,1,1) ;;
    tanh | rrelu) changes=("activation=$system") ;;
    sgd) changes=(optimizer=sgd learning_rate=0.01 word_learning_rate=0.01) ;;
    rmsprop) changes=(optimizer=rmsprop) ;;
    batch-*) changes=("batch_size=${system#*-}") ;;
    hidden-*) changes=("hidden=${system#*-}") ;;
    epochs-*) changes=("epochs=${system#*-}" patience=0) ;;
    quarter-*)
        save "$out/quarters.json" fsent split "$train" --folds 4 -o "$out/quarters" --force
        rows=$out/quarters/fold-${system#*-}/test.jsonl
        ;;
    paper) recipe=dilated-paper ;;
    *) echo "unknown system '$system'" >&2 && exit 2 ;;
    esac
    changes=("epochs=$EPOCHS" "filters=$FILTERS" ${changes[@]+"${changes[@]}"})
    run "$system" "$seed" "$rows" --recipe "$recipe" "${tables[@]/#/--vectors=}" "${changes[@]/#/--set=}"
}

for seed in $SEEDS; do
    for system in joined $SYSTEMS; do
        dilated "$system" "$seed"
    done
done

for group in "${groups[@]}"; do
    files=()
    for system in joined ${group#*:}; do
        [[ " joined $SYSTEMS " == *" $system "* ]] || continue
        for seed in $SEEDS; do
            files+=("$out/$system-seed$seed.jsonl")
        done
    done
    if [[ ${files[${#files[@]} - 1]} != "$out/joined-seed"* ]]; then
        table "${group%:*}" --baseline "${files[0]}" "${files[@]}"
    fi
done
