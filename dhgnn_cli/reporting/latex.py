"""A report as a LaTeX document that a minimal pdfLaTeX compiles."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from dhgnn_cli.reporting.table import Cell, ReportTable

PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{amssymb,booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\tabcolsep}{4pt}
\begin{document}
\footnotesize"""

STYLES = {
    None: "%s",
    "best": r"\textbf{%s}",
    "second": r"\underline{%s}",
    "published": r"\emph{%s}",
}
SYMBOLS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    # After the \\ that ends a row, these would be read as its options.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "→": r"$\rightarrow$",
    "←": r"$\leftarrow$",
    "²": r"$^2$",
    "†": r"$^\dagger$",
    "✓": r"$\checkmark$",
    "–": "--",
}
# All but what the default font encoding sets as it is typed.
SPECIAL = re.compile(r"[^ -\"'-)+-;=?-Z`-zÀ-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]")


def document(tables: Sequence[ReportTable], figures: Mapping[str, str]) -> str:
    """`figures` maps a path without its suffix to a caption."""
    lines = [PREAMBLE]
    for table in tables:
        lines.append("")
        for index, block in enumerate(table.blocks()):
            lines += _grid(block, table.title + (", continued" if index else ""))
        lines += [rf"{_escape(note)}\par" for note in table.all_notes()]
    for stem, caption in figures.items():
        lines += [
            "",
            r"\begin{center}",
            rf"\includegraphics[width=0.8\linewidth,height=0.8\textheight,keepaspectratio]"
            rf"{{{stem}.pdf}}\\*",
            _escape(caption),
            r"\end{center}",
        ]
    return "\n".join([*lines, "", r"\end{document}", ""])


def _grid(table: ReportTable, caption: str) -> Iterator[str]:
    lead = table.text_columns
    yield rf"\begin{{longtable}}{{{'l' * lead}{'r' * (len(table.header) - lead)}}}"
    yield rf"\caption*{{{_escape(caption)}}} \\"
    yield r"\toprule"
    yield _row(map(_escape, table.header))
    yield r"\midrule\endhead"
    yield from (_row(map(_cell, row)) for row in table.rows)
    yield r"\bottomrule"
    yield r"\end{longtable}"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    return STYLES[cell.style] % _escape(cell.shown)


def _escape(text: str) -> str:
    """A character that pdfLaTeX would stop at is written as its code point."""
    return SPECIAL.sub(lambda found: SYMBOLS.get(found[0], f"(U+{ord(found[0]):04X})"), text)
