"""A view as tables: its facts, and its readings layer by layer (the paper's Table 2)."""

from typing import Any

import pandas as pd

from latentgraph.core.errors import LatentGraphError
from latentgraph.exports import latex
from latentgraph.figures.drawing.lettering import shown
from latentgraph.figures.drawing.marks import pieces
from latentgraph.figures.drawing.style import Width
from latentgraph.figures.view import Edge, Frame, View, verdict_word

FACT_COLUMNS = (
    *("claim", "claim_id", "layer", "kind", "subject", "relation", "object", "negated"),
    *("unary", "prior", "literal", "extra"),
)
PRINTED_COLUMNS = ("layer", "subject", "relation", "object", "negated", "extra")
PROSE_SHOWN, LITERAL_SHOWN = 200, 300  # characters


def facts_table(view: View) -> pd.DataFrame:
    def row(frame: Frame, edge: Edge) -> dict[str, Any]:
        return vars(edge) | {
            "claim": edge.source.claim_text,
            "claim_id": edge.source.claim,
            "layer": frame.layer,
            "kind": frame.kind,
            "subject": edge.source.name,
            "object": edge.target.name,
        }

    rows = [row(frame, edge) for frame in view.frames for edge in frame.edges]
    return pd.DataFrame(rows, columns=FACT_COLUMNS, dtype=object)


def readings_table(view: View) -> pd.DataFrame:
    _need_claim(view)
    columns = ["layer", "kind", "status", "label", "p_true", "probe_p_true", "focus", "text"]
    rows = [vars(frame) | {"facts": _literals(frame)} for frame in view.frames]
    return pd.DataFrame(rows, columns=[*columns, "facts"])


def readings_latex(view: View, width: Width) -> str:
    """Unstructured text is in italics, and the weighted tokens are underlined and coloured."""
    _need_claim(view)
    mark = r"\textcolor[HTML]{D55E00}{\underline{\smash{%s}}}"
    title = "".join(mark % _spaced(text) if on else _spaced(text) for text, on in pieces(view))
    labelled = any(frame.label is not None for frame in view.frames)

    def row(layer: str, label: str, text: str) -> str:
        return latex.row([layer, label, text] if labelled else [layer, text])

    def rows(frames: list[Frame], name: str = "") -> list[str]:
        return [row(name or str(f.layer), verdict_word(f.label), _says(f)) for f in frames]

    answer = rows(view.answers, "Answer")
    body = rows(view.readings) + [r"\midrule"] * bool(answer and view.readings) + answer
    head = row("Layer", "Label", rf"\textbf{{{title}}}")
    return latex.tabular("rlX" if labelled else "rX", [head], body, view.about, width)


def _need_claim(view: View) -> None:
    if view.claim is None:
        raise LatentGraphError("This table shows one claim. Name it with --claim.")


def _literals(frame: Frame) -> list[str]:
    return [edge.literal or "" for edge in frame.edges]


def _spaced(text: str) -> str:
    """Escaping drops the spaces at either end."""
    return " " * text[:1].isspace() + latex.escape(text) + " " * text[-1:].isspace()


def _says(frame: Frame) -> str:
    if not frame.readable:
        return rf"\textit{{“{latex.escape(shown(frame.text, PROSE_SHOWN))}”}}"
    literals = " ∧ ".join(shown(literal, LITERAL_SHOWN) for literal in _literals(frame))
    return latex.escape(literals + " …" * (frame.status == "truncated"))
