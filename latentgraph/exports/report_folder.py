"""A report as a folder: its tables, its figures and one page that holds them all."""

from collections.abc import Iterator
from pathlib import Path

from latentgraph.analysis.report.report import Report, side_by_side
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.safe_write import free_path, write_file
from latentgraph.exports import latex
from latentgraph.exports.render import render
from latentgraph.exports.report_page import page
from latentgraph.figures.catalogue import exhibits_of
from latentgraph.figures.drawing.style import Width, inches
from latentgraph.figures.run.reports import Reports, about_reports, listed, shown_for

PAGE = "report.html"
PICTURES = ("pdf", "svg")
DATA = [name for name in Report.__dataclass_fields__ if name not in ("run", "hide_prior", "seed")]
EXHIBITS = exhibits_of("a run") | exhibits_of("runs")
FILES = [
    PAGE,
    *(f"tables/{name}.csv" for name in DATA),
    *(f"tables/{name}.tex" for name, one in EXHIBITS.items() if not one.picture),
    *(f"figures/{n}.{format}" for n, one in EXHIBITS.items() if one.picture for format in PICTURES),
]


def write_report(
    reports: Reports, out: str | Path, *, width: Width = "two", force: bool = False
) -> Path:
    """Writes a report's tables, its figures and report.html.

    Args:
        reports: What `report` gave. Several are written as one comparison.
        out: The folder.
        width: Of figures: "one" or "two" columns, or inches.
        force: Remove an earlier report altogether, so none of its figures can pass for a new one.

    Returns:
        The page's path.
    """
    folder = free_folder(out, width, force)
    files = dict(_files(listed(reports), width))
    for name in FILES:
        if name in files:
            write_file(folder / name, files[name], force)
        elif force:
            (folder / name).unlink(missing_ok=True)
    return folder / PAGE


def free_folder(out: str | Path, width: Width, force: bool) -> Path:
    """Call it before slow work, so that a refusal comes at once."""
    inches(width)
    folder = Path(out).expanduser()
    for path in (folder, folder / "tables", folder / "figures"):
        if path.exists() and not path.is_dir():
            raise LatentGraphError(f"{path} is a file. Write the report to another folder.")
    for name in FILES:
        free_path(folder / name, force)
    return folder


def _files(reports: list[Report], width: Width) -> Iterator[tuple[str, bytes]]:
    about = about_reports(reports)
    drawn = {}
    for name, exhibit, subject in shown_for(reports):
        if not exhibit.applies(subject):
            continue
        if exhibit.picture:
            figure = exhibit.draw(subject, width=width)
            files = {format: render(figure, format, about) for format in ("svg", "pdf")}
            yield from ((f"figures/{name}.{format}", file) for format, file in files.items())
            drawn[name] = exhibit, files["svg"]
        else:
            drawn[name] = exhibit, (table := exhibit.draw(subject))
            if latex.fits(table):
                yield f"tables/{name}.tex", render(table, "tex", about)
    for name, table in (side_by_side(reports) if len(reports) > 1 else reports[0].tables).items():
        if len(table):
            yield f"tables/{name}.csv", render(table, "csv", about)
    yield PAGE, page(reports, drawn).encode()
