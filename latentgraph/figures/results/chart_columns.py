"""Which columns of a result make a chart's x axis, its values and its series."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from latentgraph.core.errors import LatentGraphError

Shape = Literal["line", "bar"]
INTERVAL = ["low", "high"]
MOST_VALUES, MOST_SERIES, MOST_LABELS, MOST_BARS = 6, 12, 60, 600


@dataclass(frozen=True)
class Chart:
    """`rows` has one row at most for each x and series."""

    rows: pd.DataFrame
    x: str
    y: list[str]
    series: str | None

    @property
    def labelled(self) -> bool:
        """The x axis holds labels, and not numbers."""
        return not _is_number(self.rows[self.x])

    @property
    def has_interval(self) -> bool:
        """Then `low` and `high` belong to the first of the values."""
        return set(INTERVAL) <= set(_numbers(self.rows)) - {self.x, *self.y}


def chart_of(
    result: pd.DataFrame | Chart,
    shape: Shape,
    x: str | None = None,
    y: Sequence[str] = (),
    series: str | None = None,
) -> Chart:
    """Chooses the columns that are not named. Summing and averaging are left to the query."""
    if isinstance(result, Chart):
        return result
    if result.empty:
        raise LatentGraphError("The result is empty.")
    nested = result.map(lambda value: isinstance(value, list | dict)).any()
    rows = result.loc[:, ~nested]
    named = [name for name in (x, *y, series) if name is not None]
    for name in named:
        if name not in rows:
            usable = ", ".join(rows) or "none"
            raise LatentGraphError(f"No column {name!r} of numbers or text. There are: {usable}.")
        if named.count(name) > 1:
            raise LatentGraphError(f"Give the column {name!r} only once among --x, --y, --series.")
    free = [name for name in rows if name not in named]
    x = _default_x(rows, free, shape, bool(y)) if x is None else x
    free = [name for name in free if name != x]
    if series is None and rows[x].duplicated().any():
        series = _default_series(rows, x, free, bool(y))
    values = list(y) or [name for name in _numbers(rows[free]) if name != series]
    if not y and set(INTERVAL) < set(values):
        # The interval follows the value that it belongs to, which goes first.
        first = values[max(values.index("low") - 1, 0)]
        values = [name for name in dict.fromkeys([first, *values]) if name not in INTERVAL]
    return _checked(Chart(rows, x, values, series), shape)


def can_chart(shape: Shape, result: pd.DataFrame | Chart) -> bool:
    try:
        chart_of(result, shape)
    except LatentGraphError:
        return False
    return True


def _is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def _numbers(rows: pd.DataFrame) -> list[str]:
    return [name for name in rows if _is_number(rows[name]) and rows[name].notna().any()]


def _default_x(rows: pd.DataFrame, free: list[str], shape: Shape, has_values: bool) -> str:
    """The layer or else the first number. For bars, text that names each row comes before them."""
    numbers = _numbers(rows[free])
    texts = [name for name in free if not _is_number(rows[name])]
    if len(numbers) < 2 and not has_values:
        numbers = []  # the only one is the value
    layer = ["layer"] if "layer" in numbers and rows["layer"].nunique() > 1 else []
    if shape == "line":
        choices = [*layer, *numbers, *texts]
    else:
        naming = [name for name in texts[:1] if name != "kind" and rows[name].is_unique]
        choices = [*naming, *layer, *texts, *numbers]
    if not choices:
        raise LatentGraphError("A chart needs two columns: one for its x axis, and one of numbers.")
    return choices[0]


def _default_series(rows: pd.DataFrame, x: str, free: list[str], has_values: bool) -> str | None:
    """The first column that tells apart the rows of each x, unless that column is a value.

    Cypher's keys usually come before its aggregates, so only a whole number that is not the last
    number may be a series.
    """
    numbers = _numbers(rows[free])
    keys = [name for name in numbers[: None if has_values else -1] if rows[name].dtype.kind == "i"]
    for name in [*(name for name in free if not _is_number(rows[name])), *keys]:
        if not rows.duplicated([x, name]).any():
            return name
    return None


def _checked(chart: Chart, shape: Shape) -> Chart:
    rows, x = chart.rows, chart.x
    if not chart.y:
        raise LatentGraphError("The result has no column of numbers to draw. Return a count(*).")
    for name in chart.y:
        if name not in _numbers(rows):
            raise LatentGraphError(f"The column {name!r} holds no numbers, so it cannot be --y.")
    for name in _numbers(rows[[x, *chart.y]]):
        if np.isinf(rows[name].dropna()).any():
            raise LatentGraphError(f"The column {name!r} holds an infinite number.")
    if shape == "line" and chart.labelled:
        raise LatentGraphError(f"A line needs numbers along x, and {x!r} is not. Use --figure bar.")
    if not chart.labelled and rows[x].isna().any():
        raise LatentGraphError(f"Some rows have no {x!r}. Leave them out with IS NOT NULL.")
    keys = [x] if chart.series is None else [x, chart.series]
    if rows.duplicated(keys).any():
        raise LatentGraphError(
            f"Several rows have the same {' and '.join(keys)}. Aggregate them in the query, or "
            "choose the columns with --x, --y and --series."
        )
    series = 1 if chart.series is None else rows[chart.series].nunique(dropna=False)
    limits = {
        "columns of numbers": (len(chart.y), MOST_VALUES, "Choose some with --y"),
        f"series of {chart.series!r}": (series, MOST_SERIES, "Aggregate or filter in the query"),
        "labels": (rows[x].nunique() * chart.labelled, MOST_LABELS, "Use ORDER BY and LIMIT"),
        "bars": (len(rows) * len(chart.y) * (shape == "bar"), MOST_BARS, "Return fewer rows"),
    }
    for what, (count, most, advice) in limits.items():
        if count > most:
            raise LatentGraphError(f"A chart holds {most} {what}, not {count:,}. {advice}.")
    return chart
