"""Text as LaTeX, booktabs tables, and the frame that lets either compile alone or be \\input."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

import pandas as pd

from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.figures.drawing.style import Width, inches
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
MOST_ROWS = 200  # a table is one box, and TeX has no box taller than 5.7 m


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
    return len(table) <= MOST_ROWS and not table.columns.empty


def booktabs(table: pd.DataFrame, about: Provenance, width: Width = "two") -> str:
    """Columns named by pairs, such as ("Recall", "true"), are grouped under the first name."""
    if not fits(table):
        raise LatentGraphError(
            f"A LaTeX table takes some columns and at most {MOST_ROWS} rows, and this one has "
            f"{len(table):,} rows. Narrow it, or export it as CSV."
        )
    columns = [[tables.cell(value) for value in column] for _, column in table.items()]
    numeric = [pd.api.types.is_any_real_numeric_dtype(kind) for kind in table.dtypes]
    kinds = [
        "r" if number else "X" if max(map(len, cells), default=0) > LONGEST_UNWRAPPED else "l"
        for cells, number in zip(columns, numeric, strict=True)
    ]
    body = [row(map(escape, cells)) for cells in zip(*columns, strict=True)]
    return tabular("".join(kinds), _head(table.columns), body, about, width)


def tabular(
    kinds: str, head: Sequence[str], body: Sequence[str], about: Provenance, width: Width
) -> str:
    """Columns of kind X wrap, and share what the others leave of the width."""
    name, size = ("tabularx", f"{{{inches(width)}in}}") if "X" in kinds else ("tabular", "")
    columns = kinds.replace("X", r">{\raggedright\arraybackslash}X")
    lines = [
        r"\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{3.5pt}%",
        rf"\begin{{{name}}}{size}{{@{{}}{columns}@{{}}}}",
        *(r"\toprule", *head, r"\midrule", *body, r"\bottomrule"),
        rf"\end{{{name}}}",
    ]
    return document("\n".join(lines), "booktabs,tabularx,xcolor", about)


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
