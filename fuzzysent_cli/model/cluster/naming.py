"""Each input's output: the same name on every run, and never another input's."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

_EXTENSIONS = re.compile(r"(?<=.)(\.(jsonl?|ndjson|js|[ct]sv|tab|txt|xls[xm]))?(\.(gz|bz2|xz|zstd?))?$", re.I)


def output_names(inputs: Sequence[Path], suffix: str, owners: Mapping[Path, Path]) -> dict[Path, Path]:
    """Each input's path below the folder that all share. `owners` gives the input of each earlier output."""
    names = {input: name for name, input in owners.items() if name.suffix == suffix}
    # Some file systems ignore letter case.
    taken = {str(name).casefold() for name in owners}
    shared = os.path.commonpath([input.parent for input in inputs])
    for input in sorted(set(inputs) - names.keys()):
        folder, stem = input.parent.relative_to(shared), _EXTENSIONS.sub("", input.name)
        name = folder / f"{stem}{suffix}"
        while str(name).casefold() in taken:
            stem += f"-{hashlib.sha256(bytes(input)).hexdigest()[:8]}"
            name = folder / f"{stem}{suffix}"
        taken.add(str(name).casefold())
        names[input] = name
    return {input: names[input] for input in inputs}
