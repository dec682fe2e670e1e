"""The figures and tables of a report and of `truth`, by the names that `export --figure` takes."""

from typing import Any

from latentgraph.analysis.report.report import report
from latentgraph.core.errors import LatentGraphError
from latentgraph.exports.choice import VIEW_FIGURES, Choice
from latentgraph.exports.render import PICTURE_FORMATS, TABLE_FORMATS, check_format, render
from latentgraph.figures.drawing.style import Width
from latentgraph.figures.run.comparison import comparison
from latentgraph.figures.run.overview import FIGURES, TABLES, about_reports
from latentgraph.figures.truth import results as truth
from latentgraph.store import Address

NAMES = (*VIEW_FIGURES, *TABLES, *FIGURES, "comparison", *truth.FIGURES)


def catalogue_bytes(
    name: str, format: str, choice: Choice, store: Address, width: Width, theme: str
) -> bytes:
    if name not in NAMES:
        raise LatentGraphError(f"There is no figure {name!r}. Choose from {', '.join(NAMES)}.")
    look: dict[str, Any] = {"width": width, "theme": theme}
    if name in truth.FIGURES:
        options = {key: getattr(choice, key) for key in ("result", "layers", "statements")}
        choice.allow(name, *options)
        return truth.truth_bytes(name, format, store=store, **options, **look)
    choice.allow(name, "run", "hide_prior")
    check_format(format, TABLE_FORMATS if name in TABLES else PICTURE_FORMATS, f"“{name}”")
    runs = choice.run if choice.run and name not in FIGURES else (choice.one_run,)
    reports = [report(store=store, run=r, hide_prior=choice.hide_prior, keep=True) for r in runs]
    about = about_reports(reports)
    if name in TABLES:
        return render(TABLES[name].draw(reports), format, about, width)
    if name in FIGURES:
        return render(FIGURES[name].draw(reports[0], **look), format, about)
    return render(comparison(reports, **look), format, about)
