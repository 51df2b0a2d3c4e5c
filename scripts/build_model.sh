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
    fsent train --recipe transformer --set encoder=FacebookAI/roberta-base --set epochs=1 \
        --set learning_rate=0.00006 --set class_weighting=1 --dev dev-calibration.jsonl -o teacher.fsent \
        tweets-3.jsonl tweets-5.jsonl rated-tweets-5.jsonl <(head -n 7000 extraction-3.jsonl) \
        <(head -n 5000 phrases-5.jsonl) <(head -n 1500 rated-prose-5.jsonl) > teacher.json
fi

# The teacher labels every text, a part for each core at a time. Its labels are model-labelled.
mkdir -p taught
ls raw | xargs -P "$(nproc)" -I PART sh -c '[ -e taught/PART ] ||
    { fsent predict -m teacher.fsent --jobs 1 raw/PART > PART.partial && mv PART.partial taught/PART; }'
