"""Claims from files and from Python: cleaned, checked, one for each text, and selected."""

import hashlib
import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import Any

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.files import gold
from latentgraph.files.gold import LabelMap, Meanings, spelling
from latentgraph.files.rows import TableRow, at_row, column_key, is_blank, read_rows, written

log = logging.getLogger(__name__)

Claims = str | Path | Claim | Iterable[str | Claim]
Column = str | int | None  # a name, or a number from 1 in a table with no header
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

LIAR_ID = re.compile(r"\d+\.json")
LIAR_WIDTH = 14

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
    text_column: Column = None,
    label_column: Column = None,
    id_column: Column = None,
    label_map: LabelMap | None = None,
    no_labels: bool = False,
    paper_selection: bool = False,
    sample: int | None = None,
    seed: int = 0,
    limit: int | None = None,
) -> list[Claim]:
    """Reads a claim file. The whole file is checked, whatever is selected.

    Args:
        path: A .csv, .tsv, .json, .jsonl, .parquet, .xlsx or .txt file, or its .gz.
        text_column, label_column, id_column: The columns of the claims, their gold labels and
            their ids, by name or, with no header, by number from 1. Default: the usual names.
        label_map: What labels mean, such as `{"mostly-true": True, "half-true": None}` or
            `"mostly-true=true,half-true=none"`. It overrides the built-in spellings.
        no_labels: Leave every claim without a gold label.
        paper_selection: Keep only claims of 35 to 120 characters that are true or false.
        sample, seed: Then keep this many, drawn at random with this seed.
        limit: Then keep the first so many.

    Returns:
        One `Claim` for each distinct text.
    """
    rows = claim_rows(path, text_column, label_column, id_column, label_map, no_labels)
    claims = _distinct(rows)
    return select(claims, paper_selection=paper_selection, sample=sample, seed=seed, limit=limit)


def claim_rows(
    path: str | Path,
    text_column: Column = None,
    label_column: Column = None,
    id_column: Column = None,
    label_map: LabelMap | None = None,
    no_labels: bool = False,
) -> list[Claim]:
    """One claim for each row, repeats included."""
    if no_labels and (label_column or label_map):
        raise LatentGraphError("--no-labels goes with neither --label-column nor --label-map.")
    path, mapped = Path(path).expanduser(), gold.read_label_map(label_map)
    meanings = gold.LABELS | mapped
    named = text_column is not None and not str(text_column).isdecimal()
    rows = read_rows(path, [str(text_column)]) if named else read_rows(path, TEXT_COLUMNS, _is_data)
    top = list(islice(rows, ROWS_FOR_COLUMNS))
    if not top:
        raise LatentGraphError(f"{path} holds no claims.")
    with at_row(path, top[0].number):
        columns = _columns(top, text_column, label_column, id_column, meanings)
        if not no_labels and label_column is None:
            _check_guessed_labels(top, columns, mapped)
    claims, doubtful = [], []
    unknown: dict[str, tuple[int, str]] = {}  # by spelling: its first row, and how it is written
    for row in chain(top, rows):
        with at_row(path, row.number):
            _refuse_joined_rows(row, columns, meanings)
            claims.append(claim := _claim(row, columns, meanings, no_labels))
        if row.unquoted:
            doubtful.append(row.number)
        if claim.source_label and spelling(claim.source_label) not in meanings:
            unknown.setdefault(spelling(claim.source_label), (row.number, claim.source_label))
    if unknown:
        with at_row(path, min(unknown.values())[0]):
            raise gold.unknown_labels([label for _, label in unknown.values()])
    if doubtful:
        log.warning(
            "%s: quotes join several lines into one claim, in %d places from row %d. If each line "
            "is a claim, remove those quotes or save the claims as .txt.",
            *(path, len(doubtful), doubtful[0]),
        )
    return claims


def as_claims(claims: Claims) -> list[Claim]:
    """A file's claims, or a list's."""
    found = read_claims(claims) if isinstance(claims, str | Path) else claims_from(claims)
    if not found:
        raise LatentGraphError("There are no claims. Give at least one, or a file of them.")
    return found


def claims_from(items: Claim | Iterable[str | Claim]) -> list[Claim]:
    items = [items] if isinstance(items, str | Claim) else items
    claims = (item if isinstance(item, Claim) else Claim(item) for item in items)
    return _distinct(list(map(clean_claim, claims)))


def clean_claim(claim: Claim) -> Claim:
    """For a claim made in Python, whose label may be 1, "false" or NaN."""
    return replace(claim, text=clean_text(claim.text), gold=gold.read_label(claim.gold))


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
        claims = sorted(claims, key=lambda claim: _random_key(claim, seed))[:sample]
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


def has_label(claim: Claim) -> bool:
    """NOT ENOUGH INFO is a label, though it gives no gold. An empty cell, NA or null is none."""
    return claim.gold is not None or spelling(claim.source_label) not in gold.MISSING


def _random_key(claim: Claim, seed: int) -> bytes:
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
    labelled = (c for c in group if has_label(c))
    return {claim.gold: claim for claim in reversed(list(labelled))}


