"""Pairs of claims, from a table with a column for each side or from Python."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from latentgraph.core.errors import LatentGraphError
from latentgraph.files.claims import clean_text
from latentgraph.files.rows import at_row, read_rows

Pair = tuple[str, str]
Pairs = str | Path | Iterable[Pair]
TRUE_AND_FALSE = ("true", "false")


def read_pairs(pairs: Pairs, headers: Sequence[Pair] = (TRUE_AND_FALSE,)) -> list[Pair]:
    """In their order, repeats included. A file has the two columns of one of the `headers`."""
    if isinstance(pairs, str | Path):
        found = _pairs_in(Path(pairs).expanduser(), headers)
    else:
        found = [(clean_text(first), clean_text(second)) for first, second in pairs]
    if not found:
        raise LatentGraphError("There are no pairs.")
    return found


def columns_of(path: Path, headers: Sequence[Pair]) -> Pair:
    """The one of the `headers` that the file has."""
    first = next(read_rows(path, [name for name, _ in headers]), None)
    if first is None:
        raise LatentGraphError(f"{path} holds no pairs.")
    for header in headers:
        if first.values.keys() >= set(header):
            return header
    wanted = ", or ".join(" and ".join(header) for header in headers)
    raise LatentGraphError(f"{path} needs a header with the columns {wanted}.")


def _pairs_in(path: Path, headers: Sequence[Pair]) -> list[Pair]:
    (first, second), pairs = columns_of(path, headers), []
    for row in read_rows(path, [first]):
        with at_row(path, row.number):
            pairs.append((clean_text(row.values.get(first)), clean_text(row.values.get(second))))
    return pairs
