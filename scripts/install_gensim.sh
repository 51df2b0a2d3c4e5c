#!/usr/bin/env bash
# Install gensim into the Python given, or python3. It needs C and C++ compilers.
# gensim has no wheel for Python 3.14, and the C files in its source release are too old to compile.
set -euo pipefail
python=${1:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m pip download --quiet --no-deps --no-binary gensim --dest "$work" gensim==4.4.0
mkdir "$work/source"
tar -xf "$work"/gensim-*.tar.gz -C "$work/source" --strip-components 1
# Without them, the build makes new ones with Cython.
find "$work/source/gensim" \( -name '*.c' -o -name '*.cpp' \) -delete
# The release lacks this one module's Cython source. It finds similar spellings, which fsent does not use.
sed -i.old '/gensim.similarities.fastss/d' "$work/source/setup.py"
sed -i.old '/levenshtein/d' "$work/source/gensim/similarities/__init__.py"
"$python" -m pip install --quiet "$work/source"
