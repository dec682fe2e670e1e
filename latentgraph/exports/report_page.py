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
from latentgraph.figures.run.comparison import CAPTION
from latentgraph.figures.run.overview import FIGURES, TABLES, about_reports

TEMPLATE = Path(__file__).with_name("report_page.html")


def page(reports: list[Report], pictures: dict[str, bytes]) -> str:
    """`pictures` are SVG files. Each goes in as an image, in which nothing can run."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"rows": tables.rows, "cell": _cell, "about": about_reports}
    environment.filters["groups"] = _groups
    environment.tests["numeric"] = pd.api.types.is_any_real_numeric_dtype
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        reports=reports,
        mismatches=mismatches(reports),
        pictures={name: base64.b64encode(svg).decode() for name, svg in pictures.items()},
        figures=FIGURES,
        comparison=CAPTION,
        scores=TABLES,
        meanings=MEANINGS,
    )


def _groups(table: pd.DataFrame) -> list[tuple[str, int]]:
    return [(name, len(list(run))) for name, run in groupby(table.columns.get_level_values(0))]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    if isinstance(value, dict):
        return ", ".join(f"{name} {version}" for name, version in value.items())
    return "–" if value is None else str(value)
