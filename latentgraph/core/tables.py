"""Result tables as JSON and CSV text."""

import json
import re
from typing import Any

import pandas as pd

FORMULA = re.compile(r"\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?[\d.,]+")


def rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Plain Python values, with None for each kind of missing value."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def to_json(table: pd.DataFrame) -> str:
    return json_line(rows(table))


def json_line(value: Any) -> str:
    """Readable text, with the control characters escaped that JSON allows and terminals obey."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    cells = pd.DataFrame(rows(table), columns=table.columns, dtype=object).map(_cell)
    return cells.rename(columns=_cell).to_csv(index=False, lineterminator="\n")


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value):
        return "'" + value
    return "" if value is None else str(value)
