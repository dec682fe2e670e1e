"""The claim with its weighted tokens marked: those whose states were patched in."""

from html import escape
from itertools import groupby

from latentgraph.figures.view import View

# Translucent, and underlined too, so that it shows on either theme and in grey.
MARK = "background:rgba(230,159,0,.3);border-bottom:2px solid #e69f00;color:inherit"


def pieces(view: View) -> list[tuple[str, bool]]:
    """The title in stretches, each weighted or not. Tokens may overlap within a character."""
    text = view.title
    weighted = {n for t in view.tokens if t.weight for n in range(t.start, t.end)}
    stretches = groupby(enumerate(text), lambda at: at[0] in weighted and not at[1].isspace())
    return [("".join(c for _, c in stretch), marked) for marked, stretch in stretches]


def marked_claim(view: View) -> str:
    """An HTML fragment."""
    parts = (
        f'<mark style="{MARK}" title="A weighted token">{escape(text)}</mark>'
        if marked
        else escape(text)
        for text, marked in pieces(view)
    )
    return f'<span dir="auto">{"".join(parts)}</span>'
