"""A figure or a table as the bytes of a file that says where it comes from."""

import io
from typing import Any

import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.exports.latex import booktabs
from latentgraph.figures.drawing.lettering import Font, wrap
from latentgraph.figures.drawing.style import Drawing, Width, saving, styled
from latentgraph.figures.filters import FILTERED, filters_text
from latentgraph.figures.provenance import Provenance, as_text

PICTURE_FORMATS = ("pdf", "svg", "png")
TABLE_FORMATS = ("tex", "csv", "json")
MEDIA_TYPES = {
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "png": "image/png",
    "tex": "application/x-tex",
    "tikz": "application/x-tex",
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "graphml": "application/xml",
    "gexf": "application/xml",
}


def render(
    thing: Figure | pd.DataFrame, format: str, about: Provenance, width: Width = "two"
) -> bytes:
    """`width` is a LaTeX table's; a figure has its own."""
    if isinstance(thing, Figure):
        check_format(format, PICTURE_FORMATS, "A figure")
        return _picture(thing, format, about)
    check_format(format, TABLE_FORMATS, "A table")
    if format == "tex":
        return booktabs(thing, about, width).encode()
    flat = thing.rename(columns=str) if thing.columns.nlevels == 1 else _flattened(thing)
    if format == "csv":
        return tables.to_csv(flat).encode("utf-8-sig")  # without the mark, Excel misreads UTF-8
    return f'{{"about": {as_text(about)},\n"rows": {tables.to_json(flat)}}}\n'.encode()


def paged_pdf(pages: list[Drawing], about: Provenance) -> bytes:
    """The fonts are written as the file closes, so all pages are saved under one setting."""
    file = io.BytesIO()
    with saving(*pages), PdfPages(file, metadata=_metadata("pdf", about)) as pdf:
        for page in pages:
            Figure.savefig(page, pdf, format="pdf")
    return file.getvalue()


def check_format(format: str, formats: tuple[str, ...], what: str) -> None:
    if format not in formats:
        known = ", ".join(f".{name}" for name in formats)
        raise LatentGraphError(f"{what} cannot be written as {format!r}. Use {known}.")


def _flattened(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis([" ".join(map(str, pair)).strip() for pair in table.columns], axis=1)


def _picture(figure: Figure, format: str, about: Provenance) -> bytes:
    area = _with_filters_below(figure, filters_text(about))
    file, metadata = io.BytesIO(), _metadata(format, about)
    figure.savefig(file, format=format, metadata=metadata, bbox_inches=area)
    return file.getvalue()


def _with_filters_below(figure: Figure, filters: str) -> Bbox | None:
    """Adds them to a figure that does not state them itself, and gives the area that holds both."""
    if not filters or any(FILTERED in text.get_text() for text in figure.findobj(Text)):
        return None
    width, height = figure.get_size_inches()
    note = wrap(filters, width * 72 - 6, Font(), longest=600)
    with styled(getattr(figure, "theme", Drawing.theme)):
        place, lines = (3 / 72 / width, -3 / 72 / height), "\n".join(note.lines)
        figure.text(*place, lines, size=note.font.size, va="top", in_layout=False)
    return Bbox([[0, -(1.15 * note.height + 5) / 72], [width, height]])


def _metadata(format: str, about: Provenance) -> dict[str, Any]:
    """No date goes in, so that the same figure is the same file."""
    fields: dict[str, dict[str, Any]] = {
        "pdf": {"Subject": as_text(about), "CreationDate": None},
        "svg": {"Description": as_text(about), "Date": None},
        "png": {"Description": as_text(about)},
    }
    return fields[format]
