"""The list of figures and tables. `--help` reads it, so each is imported only when it is used."""

from pkgutil import resolve_name

from latentgraph.core.errors import LatentGraphError
from latentgraph.figures.exhibit import Exhibit

# By subject, each name with its Exhibit as "module:NAME" in this folder. Pages keep this order.
LISTED: dict[str, dict[str, str]] = {
    "a claim": {  # drawn from a View
        "strip": "strip:STRIP",
        "confidence": "confidence:CONFIDENCE",
        "timeline": "timeline:TIMELINE",
        "verdict": "timeline:VERDICT",
        "grid": "strip:GRID",
        "readings": "claim_tables:READINGS",
        "facts": "claim_tables:FACTS",
    },
    "a query": {  # from its result, a DataFrame
        "contrast": "results.contrast:CONTRAST",
        "line": "results.charts:LINE",
        "bar": "results.charts:BAR",
    },
    "pairs": {"divergence": "results.divergence:DIVERGENCE"},  # from the table of `divergence`
    "a run": {  # from a Report
        "confusion": "run.by_claim:CONFUSION",
        "readability": "run.by_layer:READABILITY",
        "faithfulness": "run.by_layer:FAITHFULNESS",
        "echo": "run.by_layer:ECHO",
        "similarity": "run.by_layer:SIMILARITY",
        "matrix": "run.by_layer:MATRIX",
        "claim_map": "run.by_claim:CLAIM_MAP",
        "claim_curves": "run.by_claim:CLAIM_CURVES",
        "attention": "run.by_layer:ATTENTION",
    },
    "runs": {  # from a list of Reports
        "comparison": "run.comparison:COMPARISON",
        "metrics": "run.scores:METRICS",
        "trust": "run.scores:TRUST",
        "onsets": "run.scores:ONSETS",
    },
    # from a Result of that command
    "truth trace": {"trace": "truth.results:TRACE"},
    "truth probe": {
        "accuracy": "truth.probes:ACCURACY",
        "generalisation": "truth.probes:GENERALISATION",
        "pca": "truth.probes:PCA",
        "emergence": "truth.probes:EMERGENCE",
    },
    "truth steer": {"steering": "truth.results:STEERING"},
    "truth score": {"scores": "truth.results:SCORES"},
    "verify": {"evidence": "truth.workbench:EVIDENCE"},
    "locate": {"location": "truth.workbench:LOCATION"},
}
NAMES = [name for names in LISTED.values() for name in names]


def subject_of(name: str) -> str:
    for subject, names in LISTED.items():
        if name in names:
            return subject
    raise LatentGraphError(f"There is no figure {name!r}. Choose from {', '.join(NAMES)}.")


def exhibit_named(name: str) -> Exhibit:
    return resolve_name(f"{__package__}.{LISTED[subject_of(name)][name]}")


def exhibits_of(subject: str) -> dict[str, Exhibit]:
    return {name: exhibit_named(name) for name in LISTED[subject]}
