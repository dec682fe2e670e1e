"""What figures and tables ask of one report or several."""

from collections.abc import Callable, Sequence

from latentgraph.analysis.report.report import Report
from latentgraph.figures.catalogue import exhibits_of
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.provenance import Provenance, provenance

Reports = Report | Sequence[Report]


def listed(reports: Reports) -> list[Report]:
    return [reports] if isinstance(reports, Report) else list(reports)


def shown_for(reports: list[Report]) -> list[tuple[str, Exhibit, Reports]]:
    """Each name, exhibit and subject of a page. A single run gets no picture that compares runs."""
    of_runs = [(name, one, reports) for name, one in exhibits_of("runs").items()]
    if len(reports) != 1:
        return [*of_runs]
    of_run = [(name, one, reports[0]) for name, one in exhibits_of("a run").items()]
    return [*of_run, *((name, one, reports) for name, one, _ in of_runs if not one.picture)]


def about_reports(reports: Reports) -> Provenance:
    each = [
        provenance(
            one.run, claims=len(one.claims), hide_prior=one.hide_prior, resampling_seed=one.seed
        )
        for one in listed(reports)
    ]
    return each[0] if len(each) == 1 else {"runs": each}


def has(table: str, column: str) -> Callable[[Reports], bool]:
    """A test of whether any of the reports has a value other than 0 in this column."""
    return lambda reports: any(r.tables[table][column].fillna(0).any() for r in listed(reports))
