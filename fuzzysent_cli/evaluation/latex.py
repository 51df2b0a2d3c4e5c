"""Tables in booktabs that compile under pdfLaTeX, whatever their cells hold."""

import unicodedata

from emoji import demojize

from fuzzysent_cli.evaluation.formats import one_line
from fuzzysent_cli.evaluation.tables import Cell, Page, Table

_COMMANDS = {
    **{special: "\\" + special for special in "&%$#_{}"},
    # Braces keep these from being read as an argument of the \\ that ends the row before.
    **{opener: f"{{{opener}}}" for opener in "[]*"},
    **dict.fromkeys("’‘", "'"),
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "“": r"\textquotedblleft{}",
    "”": r"\textquotedblright{}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "…": r"\ldots{}",
    "±": r"$\pm$",
    "†": r"$\dagger$",
    "Δ": r"$\Delta$",
    "\ufe0f": "",
    **{letter: letter for letter in "ßæÆøØœŒłŁ¡¿£€°"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True)
)
_ACCENTS |= {"\u0323": "d", "\u0327": "c"}
# In characters: text that wraps in a box, and a line of the article class.
_LONG_TEXT, _PAGE = 30, 75
_BOX_WIDTH = 0.36


def _character(character: str) -> str:
    if character in _COMMANDS or character.isascii():
        return _COMMANDS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and all(mark in _ACCENTS for mark in marks):
        for mark in reversed(marks):
            letter = f"\\{_ACCENTS[mark]}{{{letter}}}"
        return letter
    # pdfLaTeX stops at any other character, so it goes by its number.
    return f"{{[}}U+{ord(character):04X}{{]}}"


def escaped(text: str) -> str:
    written = "".join(map(_character, unicodedata.normalize("NFC", demojize(one_line(text)))))
    return written.replace("--", "-{}-").replace("--", "-{}-")


def _figure(text: str) -> str:
    return escaped(text).replace("-", "$-$") if text != "-" else "--"


def _stacked(lines: list[str], flush: str, anchor: str) -> str:
    joined = r"\\".join(lines)
    return (
        rf"\begin{{tabular}}[{anchor}]{{@{{}}{flush}@{{}}}}{joined}\end{{tabular}}" if lines[1:] else joined
    )


def _cell(cell: Cell, side: str, flush: str, box_width: float) -> str:
    text = _figure(cell.text) if side == "r" else escaped(cell.text)
    if box_width:
        return rf"\parbox[t]{{{box_width:.2f}\linewidth}}{{\raggedright {text}\strut}}"
    if cell.best:
        text = rf"\textbf{{{text}}}"
    if cell.deviation:
        text += rf" $\pm$ {cell.deviation}"
    if cell.significant:
        text += r"$^{\dagger}$"
    return (
        _stacked([text, rf"{{\scriptsize {_figure(cell.interval)}}}"], flush, "t") if cell.interval else text
    )


def _header(table: Table, widths: list[int]) -> list[str]:
    """Headings take a line a word where the table would otherwise be wider than the page."""
    is_wide = sum(max(len(name), width) + 3 for name, width in zip(table.header, widths, strict=True)) > _PAGE
    return [
        _stacked(list(map(escaped, name.split() if is_wide else [name])), flush, "b")
        for name, flush in zip(table.header, table.flush, strict=True)
    ]


def _table(table: Table, notes: list[str]) -> list[str]:
    widths = [max((len(cell.text) for cell in column), default=0) for column in table.columns]
    boxes = [_BOX_WIDTH * (width > _LONG_TEXT) for width in widths]
    flush = table.flush
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\belowcaptionskip}{4pt}\setlength{\tabcolsep}{4pt}",
    ]
    lines += [rf"\caption{{{escaped(' '.join([table.title + '.', *notes]))}}}"]
    lines += [rf"\begin{{tabular}}{{{flush}}}", r"\toprule"]
    lines += [" & ".join(_header(table, widths)) + r" \\", r"\midrule"]
    for number, row in enumerate(table.rows):
        lines += [r"\midrule"] * (number in table.breaks)
        lines.append(" & ".join(map(_cell, row, table.align, flush, boxes, strict=True)) + r" \\")
    return [*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}"]


def latex_page(page: Page) -> str:
    """The first table's caption carries the notes; signatures are comments."""
    lines = [r"% Needs \usepackage{booktabs}", *(f"% {ascii(one_line(s))[1:-1]}" for s in page.signatures)]
    for number, table in enumerate(page.tables):
        lines += _table(table, page.notes if number == 0 else [])
    return "\n".join(lines) + "\n"
