"""Measuring and wrapping text, so that a layout knows the room that each label takes."""

from dataclasses import dataclass
from functools import lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from latentgraph.figures.drawing.style import DRAWING, SMALL, families

LONGEST = 120  # characters; a label beyond that is a model that did not stop


@dataclass(frozen=True)
class Font:
    size: float = SMALL
    bold: bool = False
    italic: bool = False

    @property
    def leading(self) -> float:
        return self.size * 1.16

    @property
    def properties(self) -> FontProperties:
        return FontProperties(
            family=families(),
            size=self.size,
            weight="bold" if self.bold else "normal",
            style="italic" if self.italic else "normal",
        )


@dataclass(frozen=True)
class Paragraph:
    lines: tuple[str, ...]
    font: Font

    @property
    def width(self) -> float:
        return max(measure(line, self.font) for line in self.lines)

    @property
    def height(self) -> float:
        return len(self.lines) * self.font.leading


@lru_cache(maxsize=1 << 14)
def measure(text: str, font: Font) -> float:
    """In points."""
    with DRAWING:
        return text_to_path.get_text_width_height_descent(text, font.properties, False)[0]


def shown(text: str, longest: int = LONGEST) -> str:
    """On one line, with a sign for each character that cannot be printed."""
    text = "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def wrap(text: str, room: float, font: Font, longest: int = LONGEST) -> Paragraph:
    """Breaks between words, and inside only a word that is wider than the room."""
    lines: list[str] = []
    for word in shown(text, longest).split():
        if lines and measure(f"{lines[-1]} {word}", font) <= room:
            lines[-1] += f" {word}"
        else:
            lines += _pieces(word, room, font)
    return Paragraph(tuple(lines or [""]), font)


def _pieces(word: str, room: float, font: Font) -> list[str]:
    if len(word) == 1 or measure(word, font) <= room:
        return [word]
    fits = next(n for n in range(1, len(word)) if measure(word[: n + 1], font) > room)
    seams = [n for n in range(2, fits + 1) if word[n].isupper() or word[n - 1] in "-_/,"]
    cut = max(seams, default=fits)
    return [word[:cut], *_pieces(word[cut:], room, font)]
