"""Where a figure or a file comes from: the model, its revision, the settings and the claim."""

import hashlib
import json
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from latentgraph.core.records import Claim, Run

Provenance = dict[str, Any]  # flat, with values that JSON can hold


def provenance(run: Run | None, claim: Claim | None = None, **more: Any) -> Provenance:
    """Settings that the run does not know are left out. Prompts and questions are digests."""
    about = {
        **(_settings(run) if run else {}),
        "claim": claim and claim.text,
        "claim_id": claim and claim.id,
        **more,
        "exported_by": f"latentgraph {version('latentgraph')}",
    }
    return {key: value for key, value in about.items() if value is not None}


def _settings(run: Run) -> Provenance:
    settings = asdict(run)
    settings |= settings.pop("options")
    digests = {name: digest(settings[name]) for name in ("prompts", "questions") if settings[name]}
    return {"run": settings.pop("name"), **settings, **digests}


def digest(value: Any) -> str:
    return f"sha256:{hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]}"


def as_text(about: Provenance) -> str:
    """One line of JSON, which no character of a claim can break."""
    text = json.dumps(about, ensure_ascii=False, default=str)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
