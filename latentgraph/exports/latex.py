"""Text as LaTeX, booktabs tables, and the frame that lets either compile alone or be \\input."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.figures.drawing.style import Width, inches
from latentgraph.figures.filters import filters_text
from latentgraph.figures.provenance import Provenance, as_text

FRAME = Path(__file__).with_name("frame.tex")
SPELT = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*"},  # or a line break before them would take them
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "¬": r"\ensuremath{\lnot}",
    "∧": r"\ensuremath{\land}",
    "∨": r"\ensuremath{\lor}",
    "→": r"\ensuremath{\to}",
    "±": r"\ensuremath{\pm}",
}
PLAIN = re.compile(r"[ -~À-ÖØ-öø-ÿ‘’“”–—…]")
LIGATURE = re.compile(r"([-,'])(?=\1)")
LONGEST_UNWRAPPED = 24  # characters in a cell
NARROWEST_WRAPPED, COLUMN_GAP = 90, 7  # points
MOST_ROWS, MOST_CELLS = 200, 4000  # a table is one box, and TeX has no box taller than 5.7 m


def escape(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return LIGATURE.sub(r"\1\\kern0pt{}", "".join(map(_character, text)))


def _character(character: str) -> str:
    if character in SPELT or PLAIN.match(character):
        return SPELT.get(character, character)
    code = f"{{{ord(character):04X}}}"
    return rf"\lgChar{{{character}}}{code}" if character.isprintable() else rf"\lgCode{code}"


def document(body: str, packages: str, about: Provenance) -> str:
    before, after = FRAME.read_text(encoding="utf-8").split("<body>")
    return f"% {as_text(about)}\n{before.replace('<packages>', packages)}{body}{after}"


def fits(table: pd.DataFrame) -> bool:
    return len(table) <= MOST_ROWS and table.size <= MOST_CELLS and not table.columns.empty


def booktabs(table: pd.DataFrame, about: Provenance, width: Width = "two") -> str:
    """Columns named by pairs, such as ("Recall", "true"), are grouped under the first name.

    A table that is too wide is set in parts, one below the other, each with its first column.
    """
    if not fits(table):
        raise LatentGraphError(
            f"A LaTeX table takes some columns and at most {MOST_ROWS} rows and {MOST_CELLS:,} "
            f"cells, and this one has {len(table):,} rows. Narrow it, or export it as CSV."
        )
    columns = [_column(name, values) for name, values in table.items()]
    parts = []
    for numbers in _parts([column.points for column in columns], inches(width) * 72):
        kinds = "".join(columns[number].kind for number in numbers)
        cells = zip(*(columns[number].cells for number in numbers), strict=True)
        body = [row(map(escape, line)) for line in cells]
        parts.append(_tabular(kinds, _head(table.columns[numbers]), body, width))
    return _stacked(parts, about, width)


def tabular(
    kinds: str, head: Sequence[str], body: Sequence[str], about: Provenance, width: Width
) -> str:
    """Columns of kind X wrap, and share what the others leave of the width."""
    return _stacked([_tabular(kinds, head, body, width)], about, width)


class _Column(NamedTuple):
    cells: list[str]
    kind: str
    points: float  # the least width that it needs


def _column(name: Any, values: pd.Series) -> _Column:
    cells = [tables.cell(value) for value in values]
    numeric = pd.api.types.is_any_real_numeric_dtype(values.dtype)
    if not numeric and max(map(len, cells), default=0) > LONGEST_UNWRAPPED:
        return _Column(cells, "X", NARROWEST_WRAPPED)
    head = name[-1] if isinstance(name, tuple) else name
    widest = max(_points(text) for text in [str(head), *cells])
    return _Column(cells, "r" if numeric else "l", widest + COLUMN_GAP)


def _points(text: str) -> float:
    """About the width of the text in 8-point Latin Modern, which is wider than Times."""
    return sum(
        2.9 if sign in " .,:;'!()ijlrtf-" else 7 if sign.isupper() or sign in "mw%_" else 4.5
        for sign in text
    )


def _parts(widths: list[float], room: float) -> list[list[int]]:
    """The numbers of each part's columns."""
    parts = [[0]]
    for number in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[n] for n in [*parts[-1], number]) > room + COLUMN_GAP:
            parts.append([0])
        parts[-1].append(number)
    return parts


def _tabular(kinds: str, head: Sequence[str], body: Sequence[str], width: Width) -> str:
    name, size = ("tabularx", f"{{{inches(width)}in}}") if "X" in kinds else ("tabular", "")
    columns = kinds.replace("X", r">{\raggedright\arraybackslash}X")
    lines = [
        rf"\begin{{{name}}}{size}{{@{{}}{columns}@{{}}}}",
        *(r"\toprule", *head, r"\midrule", *body, r"\bottomrule"),
        rf"\end{{{name}}}",
    ]
    return "\n".join(lines)


def _stacked(parts: list[str], about: Provenance, width: Width) -> str:
    """With the filters below. Outside a float, a page may end between two parts."""
    if filters := filters_text(about):
        parts = [
            *parts,
            rf"\parbox{{{inches(width)}in}}{{\raggedright\itshape {escape(filters)}.}}",
        ]
    body = parts[0]
    if len(parts) > 1:
        boxes = "\\smallskip\n".join(rf"\hbox{{{part}}}" for part in parts)
        body = "\\ifinner\\leavevmode\\vbox\\else\\par\\fi{%\n" + boxes + "}"
    size = "\\fontsize{8}{9.5}\\selectfont\\setlength{\\tabcolsep}{3.5pt}%\n"
    return document(size + body, "booktabs,tabularx,xcolor", about)


def row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _head(columns: pd.Index) -> list[str]:
    if columns.nlevels == 1:
        return [row(escape(str(name)) for name in columns)]
    groups, rules, first = [], [], 1
    for name, members in groupby(columns, key=lambda pair: pair[0]):
        pairs = list(members)
        groups.append(rf"\multicolumn{{{len(pairs)}}}{{c}}{{{escape(str(name))}}}")
        if name and any(below for _, below in pairs):
            rules.append(rf"\cmidrule(lr){{{first}-{first + len(pairs) - 1}}}")
        first += len(pairs)
    return [row(groups), "".join(rules), row(escape(str(below)) for _, below in columns)]
