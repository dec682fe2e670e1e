"""What an export was asked to show. An option that would be ignored is refused."""

from dataclasses import dataclass, fields
from pathlib import Path

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice
from latentgraph.files.pairs import Pairs
from latentgraph.store.base import Params


@dataclass(frozen=True)
class Choice:
    """Each field is named after its option of `latentgraph export`."""

    run: tuple[str, ...] = ()
    claim: str | None = None
    layers: LayerChoice | None = None
    entity: str | None = None
    hops: int = 1
    query: str | Path | None = None
    param: Params | None = None
    result: str | None = None
    statements: str | None = None
    hide_prior: bool = False
    x: str | None = None
    y: tuple[str, ...] = ()
    series: str | None = None
    pairs: Pairs | None = None

    @property
    def one_run(self) -> str | None:
        if len(self.run) > 1:
            raise LatentGraphError("Only the report's tables and `comparison` take several runs.")
        return self.run[0] if self.run else None

    def allow(self, figure: str | None, *names: str) -> None:
        """Refuses any option that was given and is not among `names`."""
        given = [f.name for f in fields(self) if repr(getattr(self, f.name)) != repr(f.default)]
        for name in given:
            if name not in names:
                what = f"the figure {figure}" if figure else "this export"
                raise LatentGraphError(f"--{name.replace('_', '-')} does not apply to {what}.")
        for name, needed in (("hops", "entity"), ("param", "query")):
            if name in given and needed not in given:
                raise LatentGraphError(f"--{name} needs --{needed}.")
