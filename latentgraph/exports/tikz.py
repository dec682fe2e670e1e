"""A scene as a TikZ picture, with its text set by the document."""

from latentgraph.exports.latex import document, escape
from latentgraph.figures.drawing.lettering import measure
from latentgraph.figures.drawing.scene import Box, Label, Line, Pen, Point, Scene, rounded
from latentgraph.figures.drawing.style import theme_named
from latentgraph.figures.provenance import Provenance

# A document's font may be wider than the one that the layout measured. Its text is then narrowed,
# and keeps its height.
FIT = r"""\def\lgFit#1#2{\setbox0\hbox{#2}%
  \ifdim\wd0>#1bp\resizebox{#1bp}{\height}{\box0}\else\box0\fi}%"""
SLACK = 1.5  # points that a label may take beyond its measured width
ANCHORS = {"left": "base west", "center": "base", "right": "base east"}


def tikz(scene: Scene, about: Provenance) -> str:
    colours: dict[str, str] = {}

    def named(colour: str) -> str:
        return colours.setdefault(colour, f"lg{len(colours)}")

    def stroke(pen: Pen) -> str:
        dots = ",dash pattern=on 1bp off 1.2bp" * pen.dotted
        return f"draw={named(pen.colour)},line width={pen.width}bp{dots}"

    def command(shape: Box | Line | Label) -> str:
        if isinstance(shape, Label):
            options = f"anchor={ANCHORS[shape.align]},text={named(shape.colour)}"
            return rf"\node[{options}] at {_at((shape.x, shape.y))} {{{_text(shape)}}};"
        if isinstance(shape, Line) and shape.filled:
            return rf"\fill[{named(shape.pen.colour)}] {' -- '.join(map(_at, shape.points))};"
        if isinstance(shape, Line):
            return rf"\path[{stroke(shape.pen)}] {_path(shape.points)};"
        look = [f"rounded corners={shape.radius:.2f}bp"]
        look += [f"fill={named(shape.fill)}"] if shape.fill else []
        look += [stroke(shape.pen)] if shape.pen else []
        size = _at((shape.width, shape.height))
        return rf"\path[{','.join(look)}] {_at((shape.x, shape.y))} rectangle +{size};"

    paper = Box(0, 0, scene.width, scene.height, theme_named(scene.theme).paper, radius=0)
    commands = [command(shape) for shape in (paper, *scene.shapes)]
    lines = [
        FIT,
        *(rf"\definecolor{{{name}}}{{HTML}}{{{c[1:].upper()}}}%" for c, name in colours.items()),
        r"\begin{tikzpicture}[x=1bp,y=-1bp,inner sep=0,outer sep=0,font=\sffamily]",
        rf"\useasboundingbox (0,0) rectangle {_at((scene.width, scene.height))};",
        *commands,
        r"\end{tikzpicture}",
    ]
    return document("\n".join(lines), "tikz", about)


def _text(label: Label) -> str:
    font = label.font
    face = r"\bfseries" * font.bold + r"\slshape" * font.italic
    size = rf"\fontsize{{{font.size}bp}}{{{font.size}bp}}{face}\selectfont"
    return rf"{size}\lgFit{{{measure(label.text, font) + SLACK:.1f}}}{{{escape(label.text)}}}"


def _path(points: tuple[Point, ...]) -> str:
    bends = [f"{_at(a)} .. controls {_at(b)} .. {_at(c)}" for a, b, c in rounded(points)]
    return " -- ".join([_at(points[0]), *bends, _at(points[-1])])


def _at(point: Point) -> str:
    return f"({point[0]:.2f},{point[1]:.2f})"
