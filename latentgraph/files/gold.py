"""Gold labels as data sets spell them, and the user's map for all other spellings."""

import re
from collections.abc import Mapping
from typing import Any

from latentgraph.core.errors import LatentGraphError
from latentgraph.files.rows import column_key, written

LabelMap = str | Mapping[Any, bool | str | None]
Meanings = dict[str, bool | None]  # by `spelling`

TRUE = ("true", "t", "yes", "y", "1", "supports", "supported", "support", "correct")
FALSE = ("false", "f", "no", "n", "0", "refutes", "refuted", "refute", "incorrect", "notsupported")
NEITHER = (
    *("notenoughinfo", "notenoughinformation", "notenoughevidence", "nei"),
    *("conflictingevidence/cherrypicking", "disputed", "unverifiable", "unknown"),
)
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")
LABELS: Meanings = (
    dict.fromkeys(TRUE, True) | dict.fromkeys(FALSE, False) | dict.fromkeys(NEITHER + MISSING)
)
MOST_LISTED = 30  # more unknown labels than these mean that the column holds something else


def read_label(value: Any) -> bool | None:
    if spelling(value) not in LABELS:
        raise LatentGraphError(
            f"Unknown label {str(value)[:40]!r}. Use true, false, SUPPORTS, REFUTES, 1, 0, "
            "NOT ENOUGH INFO or nothing."
        )
    return LABELS[spelling(value)]


def spelling(label: Any) -> str:
    """`NOT_ENOUGH_INFO` is `not enough info` and `1.0` is `1`, but `-1` is not."""
    text = written(label) or ""
    return re.sub(r"(?<=\d)[.,]0+$", "", "-" * text.startswith("-") + column_key(text))


def read_label_map(label_map: LabelMap | None) -> Meanings:
    """From `"mostly-true=true,half-true=none"`, or `{"mostly-true": True, "half-true": None}`."""
    if isinstance(label_map, str):
        if not re.fullmatch(r"[^=]+=[^=,]+(,[^=]+=[^=,]+)*,?", label_map):
            raise LatentGraphError(
                f"Cannot read the label map {label_map!r}. Write it like "
                "'mostly-true=true,half-true=none'."
            )
        pairs = re.findall(r"([^=]+)=([^=,]+),?", label_map)
    else:
        pairs = list((label_map or {}).items())
    meanings: Meanings = {}
    for label, value in pairs:
        if spelling(value) not in ("true", "false", "none", ""):
            raise LatentGraphError(
                f"Map the label {label!r} to true, false or none, not {value!r}."
            )
        if meanings.setdefault(spelling(label), read_label(value)) != read_label(value):
            raise LatentGraphError(f"The label map gives {label!r} two meanings.")
    return meanings


def unknown_labels(labels: list[str]) -> LatentGraphError:
    listed = ", ".join(repr(label[:40]) for label in labels[:MOST_LISTED])
    if len(labels) > MOST_LISTED:
        listed += f" and {len(labels) - MOST_LISTED} more"
    return LatentGraphError(
        f"Unknown label{'s' * (len(labels) > 1)} {listed}. Map each to true, false or none, as in "
        f"--label-map {labels[0][:40] + '=none'!r}, or name another --label-column. "
        "Where no gold labels are needed, --no-labels leaves them out."
    )
