"""The look that every figure shares: widths, type, colours, and a canvas that applies them."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import font_source_sans_pro
import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from latentgraph.core.errors import LatentGraphError

Width = str | float
WIDTHS = {"one": 3.03, "two": 6.3}  # inches: a column and the text block of the ACL template
SMALL, NORMAL, LARGE = 7, 8, 9  # points
MARKERS = ("o", "s", "^", "D", "v", "P")  # one for each colour, so that grey print loses nothing
DASHES = ("-", "--", ":", "-.", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
FAMILY = "Source Sans Pro"
FALLBACKS = (
    *("DejaVu Sans", "Noto Sans CJK SC", "Microsoft YaHei", "Malgun Gothic"),
    *("Arial Unicode MS", "Hiragino Sans GB", "WenQuanYi Zen Hei"),
)
DRAWING = threading.RLock()  # matplotlib's settings and fonts are shared by all threads


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    muted: str  # secondary text and lines
    faint: str  # grids and frames
    panel: str  # a background that barely differs from the paper
    colours: tuple[str, ...]  # blue, orange, green, red, purple, sky: Okabe and Ito's palette


THEMES = {
    "light": Theme(
        *("#ffffff", "#1a1d21", "#62686f", "#d3d7dc", "#f5f6f8"),
        ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"),
    ),
    "dark": Theme(
        *("#0e1117", "#eceff3", "#a3aab4", "#3a404a", "#181c24"),
        ("#56b4e9", "#e69f00", "#1fbf92", "#f07a2b", "#cc79a7", "#f0e442"),
    ),
}


def theme_named(name: str) -> Theme:
    if name not in THEMES:
        raise LatentGraphError(f"There is no theme {name!r}. Choose light or dark.")
    return THEMES[name]


def inches(width: Width) -> float:
    try:
        value = float(WIDTHS.get(str(width), width))
    except ValueError:
        value = 0
    if not 2.5 <= value <= 30:
        raise LatentGraphError(f"The width must be one, two or 2.5 to 30 inches, not {width!r}.")
    return value


class Drawing(Figure):
    """A figure that applies its style again when saved or shown, which is when ticks are made."""

    theme = THEMES["light"]

    def savefig(self, *args: Any, **options: Any) -> None:
        with saving(self):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png", dpi=150)
        return picture.getvalue()


@contextmanager
def saving(*pages: Drawing) -> Iterator[None]:
    """Publishers prefer Type 42, but matplotlib mislabels fonts that are not TrueType in it."""
    texts = "".join(text.get_text() for page in pages for text in page.findobj(Text))
    font_type = 42 if {ord(c) for c in texts if c != "\n"} <= _truetype_characters() else 3
    with styled(pages[0].theme), matplotlib.rc_context({"pdf.fonttype": font_type}):
        yield


@contextmanager
def canvas(
    width: Width, height: float, theme: str = "light", layout: Any = "constrained"
) -> Iterator[Drawing]:
    """Draw inside the block. The height is in inches, and the figure is saved at its exact size."""
    colours = theme_named(theme)
    with styled(colours):
        figure = Drawing(figsize=(inches(width), height), layout=layout)
        figure.theme = colours
        yield figure


@contextmanager
def styled(theme: Theme) -> Iterator[None]:
    with DRAWING, matplotlib.rc_context(_settings(theme)):
        yield


@cache
def families() -> list[str]:
    """Our own font, then those installed that cover other scripts."""
    with DRAWING:
        for face in ("Regular", "It", "Bold", "BoldIt"):
            file = Path(font_source_sans_pro.font_directory) / f"SourceSansPro-{face}.ttf"
            font_manager.fontManager.addfont(file)
        installed = font_manager.get_font_names()
    return [FAMILY, *(name for name in FALLBACKS if name in installed)]


@cache
def _truetype_characters() -> set[int]:
    files = (font_manager.findfont(name) for name in families()[:2])
    return {code for file in files for code in font_manager.get_font(file).get_charmap()}


@cache
def _settings(theme: Theme) -> Any:
    def each(value: Any, *keys: str) -> dict[str, Any]:
        return dict.fromkeys(keys, value)

    def ticks(**values: Any) -> dict[str, Any]:
        return {f"{axis}tick.{k.replace('_', '.')}": v for axis in "xy" for k, v in values.items()}

    return {
        "font.family": families(),
        "text.parse_math": False,
        **each(False, "text.usetex", "axes.formatter.use_mathtext", "pdf.use14corefonts"),
        **each(NORMAL, "font.size", "axes.labelsize", "axes.titlesize", "figure.labelsize"),
        **each(SMALL, "legend.fontsize", "legend.title_fontsize"),
        "figure.titlesize": LARGE,
        **each("bold", "axes.titleweight", "figure.titleweight"),
        "axes.titlelocation": "left",
        **each(theme.paper, "figure.facecolor", "axes.facecolor", "savefig.facecolor"),
        **each(theme.ink, "text.color", "axes.labelcolor", "axes.titlecolor"),
        **ticks(labelsize=SMALL, color=theme.muted, labelcolor=theme.ink),
        **ticks(major_size=2.5, major_width=0.6, major_pad=2, minor_size=1.5, minor_width=0.4),
        "axes.edgecolor": theme.muted,
        "axes.linewidth": 0.6,
        **each(False, "axes.spines.top", "axes.spines.right", "axes.grid", "legend.frameon"),
        "axes.axisbelow": True,
        "axes.prop_cycle": cycler(color=theme.colours),
        "grid.color": theme.faint,
        "grid.linewidth": 0.4,
        "lines.linewidth": 1.2,
        "lines.markersize": 3,
        "image.cmap": "viridis",
        "savefig.bbox": None,
        "savefig.dpi": 300,
        "savefig.transparent": False,
        "text.hinting": "no_hinting",  # so that text is as wide in a PNG as in a PDF
        "svg.fonttype": "path",
        "svg.hashsalt": "latentgraph",
    }
