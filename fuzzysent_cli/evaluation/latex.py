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
_LONG_TEXT = 40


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


def _cell(cell: Cell, side: str) -> str:
    is_number = side == "r" and not any(character.isalpha() for character in cell.text)
    text = _figure(cell.text) if is_number else escaped(cell.text)
    if cell.best:
        text = rf"\textbf{{{text}}}"
    if cell.deviation:
        text += rf" $\pm$ {cell.deviation}"
    if cell.significant:
        text += r"$^{\dagger}$"
    if cell.interval:
        below = rf"{{\scriptsize {_figure(cell.interval)}}}"
        text = rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\{below}\end{{tabular}}"
    return text


def _table(table: Table, notes: list[str]) -> list[str]:
    long = [any(len(row[at].text) > _LONG_TEXT for row in table.rows) for at in range(len(table.align))]
    wrapped = rf"p{{{0.4 / max(1, sum(long)):.2f}\linewidth}}"
    columns = "".join(wrapped if is_long else side for side, is_long in zip(table.align, long, strict=True))
    lines = [r"\begin{table}[htbp]", r"\centering\small"]
    lines += [rf"\caption{{{escaped(' '.join([table.title + '.', *notes]))}}}"]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    lines += [" & ".join(map(escaped, table.header)) + r" \\", r"\midrule"]
    for number, row in enumerate(table.rows):
        lines += [r"\midrule"] * (number in table.breaks)
        cells = " & ".join(map(_cell, row, table.align))
        # \midrule would take a bracket that opens the next row for its own trim option.
        lines.append(("{}" if cells.startswith("(") else "") + cells + r" \\")
    return [*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}"]


def latex_page(page: Page) -> str:
    """The first table's caption carries the notes; signatures are comments."""
    lines = [r"% Needs \usepackage{booktabs}", *(f"% {ascii(one_line(s))[1:-1]}" for s in page.signatures)]
    for number, table in enumerate(page.tables):
        lines += _table(table, page.notes if number == 0 else [])
    return "\n".join(lines) + "\n"
