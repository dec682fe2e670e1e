"""What a language model knows about a claim, layer by layer, as a temporal knowledge graph."""

from importlib import import_module
from typing import TYPE_CHECKING

# A public name has a line here, which editors and type checkers read, and one in _HOMES.
if TYPE_CHECKING:
    from latentgraph.analysis.browse import runs as runs
    from latentgraph.analysis.browse import show as show
    from latentgraph.analysis.divergence import divergence as divergence
    from latentgraph.analysis.queries import query as query
    from latentgraph.analysis.report.report import report as report
    from latentgraph.analysis.report.report import side_by_side as side_by_side
    from latentgraph.analysis.truth_results import load_result as load_result
    from latentgraph.analysis.truth_results import truth_results as truth_results
    from latentgraph.core.errors import LatentGraphError as LatentGraphError
    from latentgraph.core.records import Claim as Claim
    from latentgraph.exports.export import export as export
    from latentgraph.exports.report_folder import write_report as write_report
    from latentgraph.figures.claim_view import view as view
    from latentgraph.files.claims import read_claims as read_claims
    from latentgraph.files.dumps import dump as dump
    from latentgraph.ingest.demo import demo as demo
    from latentgraph.ingest.imports import import_readings as import_readings
    from latentgraph.ingest.pipeline import ingest_claims as ingest_claims
    from latentgraph.ingest.pipeline import preview_claims as preview_claims
    from latentgraph.ingest.service import serve as serve
    from latentgraph.ingest.submitting import submit as submit
    from latentgraph.ingest.thresholds import threshold as threshold
    from latentgraph.ingest.validation import validate as validate
    from latentgraph.model.loading import load_model as load_model
    from latentgraph.store.deleting import delete as delete
    from latentgraph.store.submissions import is_served as is_served
    from latentgraph.store.submissions import submissions as submissions
    from latentgraph.truth.probing import probe as probe
    from latentgraph.truth.scoring import score_claims as score_claims
    from latentgraph.truth.steering import steer as steer
    from latentgraph.truth.tracing import trace as trace
    from latentgraph.workbench.capturing import states as states
    from latentgraph.workbench.locating import locate as locate
    from latentgraph.workbench.reading import read as read
    from latentgraph.workbench.verifying import verify as verify

# Imported on first use, so that asking for help or running a query never pays for torch.
_HOMES = {
    "LatentGraphError": "core.errors",
    "Claim": "core.records",
    "read_claims": "files.claims",
    "ingest_claims": "ingest.pipeline",
    "preview_claims": "ingest.pipeline",
    "serve": "ingest.service",
    "submit": "ingest.submitting",
    "submissions": "store.submissions",
    "is_served": "store.submissions",
    "demo": "ingest.demo",
    "validate": "ingest.validation",
    "load_model": "model.loading",
    "import_readings": "ingest.imports",
    "threshold": "ingest.thresholds",
    "dump": "files.dumps",
    "delete": "store.deleting",
    "query": "analysis.queries",
    "divergence": "analysis.divergence",
    "runs": "analysis.browse",
    "show": "analysis.browse",
    "report": "analysis.report.report",
    "side_by_side": "analysis.report.report",
    "write_report": "exports.report_folder",
    "view": "figures.claim_view",
    "export": "exports.export",
    "states": "workbench.capturing",
    "read": "workbench.reading",
    "locate": "workbench.locating",
    "verify": "workbench.verifying",
    "trace": "truth.tracing",
    "probe": "truth.probing",
    "steer": "truth.steering",
    "score_claims": "truth.scoring",
    "truth_results": "analysis.truth_results",
    "load_result": "analysis.truth_results",
}

if not TYPE_CHECKING:  # or else a checker would accept any name
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from latentgraph.core.arguments import checked

        found = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        if isinstance(found, type):
            return found
        return checked(found)

    def __dir__():
        return __all__
