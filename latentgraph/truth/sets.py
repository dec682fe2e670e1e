"""Sets of labelled statements, from claim files or from Python."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.files.claims import Column, claim_rows, claims_from, clean_claim
from latentgraph.files.gold import LabelMap
from latentgraph.files.rows import unpacked_name
from latentgraph.truth.generated import generated_sets

log = logging.getLogger(__name__)

Sets = dict[str, list[Claim]]  # by name; rows keep their order and their repeats
Sources = str | Path | Iterable[str | Path] | Mapping[str, Iterable[Claim]]
MOST_SETS = 24


def read_sets(
    sources: Sources,
    *,
    text_column: Column = None,
    label_column: Column = None,
    label_map: LabelMap | None = None,
    group_column: Column = None,
    sample: int | None = None,
    seed: int = 0,
) -> Sets:
    """The rows that have a gold label; with no source, the generated sets.

    A row's `source_id` is its group, where the user has named one.
    """
    if sample is not None and sample < 1:
        raise LatentGraphError(f"The sample must be at least 1, not {sample}.")
    if isinstance(sources, Mapping):
        found = {
            name: [clean_claim(Claim(row.text, row.gold)) for row in rows]
            for name, rows in sources.items()
        }
    else:
        found = {
            name: _rows(path, text_column, label_column, group_column, label_map)
            for name, path in _named(sources).items()
        }
    if len(found) > MOST_SETS:
        raise LatentGraphError(f"There are {len(found)} sets, and the limit is {MOST_SETS}.")
    found = found or generated_sets()
    return {name: _sampled(_labelled(name, rows), sample, seed) for name, rows in found.items()}


def _named(paths: str | Path | Iterable[str | Path]) -> dict[str, Path]:
    files = dict.fromkeys(map(Path, [paths] if isinstance(paths, str | Path) else paths))
    stems = {file: unpacked_name(file).stem for file in files}
    uses = Counter(stems.values())
    return {stem if uses[stem] == 1 else str(file): file for file, stem in stems.items()}


def _rows(
    path: Path, text: Column, label: Column, group: Column, label_map: LabelMap | None
) -> list[Claim]:
    rows = claim_rows(path, text, label, id_column=group, label_map=label_map)
    return rows if group else [replace(row, source_id=None) for row in rows]


def _labelled(name: str, rows: list[Claim]) -> list[Claim]:
    settled = {claim.text for claim in claims_from(rows) if claim.gold is not None}
    kept = [row for row in rows if row.text in settled and row.gold is not None]
    if len({row.gold for row in kept}) < 2:
        raise LatentGraphError(
            f"{name} needs both true and false statements. Check its labels, or --label-column."
        )
    if len(kept) < len(rows):
        log.info(
            "%s: leaving out %d rows with no true or false label.", name, len(rows) - len(kept)
        )
    return kept


def _sampled(rows: list[Claim], sample: int | None, seed: int) -> list[Claim]:
    """By row number, so that a file and its negations stay aligned."""
    if sample is None or sample >= len(rows):
        return rows
    return [rows[number] for number in sorted(random.Random(seed).sample(range(len(rows)), sample))]
