"""Write man/ and completions/ from the typer app.

Usage: generate_manuals.py [FOLDER]
"""

import sys
from pathlib import Path

from manuals import completions, pages
from manuals.commands import read_app


def main(root: Path) -> None:
    fsent, commands = read_app()
    for name, module in ("man", pages), ("completions", completions):
        files = module.files(fsent, commands)
        (root / name).mkdir(parents=True, exist_ok=True)
        for old in (root / name).glob("*fsent*"):
            old.unlink()
        for file, text in files.items():
            (root / name / file).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) > 2 or sys.argv[-1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent)
