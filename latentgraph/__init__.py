"""What a language model knows about a claim, layer by layer, as a temporal knowledge graph."""

from importlib import import_module
from typing import Any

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
    "load_model": "model.loading",
    "import_readings": "ingest.imports",
    "dump": "files.dumps",
    "delete": "store.runs",
    "query": "analysis.queries",
    "runs": "analysis.browse",
    "show": "analysis.browse",
    "report": "analysis.report.report",
    "side_by_side": "analysis.report.report",
    "write_report": "exports.report_folder",
    "view": "figures.view",
    "export": "exports.export",
    "trace": "truth.tracing",
    "probe": "truth.probing",
    "steer": "truth.steering",
    "score_claims": "truth.scoring",
    "truth_results": "analysis.truth_results",
    "load_result": "analysis.truth_results",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
