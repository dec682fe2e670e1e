"""The report's page: one HTML file with no script, which loads nothing."""

import base64
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined

from latentgraph.analysis.measures.catalogue import MEANINGS
from latentgraph.analysis.report.report import Report, mismatches
from latentgraph.core import tables
from latentgraph.figures.exhibit import Exhibit
from latentgraph.figures.run.reports import about_reports

TEMPLATE = Path(__file__).with_name("report_page.html")


def page(reports: list[Report], drawn: dict[str, tuple[Exhibit, Any]]) -> str:
    """`drawn` has each exhibit's table, or its SVG. That goes in as an image, so nothing runs."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"rows": tables.rows, "cell": tables.cell, "about": about_reports}
    environment.filters |= {"groups": _groups, "base64": lambda svg: base64.b64encode(svg).decode()}
    environment.tests["numeric"] = pd.api.types.is_any_real_numeric_dtype
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        reports=reports,
        mismatches=mismatches(reports),
        drawn=drawn,
        meanings=MEANINGS,
    )


def _groups(table: pd.DataFrame) -> list[tuple[str, int]]:
    return [(name, len(list(run))) for name, run in groupby(table.columns.get_level_values(0))]
