"""Claims from files and from Python: cleaned, checked, one for each text, and selected."""

import hashlib
import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.files.rows import Row, at_row, column_key, is_blank, read_rows

log = logging.getLogger(__name__)

Claims = str | Path | Iterable[str | Claim]
MOST_CHARACTERS = 2000
PAPER_LENGTHS = range(35, 121)
ROWS_FOR_COLUMNS = 1000  # a JSON row may leave out a key that later rows have

# In order of preference.
TEXT_COLUMNS = ("claim", "claim_text", "statement", "sentence", "text", "claims", "statements")
LABEL_COLUMNS = (
    "label",
    "claim_label",
    "gold",
    "gold_label",
    "verdict",
    "truth",
    "is_true",
    "labels",
)
ID_COLUMNS = ("id", "claim_id", "uid")

TRUE = ("true", "t", "yes", "y", "1", "supports", "supported", "support", "correct")
FALSE = ("false", "f", "no", "n", "0", "refutes", "refuted", "refute", "incorrect")
NEITHER = ("notenoughinfo", "notenoughinformation", "nei", "disputed", "unverifiable", "unknown")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")
LABELS = dict.fromkeys(TRUE, True) | dict.fromkeys(FALSE, False) | dict.fromkeys(NEITHER + MISSING)

INVISIBLE = re.compile("[\ufeff\u200b]")
NOT_TEXT = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Columns:
    text: str
    label: str | None
    id: str | None
    width: int | None = None  # of a table without a header


def read_claims(
    path: str | Path,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
    paper_selection: bool = False,
    sample: int | None = None,
    seed: int = 0,
    limit: int | None = None,
) -> list[Claim]:
    """One claim for each distinct text. The whole file is checked, whatever is selected."""
    rows = claim_rows(path, text_column=text_column, label_column=label_column, id_column=id_column)
    claims = _distinct(rows)
    return select(claims, paper_selection=paper_selection, sample=sample, seed=seed, limit=limit)


def claim_rows(
    path: str | Path,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
) -> list[Claim]:
    """One claim for each row, repeats included."""
    path = Path(path).expanduser()
    numbered = text_column is None or text_column.isdecimal()
    rows = read_rows(path, TEXT_COLUMNS if numbered else [str(text_column)])
    top = list(islice(rows, ROWS_FOR_COLUMNS))
    if not top:
        raise LatentGraphError(f"{path} holds no claims.")
    with at_row(path, top[0].number):
        columns = _columns(top, text_column, label_column, id_column)
    claims = []
    for row in chain(top, rows):
        with at_row(path, row.number):
            claims.append(_claim(row, columns))
    return claims


def as_claims(claims: Claims) -> list[Claim]:
    """A file's claims, or a list's."""
    found = read_claims(claims) if isinstance(claims, str | Path) else claims_from(claims)
    if not found:
        raise LatentGraphError("There are no claims. Give at least one, or a file of them.")
    return found


def claims_from(items: Iterable[str | Claim]) -> list[Claim]:
    items = [items] if isinstance(items, str | Claim) else items
    claims = (item if isinstance(item, Claim) else Claim(item) for item in items)
    return _distinct([replace(claim, text=clean_text(claim.text)) for claim in claims])


def select(
    claims: Sequence[Claim],
    *,
    paper_selection: bool = False,
    sample: int | None = None,
    seed: int = 0,
    limit: int | None = None,
) -> list[Claim]:
    """The paper's filter, then the sample, then the limit.

    A sample comes in its own random order, so it begins with each smaller sample of its seed.
    """
    for name, count in {"sample": sample, "limit": limit}.items():
        if count is not None and count < 1:
            raise LatentGraphError(f"The {name} must be at least 1, not {count}.")
    if paper_selection:
        claims = [c for c in claims if c.gold is not None and len(c.text) in PAPER_LENGTHS]
        if not claims:
            raise LatentGraphError(
                "No claim has both a true or false label and 35 to 120 characters. "
                "Leave out --paper-selection."
            )
    if sample is not None:
        if sample > len(claims):
            log.warning("There are only %d claims to sample %d from.", len(claims), sample)
        claims = sorted(claims, key=lambda claim: _lot(claim, seed))[:sample]
    return list(claims[:limit])


def clean_text(value: Any) -> str:
    """One line with single spaces, so that a claim has one id however its file was saved."""
    if is_blank(value):
        raise LatentGraphError("The claim is empty.")
    if not isinstance(value, str):
        raise LatentGraphError(f"The claim must be text, not {type(value).__name__}.")
    if len(value) > MOST_CHARACTERS:
        raise LatentGraphError(
            f"The claim has {len(value):,} characters, and the limit is {MOST_CHARACTERS:,}."
        )
    text = " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", value)).split())
    if found := NOT_TEXT.search(text):
        raise LatentGraphError(f"The claim holds {found[0]!r}, which is not text. Use UTF-8.")
    return text or clean_text(None)


def read_label(value: Any) -> bool | None:
    spelling = _spelling(value)
    if spelling not in LABELS:
        raise LatentGraphError(
            f"Unknown label {str(value)[:40]!r}. Use true, false, SUPPORTS, REFUTES, 1, 0, "
            "NOT ENOUGH INFO or nothing."
        )
    return LABELS[spelling]


