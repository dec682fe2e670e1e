"""The two parts that run in the browser: following links, and holding the interactive graph."""

from functools import cache

import streamlit as st

from latentgraph.dashboard.parts.markup import ASSETS, theme
from latentgraph.figures.drawing.style import THEMES, Theme
from latentgraph.figures.view import View
from latentgraph.figures.web.interactive import interactive


def frame() -> None:
    """The style sheet, and a script that follows links without loading the page again."""
    st.html(_style())
    _mount("frame", key="frame", data=theme(), on_theme_change=lambda: None)


def graph(view: View, key: str, height: int, start: int | None = None, leads: bool = True) -> None:
    """It shows the address's layer, or else `start`. Its slider never calls the server.

    One graph of a page `leads`: the arrow keys move it, and the text on the page follows it.
    """
    page = interactive(view, layer=start, theme=theme(), heading=False)
    layers = {"layers": view.layers, "answer": answer_layer(view), "start": start}
    _mount("graph", key=key, data={"page": page, "height": height, "leads": leads, **layers})


def answer_layer(view: View) -> int | None:
    return view.answers[0].layer if view.answers else None


def _mount(name: str, **options: object) -> None:
    mount = st.components.v2.component(name, js=_asset(f"{name}.js"), isolate_styles=False)
    mount(**options)  # type: ignore[arg-type]


@cache
def _style() -> str:
    def palette(theme: Theme) -> dict[str, str]:
        greys = {name: getattr(theme, name) for name in ("paper", "ink", "muted", "faint", "panel")}
        return greys | dict(zip(("blue", "orange", "green", "red"), theme.colours, strict=False))

    light, dark = palette(THEMES["light"]), palette(THEMES["dark"])
    colours = "".join(f"--{name}: light-dark({light[name]}, {dark[name]});" for name in light)
    return f"<style>.stApp {{{colours}}}\n{_asset('style.css')}</style>"


@cache
def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
