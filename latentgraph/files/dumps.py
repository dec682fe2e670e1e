"""A run as JSON Lines: all that the model gave, and nothing that can be derived from it again."""

import json
import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Control, Decoded, Run
from latentgraph.core.safe_write import free_path, write_file
from latentgraph.files.rows import at_row, reading
from latentgraph.store import Address, Store, connect
from latentgraph.store.runs import (
    CLAIMS_PER_READ,
    batches,
    claim_ids,
    load_controls,
    load_decoded,
    load_run,
)
from latentgraph.store.scores import Probed, load_scores

log = logging.getLogger(__name__)

FORMAT = 1
MARK = "latentgraph_dump"
LONGEST_LINE = 64 << 20


@dataclass(frozen=True)
class Header:
    latentgraph_dump: int
    run: Run
    claims: int  # so that a file cut at the end of a line is noticed
    controls: tuple[Control, ...] = ()


@dataclass(frozen=True)
class Entry(Decoded):
    scores: Probed | None = None


def dump(
    out: str | Path, *, store: Address = None, run: str | None = None, force: bool = False
) -> Path:
    """Writes the file whole or not at all."""
    free_path(out, force)
    path = write_file(out, map(str.encode, dump_lines(store=store, run=run)), force)
    log.info("Wrote %s.", path)
    return path


def dump_lines(*, store: Address = None, run: str | None = None) -> Iterator[str]:
    store = connect(store)
    return _lines(store, load_run(store, run))


def _lines(store: Store, run: Run) -> Iterator[str]:
    ids = claim_ids(store, run.name)
    controls = sorted(load_controls(store, run.name), key=repr)
    yield _line(Header(FORMAT, run, len(ids), tuple(controls)))
    for batch in batches(ids, CLAIMS_PER_READ):
        scores = load_scores(store, run.name, batch)
        for decoded in load_decoded(store, run.name, batch):
            yield _line(Entry(**vars(decoded), scores=scores.get(decoded.claim.id)))


def read_header(path: Path) -> Header | None:
    """None where the file is no dump."""
    if path.exists() and not path.is_file():
        raise LatentGraphError(f"{path} is a folder or a pipe. Give a file.")
    with reading(path), path.open("rb") as file:
        line = file.readline(LONGEST_LINE)
    try:
        version = json.loads(line)[MARK]
    except (ValueError, RecursionError, KeyError, TypeError):
        return None
    if version != FORMAT:
        raise LatentGraphError(
            f"{path} is a dump of format {version!r}, and this release reads format {FORMAT}. "
            "Upgrade latentgraph."
        )
    with at_row(path, 1):
        return _record(Header, line.decode("utf-8-sig", "replace"))


def read_entries(path: Path, header: Header) -> Iterator[tuple[int, Entry]]:
    """Each claim with its row."""
    count = 0
    with reading(path), path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), start=1):
            if number > 1 and line.strip():
                count += 1
                with at_row(path, number):
                    entry = _record(Entry, line)
                yield number, entry
    if count != header.claims:
        raise LatentGraphError(
            f"{path} holds {count} claims, but its first row says {header.claims}. "
            "Copy it again, or correct that number."
        )


def _line(record: Header | Entry) -> str:
    return json.dumps(asdict(record), ensure_ascii=False) + "\n"


def _record(kind: type, line: str) -> Any:
    try:
        return _adapter(kind).validate_json(line, strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the row"
        raise LatentGraphError(f"The dump is damaged at {place}: {first['msg']}.") from None


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