def _merged(group: list[Claim]) -> Claim:
    verdicts = list(_verdicts(group).values())
    if len(verdicts) < 2:
        return (verdicts or group)[0]
    labels = sorted(claim.source_label or str(claim.gold).lower() for claim in verdicts)
    return replace(group[0], gold=None, source_label=" / ".join(labels))


def _is_data(table: list[Sequence[Any]]) -> bool:
    """A row of data may have a cell such as `text`. Its own claim then gives it away, by being
    longer than the supposed claims. A row that also names a label or id column is a header.
    """
    first, *below = ([written(cell) or "" for cell in row] for row in table)
    keys = list(map(column_key, first))
    if _column(keys, None, LABEL_COLUMNS + ID_COLUMNS):
        return False
    at = keys.index(_column(keys, None, TEXT_COLUMNS) or "")
    usual = median([len(row[at]) for row in below if at < len(row)] or [0])
    return any(" " in cell and len(cell) > usual for cell in first[:at] + first[at + 1 :])


def _refuse_joined_rows(row: TableRow, columns: Columns, meanings: Meanings) -> None:
    """Stray quotes can pair up across lines. Each of those lines then has a label of its own."""
    labels = [spelling(line.get(columns.label)) for line in row.unquoted if columns.label]
    # The label of a true cell of several lines is on one line alone.
    if sum(label in meanings and label != "" for label in labels) > 1:
        raise LatentGraphError(
            f"Quotes join {len(labels)} lines that each look like a row. Write a quote that is "
            'part of a cell twice, and put the cell in quotes: """Heroes is an album".'
        )


def _claim(row: TableRow, columns: Columns, meanings: Meanings, no_labels: bool) -> Claim:
    values = row.values
    if columns.width and not all(map(is_blank, list(values.values())[columns.width :])):
        raise LatentGraphError("More cells than in the first row. Add a header, and check quotes.")
    label = values.get(columns.label) if columns.label and not no_labels else None
    source_id = written(values.get(columns.id)) if columns.id else None
    text = clean_text(values.get(columns.text))
    return Claim(text, meanings.get(spelling(label)), source_id, written(label))


def _columns(
    top: list[TableRow], text: Column, label: Column, id: Column, meanings: Meanings
) -> Columns:
    present = list(dict.fromkeys(name for row in top for name in row.values))
    headerless = all(name.isdecimal() for name in present)
    if headerless and text is None:
        found = _unnamed_columns(top, meanings)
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
    return Columns(text_key, label_key, _column(present, id, ID_COLUMNS))


def _check_guessed_labels(top: list[TableRow], columns: Columns, mapped: Meanings) -> None:
    if columns.label is None:
        if mapped:
            raise LatentGraphError("No column of labels to map. Name it with --label-column.")
        present = dict.fromkeys(name for row in top for name in row.values)
        if others := [name for name in present if name not in ("", columns.text, columns.id)]:
            listed = ", ".join(others[:9])
            log.info("No gold labels read. If %s holds them, use --label-column.", listed)
    elif columns.label == "claimlabel":
        # CLIMATE-FEVER has four classes, so numbers there need not mean true and false.
        unmapped = {spelling(row.values.get(columns.label)) for row in top} - mapped.keys()
        if any(map(str.isdecimal, unmapped)):
            raise LatentGraphError(
                "claim_label holds class numbers. Say what each means, as in --label-map "
                "'0=true,1=false,2=none,3=none', or confirm that 1 is true and 0 is false with "
                "--label-column claim_label."
            )


def _column(present: list[str], named: Column, usual: Sequence[str]) -> str | None:
    if named is None:
        return next((key for key in map(column_key, usual) if key in present), None)
    if column_key(named) not in present:
        raise LatentGraphError(f"No column {named!r}. There are: {', '.join(present[:20])}.")
    return column_key(named)


def _unnamed_columns(top: list[TableRow], meanings: Meanings) -> Columns:
    """Without a header, only LIAR, or claims alone or beside a label and an id, are clear."""
    if len(top[0].values) == LIAR_WIDTH and LIAR_ID.fullmatch(str(top[0].values.get("1"))):
        return Columns(text="3", label="2", id="1", width=LIAR_WIDTH)
    cells = {name: [row.values.get(name) for row in top] for name in top[0].values}
    filled = [name for name in cells if not all(map(is_blank, cells[name]))]
    if len(filled) == 1:
        first, *rest = (str(cell).strip() for cell in cells[filled[0]])
        if first.isidentifier() and any(" " in cell for cell in rest):
            raise LatentGraphError(
                f"Is {first[:40]!r} a header? Remove it, or name it with --text-column in a .csv."
            )
        return Columns(filled[0], None, None, len(cells))
    labels = [name for name in filled if all(spelling(cell) in meanings for cell in cells[name])]
    others = [name for name in filled if name not in labels]
    texts = [name for name in others if any(" " in str(cell).strip() for cell in cells[name])]
    ids = [name for name in others if name not in texts]
    if len(texts) != 1 or len(labels) != 1 or len(ids) > 1:
        raise LatentGraphError(
            "Cannot tell which columns hold the claims and labels. Add a header such as "
            "claim,label, or give --text-column and --label-column a name or a number from 1."
        )
    return Columns(texts[0], labels[0], ids[0] if ids else None, len(cells))
