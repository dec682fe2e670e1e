"""What a figure or a table declares. Its subject is given by its place in catalogue.py."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from latentgraph.core.errors import LatentGraphError

Section = Literal["Layers", "Faithfulness", "Verdicts", "Claims", "Attention"]


@dataclass(frozen=True)
class Exhibit:
    """Its formats follow from which of `picture`, `scene` and `table` it has."""

    title: str
    caption: str
    picture: Callable | None = None  # (subject, *, width, theme) -> a matplotlib Figure
    _: KW_ONLY
    scene: Callable | None = None  # the picture as a Scene, which TikZ can paint too
    table: Callable | None = None  # (subject) -> a DataFrame
    applies: Callable[[Any], bool] = lambda subject: True
    needs: str = ""  # what a subject lacks where it does not apply
    section: Section = "Layers"  # of the report's page and the dashboard's Run page
    takes: tuple[str, ...] = ()  # keywords of a truth figure: layer, or layers and statements

    def check(self, subject: Any) -> None:
        if not self.applies(subject):
            raise LatentGraphError(f"“{self.title}” needs {self.needs}, and the run has none.")

    def draw(self, subject: Any, **options: Any) -> Any:
        """The picture, or the table of an exhibit that has no picture."""
        self.check(subject)
        make = self.picture or self.table
        assert make, "An exhibit needs a picture or a table."
        return make(subject, **options)
