"""Readings made elsewhere, or a dump, into a store. Facts are derived afresh."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim, Control, Decoded, Run
from latentgraph.facts.curves import check_threshold
from latentgraph.facts.graph import claim_graph
from latentgraph.files.claims import clean_text
from latentgraph.files.dumps import (
    Entry,
    Section,
    dump_format,
    read_contents,
    read_entries,
    run_names,
)
from latentgraph.files.readings import check_order, check_output, read_outputs
from latentgraph.files.rows import at_row
from latentgraph.ingest.controls import store_controls
from latentgraph.ingest.labels import add_labels
from latentgraph.methods.prompts import read_prompts
from latentgraph.store import Address, Store, connect
from latentgraph.store.runs import (
    CLAIMS_PER_READ,
    batches,
    check_run,
    load_controls,
    load_decoded,
    start_run,
    stored_claims,
)
from latentgraph.store.scores import load_scores, write_scores
from latentgraph.store.submissions import enqueue, queued_claims
from latentgraph.store.truth_results import StoredResult, list_results, write_stored_result
from latentgraph.store.writes import write_claims

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """One run to add, which has been checked from end to end."""

    run: Run
    claims: list[Claim]
    entries: Callable[[], Iterable[Entry]]  # read anew for each pass: a dump may not fit in memory
    controls: tuple[Control, ...] = ()
    queued: tuple[Claim, ...] = ()


def import_readings(
    path: str | Path,
    *,
    run: str | None = None,
    store: Address = None,
    prompts: str | Path | None = None,
) -> pd.DataFrame:
    """Adds what the store lacks of a table of readings, or of a dump.

    Args:
        path: A table with the columns claim, layer and text, or a file from `dump`.
        run: The run's name. A dump has its own, which this replaces if it holds one run.
        store: The store's folder or neo4j:// address. It is created if need be.
        prompts: A TOML file of the prompts that gave a table's readings. Default: the paper's.

    Returns:
        A row for each run: its `claims` in the file, and how many of them were `added`.
    """
    path = Path(path).expanduser()
    if version := dump_format(path):
        sources, results = _dump(path, version, run, prompts)
    else:
        sources, results = [_table(path, run, prompts)], []
    store = connect(store, create=True)
    results = _missing_results(store, results)
    counts = add_runs(store, sources)
    for result in results:
        write_stored_result(store, result)
        log.info("Added the result %r.", result.name)
    return counts


def add_runs(store: Store, sources: list[Source]) -> pd.DataFrame:
    """Adds what the store lacks of each, or nothing at all if one disagrees with the store."""
    existing = run_names(store)
    for source in sources:
        if source.run.name in existing:
            _refuse_changes(store, source)
    counts = [(one.run.name, len(one.claims), _add_run(store, one)) for one in sources]
    return pd.DataFrame(counts, columns=["run", "claims", "added"])


def import_decoded(store: Store, run: Run, decoded: Iterable[Decoded]) -> None:
    """Adds readings that no method made. Those that differ from stored ones are refused."""
    entries = [Entry(**vars(one)) for one in decoded]
    source = Source(run, [entry.claim for entry in entries], lambda: entries)
    if run.name in run_names(store):
        _refuse_changes(store, source)
    _add_run(store, source)


def _add_run(store: Store, source: Source) -> int:
    """Returns the number of claims added."""
    name = source.run.name
    start_run(store, source.run)
    stored = stored_claims(store, name)
    add_labels(store, name, stored, source.claims)
    store_controls(store, name, _missing_controls(store, source))
    done = 0
    for batch in batches(source.entries(), CLAIMS_PER_READ):
        new = (entry for entry in batch if entry.claim.id not in stored)
        write_claims(store, name, (claim_graph(source.run, entry) for entry in new))
        _add_scores(store, name, batch)
        done += len(batch)
        log.info("%d of %d claims done.", done, len(source.claims))
    known = stored | queued_claims(store, name)
    enqueue(store, name, (claim for claim in source.queued if claim.id not in known))
    return sum(claim.id not in stored for claim in source.claims)


def _table(path: Path, name: str | None, prompts: str | Path | None) -> Source:
    entries = [Entry(**vars(decoded)) for decoded in read_outputs(path)]
    if name is None:
        raise LatentGraphError("Name the run for these readings with --run.")
    run = Run(name, read_prompts(prompts), "import")
    return Source(run, [entry.claim for entry in entries], lambda: entries)


def _dump(
    path: Path, version: int, name: str | None, prompts: str | Path | None
) -> tuple[list[Source], list[StoredResult]]:
    if prompts is not None:
        raise LatentGraphError(f"{path} is a dump, which has its own prompts. Leave out --prompts.")
    sections, results = read_contents(path, version)
    if name is not None and len(sections) != 1:
        raise LatentGraphError(
            f"{path} holds {len(sections)} runs, and --run can rename only one. Leave it out."
        )
    for result in results:
        try:
            result.unpacked()
        except (ValueError, TypeError, AttributeError) as error:
            raise LatentGraphError(f"{path}: the result {result.name!r} is damaged.") from error
    return [_dumped_run(path, section, name) for section in sections], results


def _dumped_run(path: Path, section: Section, name: str | None) -> Source:
    header = section.header
    if header.run.min_confidence is not None:
        with at_row(path, section.row):
            check_threshold(header.run.min_confidence, "The run's min_confidence")
    claims: dict[str, Claim] = {}
    for number, entry in read_entries(path, section):
        with at_row(path, number):
            _check(entry)
            _check_curves(entry, header.run)
            if claims.setdefault(entry.claim.id, entry.claim) is not entry.claim:
                raise LatentGraphError("An earlier row has the same claim. Remove one.")

    def entries() -> Iterator[Entry]:
        return (entry for _, entry in read_entries(path, section))

    run = header.run if name is None else replace(header.run, name=name)
    return Source(run, list(claims.values()), entries, header.controls, header.queued)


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


def _check_curves(entry: Entry, run: Run) -> None:
    if entry.curves and run.min_confidence is None:
        raise LatentGraphError("The claim has curves, so its run needs a min_confidence.")
    layers = {output.layer for output in entry.outputs}
    for curve in entry.curves:
        names = curve.subject, curve.relation, curve.object
        needs = {
            "a subject, a relation and an object": all(name.strip() for name in names),
            "one confidence for each layer": 0 < len(curve.layers) == len(curve.confidences),
            "layers that the claim has, each once": (
                len(layers.intersection(curve.layers)) == len(curve.layers)
            ),
            "confidences from 0 to 1": all(0 <= value <= 1 for value in curve.confidences),
        }
        for need, met in needs.items():
            if not met:
                raise LatentGraphError(f"The curve {names!r} is damaged: it needs {need}.")


def _missing_results(store: Store, results: list[StoredResult]) -> list[StoredResult]:
    stored = list_results(store).set_index("name")["settings"].to_dict()
    for result in results:
        if stored.get(result.name, result.settings) != result.settings:
            raise LatentGraphError(
                f"The store has a result {result.name!r} that was made with other settings. "
                "Import into another store, or remove it with `latentgraph truth delete`."
            )
    return [result for result in results if result.name not in stored]


def _refuse_changes(store: Store, source: Source) -> None:
    name = source.run.name
    check_run(store, source.run)
    _missing_controls(store, source)  # refuses those that differ
    known = stored_claims(store, name)
    entries = (entry for entry in source.entries() if entry.claim.id in known)
    for batch in batches(entries, CLAIMS_PER_READ):
        stored = load_decoded(store, name, [entry.claim.id for entry in batch])
        for entry, old in zip(batch, stored, strict=True):
            if changed := set(entry.outputs) - set(old.outputs):
                layer = min(output.layer for output in changed)
                raise _conflict(name, f"{entry.claim.text!r} with other readings (layer {layer})")
            if entry.curves != old.curves:
                raise _conflict(name, f"{entry.claim.text!r} with other curves")


def _missing_controls(store: Store, source: Source) -> list[Control]:
    stored = {(c.kind, c.claim, c.layer): c for c in load_controls(store, source.run.name)}
    if any(stored.get((c.kind, c.claim, c.layer), c) != c for c in source.controls):
        raise _conflict(source.run.name, "other controls")
    return [c for c in source.controls if (c.kind, c.claim, c.layer) not in stored]


def _conflict(name: str, what: str) -> LatentGraphError:
    return LatentGraphError(
        f"The run {name!r} already has {what}. Name a new run, or delete this one."
    )


def _add_scores(store: Store, name: str, entries: list[Entry]) -> None:
    scores = {entry.claim.id: entry.scores for entry in entries if entry.scores}
    scored = load_scores(store, name, scores)
    write_scores(store, name, {id: one for id, one in scores.items() if id not in scored})
