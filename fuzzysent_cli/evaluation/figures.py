"""What the plots share: the checks made before any work, the style, and saving."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzysent_cli.errors import UsageError, require_extra
from fuzzysent_cli.evaluation.formats import one_line
from fuzzysent_cli.records.notes import note
from fuzzysent_cli.records.writing import atomic_output, check_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_KINDS = (".png", ".pdf", ".svg")
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a user's text is a dollar
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
}


def check_plot(path: str, *, force: bool, inputs: Iterable[str]) -> None:
    if Path(path).suffix.lower() not in _KINDS:
        raise UsageError(f"--plot {path}: the name must end in {', '.join(_KINDS)}")
    require_extra("plot", "--plot")
    check_output(path, force=force, inputs=inputs)


def caption(text: str, most: int = 28) -> str:
    from emoji import demojize

    text = demojize(one_line(text))  # the default font has few emoji
    return text if len(text) <= most else text[: most - 1] + "…"


@contextmanager
def figure_file(path: str, size: tuple[float, float], *, force: bool) -> Iterator[Figure]:
    """A figure of this size in inches, saved when the block ends."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        figure = Figure(size, layout="constrained")
        yield figure
        with atomic_output(path, force=force) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=160)
    if any("missing from font" in str(warning.message) for warning in caught):
        note(f"{path}: the font lacks some characters, which show as boxes; matplotlibrc can name another")
