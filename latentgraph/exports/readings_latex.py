"""A claim's readings as a LaTeX table: the paper's Table 2."""

from collections.abc import Iterable

from latentgraph.exports import latex
from latentgraph.figures.claim_tables import need_claim
from latentgraph.figures.drawing.lettering import shown
from latentgraph.figures.drawing.marks import pieces
from latentgraph.figures.drawing.style import Width
from latentgraph.figures.view import Edge, Frame, View, verdict_word

PROSE_SHOWN, LITERAL_SHOWN = 200, 300  # characters


def readings_latex(view: View, width: Width) -> str:
    """Unstructured text is in italics, and the weighted tokens are underlined and coloured."""
    need_claim(view)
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


def _spaced(text: str) -> str:
    """Escaping drops the spaces at either end."""
    return " " * text[:1].isspace() + latex.escape(text) + " " * text[-1:].isspace()


def _says(frame: Frame) -> str:
    if not (frame.readable or frame.text):
        return "–"
    if not frame.readable:
        return rf"\textit{{“{latex.escape(shown(frame.text, PROSE_SHOWN))}”}}"
    if not frame.edges:
        return r"\textit{none of the chosen facts}"
    said = _conjunction(edge for edge in frame.edges if not edge.prior)
    if prior := _conjunction(edge for edge in frame.edges if edge.prior):
        said += f" [prior: {prior}]"
    return latex.escape(said + " …" * (frame.status == "truncated"))


def _conjunction(edges: Iterable[Edge]) -> str:
    return " ∧ ".join(
        f"{shown(edge.literal or '', LITERAL_SHOWN)} {edge.confidence_text}".rstrip()
        for edge in edges
    )
