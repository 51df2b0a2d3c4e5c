# What the papers' scripts share. They set data, glove, word2vec, out and size, then source this file.

: "${SEEDS:=0 1 2 3 4}" "${SHARE:=100}" "${FORMAT:=markdown}"

# The data folder's train, dev or test file, whatever its extension.
part() {
    local files=("$data/$1".*)
    [[ -f ${files[0]} ]] || { echo "$data has no $1 file, such as $1.jsonl" >&2; return 1; }
    echo "${files[0]}"
}
train=$(part train)
dev=$(part dev)
test=$(part test)

# Finished runs are skipped, so a folder must hold runs of one setup only.
mkdir -p "$out"
setup="$data $glove $word2vec share=$SHARE $size"
[[ -e $out/setup ]] || echo "$setup" >"$out/setup"
if [[ $(<"$out/setup") != "$setup" ]]; then
    echo "$out holds runs of another setup ($(<"$out/setup")); name another folder" >&2
    exit 1
fi

if ((SHARE < 100)); then
    [[ -e $out/share/train.jsonl ]] ||
        fsent split "$train" --ratios "$SHARE,$((100 - SHARE))" -o "$out/share" --force >/dev/null
    train=$out/share/train.jsonl
fi

# save FILE COMMAND...: the command's output, in a file that appears only when it is whole.
save() {
    local file=$1
    shift
    [[ -e $file ]] || { "$@" >"$file.part" && mv "$file.part" "$file"; }
}

# run NAME SEED ARGUMENT...: train, then predict the test file into $out/NAME-seedSEED.jsonl.
run() {
    local stem=$out/$1-seed$2 seed=$2
    shift 2
    [[ -e $stem.jsonl ]] || echo "${stem##*/}" >&2
    save "$stem.summary.json" fsent train --dev "$dev" --seed "$seed" -o "$stem.fsent" --force "$@"
    save "$stem.jsonl" fsent predict -m "$stem.fsent" "$test"
}

# table TITLE ARGUMENT...: one `fsent evaluate`, which folds a system's seeds into one row.
table() {
    printf '\n## %s\n\n' "$1"
    shift
    fsent evaluate --format "$FORMAT" "$@"
}
