"""Readings made elsewhere, or a dump, into a store. Facts are derived from the text."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim, Control, Run
from latentgraph.facts.graph import claim_graph
from latentgraph.files.claims import clean_text
from latentgraph.files.dumps import Entry, Header, read_entries, read_header
from latentgraph.files.readings import check_order, check_output, read_outputs
from latentgraph.files.rows import at_row
from latentgraph.ingest.controls import store_controls
from latentgraph.ingest.labels import add_labels
from latentgraph.methods.prompts import read_prompts
from latentgraph.store import Address, Store, connect
from latentgraph.store.runs import (
    CLAIMS_PER_READ,
    batches,
    load_controls,
    load_decoded,
    start_run,
    stored_claims,
)
from latentgraph.store.scores import load_scores, write_scores
from latentgraph.store.writes import write_claims

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """A file that has been checked from end to end."""

    run: Run
    claims: list[Claim]
    entries: Callable[[], Iterable[Entry]]  # read anew for each pass: a dump may not fit in memory
    controls: tuple[Control, ...] = ()


def import_readings(
    path: str | Path,
    *,
    run: str | None = None,
    store: Address = None,
    prompts: str | Path | None = None,
) -> pd.DataFrame:
    """Adds the claims that the run lacks, and says how many. A dump brings its own run's name."""
    path = Path(path).expanduser()
    header = read_header(path)
    source = _dump(path, header, run, prompts) if header else _table(path, run, prompts)
    store, name = connect(store, create=True), source.run.name
    start_run(store, source.run)
    stored = stored_claims(store, name)
    controls = _missing_controls(store, source)
    if stored:
        _refuse_changes(store, name, (e for e in source.entries() if e.claim.id in stored))
        add_labels(store, name, stored, source.claims)
    store_controls(store, name, controls)
    done = 0
    for batch in batches(source.entries(), CLAIMS_PER_READ):
        new = (entry for entry in batch if entry.claim.id not in stored)
        write_claims(store, name, (claim_graph(source.run, entry) for entry in new))
        _add_scores(store, name, batch)
        done += len(batch)
        log.info("%d of %d claims done.", done, len(source.claims))
    added = sum(claim.id not in stored for claim in source.claims)
    return pd.DataFrame([{"run": name, "claims": len(source.claims), "added": added}])


def _table(path: Path, name: str | None, prompts: str | Path | None) -> Source:
    entries = [Entry(**vars(decoded)) for decoded in read_outputs(path)]
    if name is None:
        raise LatentGraphError("Name the run for these readings with --run.")
    run = Run(name, read_prompts(prompts), "import")
    return Source(run, [entry.claim for entry in entries], lambda: entries)


def _dump(path: Path, header: Header, name: str | None, prompts: str | Path | None) -> Source:
    if prompts is not None:
        raise LatentGraphError(f"{path} is a dump, which has its own prompts. Leave out --prompts.")
    claims: dict[str, Claim] = {}
    for number, entry in read_entries(path, header):
        with at_row(path, number):
            _check(entry)
            if claims.setdefault(entry.claim.id, entry.claim) is not entry.claim:
                raise LatentGraphError("An earlier row has the same claim. Remove one.")

    def entries() -> Iterator[Entry]:
        return (entry for _, entry in read_entries(path, header))

    run = header.run if name is None else replace(header.run, name=name)
    return Source(run, list(claims.values()), entries, header.controls)


def _check(entry: Entry) -> None:
    clean_text(entry.claim.text)
    check_order(entry.outputs)
    for output in entry.outputs:
        check_output(output)
    if not all(0 <= token.start <= token.end <= len(entry.claim.text) for token in entry.tokens):
        raise LatentGraphError("A token lies outside the claim's text.")
    if any(len(row.parts) != len(row.shares) for row in entry.attention):
        raise LatentGraphError("Attention needs one share for each part.")
    if entry.scores and len(entry.scores.layers) != len(entry.scores.p_true):
        raise LatentGraphError("Scores need one p_true for each layer.")


def _refuse_changes(store: Store, name: str, entries: Iterable[Entry]) -> None:
    for batch in batches(entries, CLAIMS_PER_READ):
        stored = load_decoded(store, name, [entry.claim.id for entry in batch])
        for entry, old in zip(batch, stored, strict=True):
            if changed := set(entry.outputs) - set(old.outputs):
                layer = min(output.layer for output in changed)
                raise _conflict(name, f"{entry.claim.text!r} with other readings (layer {layer})")


def _missing_controls(store: Store, source: Source) -> list[Control]:
    stored = {(c.kind, c.claim, c.layer): c for c in load_controls(store, source.run.name)}
    if any(stored.get((c.kind, c.claim, c.layer), c) != c for c in source.controls):
        raise _conflict(source.run.name, "other controls")
    return [c for c in source.controls if (c.kind, c.claim, c.layer) not in stored]


def _conflict(name: str, what: str) -> LatentGraphError:
    return LatentGraphError(
        f"The run {name!r} already has {what}. Name a new run with --run, or delete this one."
    )


def _add_scores(store: Store, name: str, entries: list[Entry]) -> None:
    scores = {entry.claim.id: entry.scores for entry in entries if entry.scores}
    scored = load_scores(store, name, scores)
    write_scores(store, name, {id: one for id, one in scores.items() if id not in scored})
