"""The figures and tables of a whole run: what each shows, and when a run has it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from latentgraph.analysis.report.report import Report
from latentgraph.core.errors import LatentGraphError
from latentgraph.figures.provenance import Provenance, provenance
from latentgraph.figures.run import by_claim, by_layer, scores


@dataclass(frozen=True)
class Exhibit:
    title: str
    caption: str
    make: Callable[..., Any]
    applies: Callable[[Report], bool]
    needs: str

    def draw(self, reports: scores.Reports, **options: Any) -> Any:
        if not any(map(self.applies, scores.listed(reports))):
            raise LatentGraphError(f"“{self.title}” needs {self.needs}, and the run has none.")
        return self.make(reports, **options)


def about_reports(reports: scores.Reports) -> Provenance:
    each = [
        provenance(
            one.run, claims=len(one.claims), hide_prior=one.hide_prior, resampling_seed=one.seed
        )
        for one in scores.listed(reports)
    ]
    return each[0] if len(each) == 1 else {"runs": each}


def _has(table: str, column: str) -> Callable[[Report], bool]:
    return lambda report: bool(report.tables[table][column].fillna(0).any())


_READINGS = (_has("layers", "claims"), "readings")
_READABLE = (_has("layers", "readable"), "a readable layer")
_CLUSTERED = (_has("claims", "x"), "claims whose readings differ")

FIGURES = {
    "confusion": Exhibit(
        "Confusion matrix",
        "Answers against gold labels, as claims and as a share of each row. An invalid answer has "
        "no label.",
        by_claim.confusion,
        _has("confusion", "claims"),
        "answers with gold labels",
    ),
    "readability": Exhibit(
        "Readings by layer",
        "Readings that have a fact, that name an entity of the claim, and that leak an in-context "
        "example. Bands are 95% intervals over claims.",
        by_layer.readability,
        *_READINGS,
    ),
    "faithfulness": Exhibit(
        "Identification",
        "How often a reading's facts pick out its own claim. Without echo, only the words that "
        "the answer adds to the claim count. An unreadable reading is a blind guess.",
        by_layer.faithfulness,
        _has("layers", "chance"),
        "readings of a second claim",
    ),
    "echo": Exhibit(
        "Echo and new facts",
        "The facts of readable readings: those made only of the claim's words, those that the "
        "controls give too, other facts about an entity of the claim, and the rest.",
        by_layer.echo,
        *_READABLE,
    ),
    "similarity": Exhibit(
        "Similarity of consecutive layers",
        "Equation 3 between each layer's graph and the one before, over the claims for which both "
        "are readable, with its 95% interval. Markers are MeanShift clusters. Dotted lines are "
        "the transitions that hold under resampling and exceed the noise.",
        by_layer.similarity,
        _has("layers", "pairs"),
        "two readable layers in a row",
    ),
    "matrix": Exhibit(
        "Similarity of all layers",
        "Equation 3 for each pair of layers, over the claims for which both are readable. It is "
        "the mean best match of G's nodes in G′, so it is not symmetric.",
        by_layer.matrix,
        *_READABLE,
    ),
    "claim_map": Exhibit(
        "Map of claims",
        "Claims that lie close together have graphs that evolve alike. Rings mark the claims "
        "nearest to each cluster's centre.",
        by_claim.claim_map,
        *_CLUSTERED,
    ),
    "claim_curves": Exhibit(
        "Clusters of claims by layer",
        "The four measures by which claims are clustered, as each cluster's mean.",
        by_claim.claim_curves,
        *_CLUSTERED,
    ),
    "attention": Exhibit(
        "Attention to the prompt's parts",
        "Where each prompt's last token looks, as a mean over heads and claims. For the target "
        "prompt it is a mean over blocks too.",
        by_layer.attention,
        _has("attention", "claims"),
        "attention recorded by `latentgraph ingest --attention`",
    ),
}
TABLES = {
    "metrics": Exhibit(
        "Verdicts",
        "The unpatched answers against the gold labels. Self-consistency is the share of a claim's "
        "layers with the answer's label, as mean ± standard deviation, by that label. The "
        "baseline always answers the commoner gold label.",
        scores.metrics,
        _has("metrics", "claims"),
        "answers with labels",
    ),
    "trust": Exhibit(
        "Faithfulness",
        "Shares of all readings, and of the facts of readable readings, over all layers.",
        scores.trust,
        *_READINGS,
    ),
}