def _spelling(label: Any) -> str:
    text = written(label) or ""
    # -1 is not 1, though not-enough-info is NOT_ENOUGH_INFO.
    return text if text.startswith("-") else re.sub(r"(?<=^[01])[.,]0+$", "", column_key(text))


def written(value: Any) -> str | None:
    if is_blank(value):
        return None
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def _lot(claim: Claim, seed: int) -> bytes:
    """Depends on neither the file's order nor Python's version."""
    return hashlib.sha256(f"{seed} {claim.text}".encode()).digest()


def _distinct(claims: list[Claim]) -> list[Claim]:
    groups: dict[str, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(claim.text, []).append(claim)
    conflicts = {text for text, group in groups.items() if len(_verdicts(group)) > 1}
    if len(groups) < len(claims):
        log.info("Merged %d rows that repeat an earlier claim.", len(claims) - len(groups))
    if conflicts:
        log.warning(
            "Claims left without a gold label because their rows disagree: %d, such as %r.",
            len(conflicts),
            min(conflicts),
        )
    return [_merged(group) for group in groups.values()]


def _verdicts(group: list[Claim]) -> dict[bool | None, Claim]:
    """NOT ENOUGH INFO disagrees with SUPPORTS, but an empty cell disagrees with nothing."""
    labelled = (c for c in group if c.gold is not None or _spelling(c.source_label) not in MISSING)
    return {claim.gold: claim for claim in reversed(list(labelled))}


def _merged(group: list[Claim]) -> Claim:
    verdicts = list(_verdicts(group).values())
    if len(verdicts) < 2:
        return (verdicts or group)[0]
    labels = sorted(claim.source_label or str(claim.gold).lower() for claim in verdicts)
    return replace(group[0], gold=None, source_label=" / ".join(labels))


def _claim(row: Row, columns: Columns) -> Claim:
    values = row.values
    if columns.width and not all(map(is_blank, list(values.values())[columns.width :])):
        raise LatentGraphError("More cells than in the first row. Add a header, and check quotes.")
    label = values.get(columns.label) if columns.label else None
    source_id = written(values.get(columns.id)) if columns.id else None
    return Claim(clean_text(values.get(columns.text)), read_label(label), source_id, written(label))


def _columns(top: list[Row], text: str | None, label: str | None, id: str | None) -> Columns:
    present = list(dict.fromkeys(name for row in top for name in row.values))
    headerless = all(name.isdecimal() for name in present)
    if headerless and text is None:
        found = _unnamed_columns(top)
        return replace(
            found,
            label=_column(present, label, ()) or found.label,
            id=_column(present, id, ()) or found.id,
        )
    text_key = _column(present, text, TEXT_COLUMNS)
    if text_key is None:
        raise LatentGraphError(
            f"No column of claims among {', '.join(present[:20])}. Name it with --text-column."
        )
    label_key = _column(present, label, LABEL_COLUMNS)
    if (
        label is None
        and label_key == "claimlabel"
        and _spelling(top[0].values.get(label_key)).isdecimal()
    ):
        # CLIMATE-FEVER has four classes, so numbers there need not mean true and false.
        raise LatentGraphError(
            "claim_label holds class numbers. Write them as SUPPORTS and REFUTES, or confirm that "
            "1 is true and 0 is false with --label-column claim_label."
        )
    id_key = _column(present, id, ID_COLUMNS)
    others = [name for name in present if name and name not in (text_key, id_key)]
    if label_key is None and others:
        log.info(
            "No gold labels read. If %s holds them, use --label-column.", ", ".join(others[:9])
        )
    return Columns(text_key, label_key, id_key)


def _column(present: list[str], named: str | None, usual: Sequence[str]) -> str | None:
    if named is None:
        return next((key for key in map(column_key, usual) if key in present), None)
    if column_key(named) not in present:
        raise LatentGraphError(f"No column {named!r}. There are: {', '.join(present[:20])}.")
    return column_key(named)


def _unnamed_columns(top: list[Row]) -> Columns:
    """Without a header, only `claim` alone or beside a label and an id is beyond doubt."""
    cells = {name: [row.values.get(name) for row in top] for name in top[0].values}
    filled = [name for name in cells if not all(map(is_blank, cells[name]))]
    if len(filled) == 1:
        first, *rest = (str(cell).strip() for cell in cells[filled[0]])
        if first.isidentifier() and any(" " in cell for cell in rest):
            raise LatentGraphError(
                f"Is {first[:40]!r} a header? Remove it, or name it with --text-column in a .csv."
            )
        return Columns(filled[0], None, None, len(cells))
    labels = [name for name in filled if all(_spelling(cell) in LABELS for cell in cells[name])]
    others = [name for name in filled if name not in labels]
    texts = [name for name in others if any(" " in str(cell).strip() for cell in cells[name])]
    ids = [name for name in others if name not in texts]
    if len(texts) != 1 or len(labels) != 1 or len(ids) > 1:
        raise LatentGraphError(
            "Cannot tell which columns hold the claims and labels. Add a header such as "
            "claim,label, or give --text-column and --label-column a name or a number from 1."
        )
    return Columns(texts[0], labels[0], ids[0] if ids else None, len(cells))
