#!/usr/bin/env bash
# Rebuild the teacher and the bundled model. Run it again after a stop, and it carries on.
# Usage: scripts/build_model.sh DATA_FOLDER WORK_FOLDER [teacher]
set -euo pipefail
data=${1:?usage: $0 DATA_FOLDER WORK_FOLDER [teacher]}
work=${2:?usage: $0 DATA_FOLDER WORK_FOLDER [teacher]}
scripts=$(cd "$(dirname "$0")" && pwd)
# glibc would otherwise hand every large tensor back to the system, and fault it in again.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=$((8 << 30))

[ -e "$work/dev-rated.jsonl" ] || python "$scripts/prepare_data.py" "$data" "$work"
cd "$work"

if [ ! -e teacher.fsent ]; then
    python "$scripts/compose" --rows 3000 > composed-few.jsonl
    fsent train --soft --recipe transformer --set encoder=FacebookAI/roberta-base --set epochs=1 \
        --set learning_rate=0.00006 --dev dev-calibration.jsonl -o teacher.fsent \
        tweets-3.jsonl tweets-5.jsonl rated-tweets-5.jsonl <(head -n 7000 extraction-3.jsonl) \
        <(head -n 5000 phrases-5.jsonl) <(head -n 1500 rated-prose-5.jsonl) composed-few.jsonl > teacher.json
fi

if [ ! -e varied.jsonl ]; then
    cat raw/[0-9]* | python "$scripts/vary.py" FacebookAI/roberta-base 900000 > varied.partial
    head -n 600000 varied.partial | split -l 10000 -d - raw/varied-
    mv varied.partial varied.jsonl
fi

# The teacher labels every text, a part for each core at a time. Its labels are model-labelled.
mkdir -p taught
ls raw | xargs -P "$(nproc)" -I PART sh -c '[ -e taught/PART ] ||
    { fsent predict -m teacher.fsent --jobs 1 raw/PART > PART.partial && mv PART.partial taught/PART; }'
[ "${3:-}" != teacher ] || exit 0

python "$scripts/compose" --rows 300000 > composed.jsonl
cat taught/* composed.jsonl | python "$scripts/perturb.py" 0.15 > perturbed.jsonl

about="English posts. Human labels: SemEval 2013-17 task 4 as in TweetEval (CC BY 3.0), Tweet Sentiment Extraction \
(CC BY 4.0, unconfirmed), the rated texts of Hutto and Gilbert (MIT), the Stanford Sentiment Treebank (no terms \
stated). Model-labelled: public tweets and variations of them, labelled by a fine-tuned FacebookAI/roberta-base \
(MIT), whose subword vectors it starts from, and sentences composed from fsent's lexicons. It misses most sarcasm, and \
knows nothing of events after 2020."
# The bias was tuned on the dev sets of TweetEval, the airline tweets and the five-point task.
fsent train --soft --recipe default --vectors subwords:FacebookAI/roberta-base --set "about=$about" \
    --set "bias=[1.0, 0, 0, -0.2, 0.8]" --weight-field weight \
    --dev dev-calibration.jsonl -o default.fsent --force \
    tweets-3.jsonl tweets-5.jsonl rated-tweets-5.jsonl rated-prose-5.jsonl reviews-5.jsonl \
    <(head -n 80000 phrases-5.jsonl) <(head -n 14000 extraction-3.jsonl) \
    <(cat taught/*) perturbed.jsonl composed.jsonl > default.json
cp default.fsent "$scripts/../fuzzysent_cli/model/default.fsent"
