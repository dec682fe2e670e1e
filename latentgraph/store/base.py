"""What both engines offer."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from latentgraph.core.errors import LatentGraphError

FORMAT = 2
INDEXED = ("Run", "Claim", "Concept", "Tally", "Submission")  # the labels looked up by lg_id
READ_ONLY = "Queries can only read. `latentgraph delete` removes a run."
AGAIN = "and run the same command again; what was stored is kept."

Params = Mapping[str, Any]
Statement = tuple[str, Params]


@dataclass(frozen=True)
class Limits:
    seconds: float = 1800
    rows: int = 10_000_000
    gives_way: bool = False  # may go on in a copy of an embedded store, if others wait for it

    def too_slow(self) -> LatentGraphError:
        return LatentGraphError(
            f"The query ran past its limit of {self.seconds:g} s. Narrow it, or raise --timeout."
        )


DEFAULT_LIMITS = Limits()


class Store(ABC):
    """Writers take turns on both engines, so a statement may check what is there and then add."""

    address: str  # never holds a password
    expected_format = FORMAT  # a store of another format takes no write

    @abstractmethod
    def read(
        self, cypher: str, params: Params | None = None, limits: Limits = DEFAULT_LIMITS
    ) -> pd.DataFrame:
        """Runs a query that the engine does not allow to write."""

    @abstractmethod
    def write(self, *statements: Statement) -> pd.DataFrame:
        """Runs the statements as one transaction, and gives the last one's result."""

    @abstractmethod
    def format(self) -> int | None:
        """None where there is no store yet."""

    @abstractmethod
    def create(self) -> None: ...

    @abstractmethod
    def add_indexes(self) -> None:
        """Adds those that the store lacks, as one of an older format does."""

    @abstractmethod
    def replace_format(self, old: int, new: int) -> None:
        """Does nothing unless the format is still `old`."""

    @abstractmethod
    def names(self, kind: str) -> set[str]:
        """Every "label", "type" or "property" that the store has, whoever wrote it."""

    def others_use_id(self, value: str) -> bool:
        """Whether data that is not latentgraph's has this as its `claim` or `id`."""
        return False

    @abstractmethod
    def read_users_query(self, cypher: str, params: Params, limits: Limits) -> pd.DataFrame:
        """As `read`, but first steers the query around the forms that this engine gets wrong."""

    def check_format(self) -> None:
        found = self.format()
        if found is None:
            raise LatentGraphError(
                f"There is no store at {self.address}. "
                "Make one with `latentgraph ingest`, or name another with --store."
            )
        if found != self.expected_format:
            raise LatentGraphError(
                f"The store at {self.address} has format {found}, and this release reads format "
                f"{FORMAT}. Upgrade latentgraph; the store was not changed."
            )

    def __repr__(self) -> str:
        return f"<Store at {self.address}>"


def as_json(params: Params | None) -> str:
    """Parameters pass through JSON, so that both engines get the same values or refuse them."""
    try:
        text = json.dumps(dict(params or {}), allow_nan=False, ensure_ascii=False, default=_listed)
        text.encode()  # raises for half a surrogate pair, which would be stored as "?"
    except (TypeError, ValueError) as error:
        raise LatentGraphError(f"The store cannot take one of these values: {error}.") from error
    return text


def _listed(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray | pd.Series):
        return value.tolist()
    if isinstance(value, set | frozenset | range):
        return list(value)
    raise TypeError(f"a {type(value).__name__} is no string, number, boolean, list or map")


def node(labels: Iterable[str], properties: Params) -> dict[str, Any]:
    return {"_labels": sorted(labels), **dict(sorted(properties.items()))}


def edge(kind: str, properties: Params) -> dict[str, Any]:
    return {"_type": kind, **dict(sorted(properties.items()))}


def table(columns: Sequence[str], rows: Iterable[Sequence[Any]], limits: Limits) -> pd.DataFrame:
    kept = list(islice(rows, limits.rows + 1))
    if len(kept) > limits.rows:
        raise LatentGraphError(
            f"The result has more than {limits.rows:,} rows. Narrow the query, or raise --max-rows."
        )
    cells = zip(*kept, strict=True) if kept else [()] * len(columns)
    return pd.DataFrame(dict(zip(columns, map(_column, cells), strict=True)))


def _column(values: Sequence[Any]) -> pd.Series:
    """Left to itself, pandas makes floats of integers that have nulls among them."""
    kinds = set(map(type, values))
    gaps = type(None) in kinds
    kinds.discard(type(None))
    dtypes = {
        int: "Int64" if gaps else "int64",
        bool: "boolean" if gaps else "bool",
        float: "float64",
        str: "str",
    }
    return pd.Series(values, dtype=dtypes.get(kinds.pop(), object) if len(kinds) == 1 else object)
