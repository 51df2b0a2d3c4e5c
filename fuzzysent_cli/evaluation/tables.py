"""One table, drawn for a terminal, Markdown or LaTeX. Whatever a cell holds stays text."""

import re
import shutil
import sys
from dataclasses import dataclass, field

from fuzzysent_cli.evaluation.formats import Format, one_line

LABEL_STYLES = {
    "strong_negative": "bold red",
    "negative": "red",
    "neutral": "",
    "positive": "green",
    "strong_positive": "bold green",
}
_LONGEST_UNBROKEN = 16
_MARKDOWN_SYNTAX = re.compile(r"[\\`*<>|~$&#]|\[(?=[\[^])|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    deviation: str = ""
    significant: bool = False
    interval: str = ""
    # Colours for a terminal: a style for each run of characters.
    spans: tuple[tuple[int, str], ...] = ()


@dataclass
class Table:
    """`align` has an l or r for each column. A rule comes before each row number in `breaks`."""

    title: str
    header: list[str]
    align: str
    rows: list[list[Cell]]
    breaks: set[int] = field(default_factory=set)

    @property
    def columns(self) -> list[list[Cell]]:
        return [[row[at] for row in self.rows] for at in range(len(self.header))]

    @property
    def flush(self) -> str:
        """As `align`, but figures that trail a deviation or a dagger line up only on the left."""
        trailing = (any(cell.deviation or cell.significant for cell in column) for column in self.columns)
        return "".join("l" if trails else side for side, trails in zip(self.align, trailing, strict=True))


@dataclass
class Page:
    tables: list[Table]
    notes: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)


def label_cell(label: str) -> Cell:
    return Cell(label, spans=((len(label), LABEL_STYLES.get(label, "")),))


def print_page(page: Page, output_format: Format) -> None:
    if output_format == Format.table:
        _print_terminal(page)
    elif output_format == Format.markdown:
        sys.stdout.buffer.write(_markdown(page).encode())
    else:
        from fuzzysent_cli.evaluation.latex import latex_page

        sys.stdout.buffer.write(latex_page(page).encode())


def _least_width(table: Table) -> int:
    """In less, figures would break across lines and be misread."""
    words = (
        [*name.split(), *(word for cell in column for word in f"{cell.text} {cell.interval}".split())]
        for name, column in zip(table.header, table.columns, strict=True)
    )
    return sum(2 + min(_LONGEST_UNBROKEN, max(map(len, column), default=0)) for column in words)


def _print_terminal(page: Page) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    def drawn(cell: Cell) -> Text:
        text, start = Text(one_line(cell.text), "bold" if cell.best else ""), 0
        for length, style in cell.spans:
            text.stylize(style, start, start := start + length)
        text.append(f" ± {cell.deviation}" * bool(cell.deviation) + "†" * cell.significant)
        return text.append(f"\n{cell.interval}", "not bold dim") if cell.interval else text

    # A file or pipe has no edge, but a long post should still wrap.
    console = Console(width=None if sys.stdout.isatty() else shutil.get_terminal_size((140, 0)).columns)
    width = console.width
    for table in page.tables:
        grid = RichTable(box=box.HORIZONTALS, show_edge=False, pad_edge=False, collapse_padding=True)
        for name, side in zip(table.header, table.flush, strict=True):
            grid.add_column(Text(one_line(name)), justify="left" if side == "l" else "right", overflow="fold")
        for number, row in enumerate(table.rows):
            grid.add_row(*map(drawn, row), end_section=number + 1 in table.breaks)
        console.width = max(width, _least_width(table))
        console.print(Text(one_line(table.title), "bold"), grid, "", sep="\n")
    for note in page.notes:
        console.print(Text(one_line(note)), soft_wrap=True)
    for signature in page.signatures:
        console.print(Text(one_line(signature), "dim"), soft_wrap=True)


def _markdown(page: Page) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))

    def written(cell: Cell) -> str:
        text = f"**{escaped(cell.text)}**" if cell.best else escaped(cell.text)
        text += f" ± {cell.deviation}" * bool(cell.deviation) + "†" * cell.significant
        return f"{text} {cell.interval}".rstrip()

    blocks = []
    for table in page.tables:
        rule = [":--" if side == "l" else "--:" for side in table.align]
        lines = [map(escaped, table.header), rule, *(map(written, row) for row in table.rows)]
        blocks += [f"**{escaped(table.title)}**", "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    blocks += [escaped(line) for line in page.notes]
    blocks += [f"`{one_line(line).replace('`', '')}`" for line in page.signatures]
    return "\n\n".join(blocks) + "\n"
