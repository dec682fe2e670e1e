"""Options that say which claims to decode and how, for `ingest`, `serve` and `submit`."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.ingest import settings
from latentgraph.methods import weights

File = Annotated[Path | None, Argument(help="A file of claims.")]
Texts = Annotated[list[str] | None, Option(help="A claim's text. Repeatable.")]
Limit = Annotated[int | None, Option(help="Only the first N claims.")]
Sample = Annotated[int | None, Option(help="Only N claims, drawn at random.")]
Seed = Annotated[int, Option(help="The sample's seed.")]
PaperSelection = Annotated[
    bool, Option("--paper-selection", help="Only verifiable claims of 35 to 120 characters.")
]
IdColumn = Annotated[str | None, Option(help="The column that holds the claims' ids.")]

Run = Annotated[
    str | None, Option(help="The run's name. Default: the store's one run, else the model's.")
]
Method = Annotated[
    settings.Method, Option(help="Patch in the sum of the weighted tokens, or each on its own.")
]
MaxNewTokens = Annotated[int, Option(help="The longest reading, in tokens.")]
TokenSet = Annotated[
    weights.TokenSet,
    Option(help="Weigh the last token of nouns and verbs, all their tokens, or every token."),
]
TargetLayer = Annotated[
    int | None, Option(help="The layer to patch into. Default: 0, or 2 for --method tokens.")
]
Attention = Annotated[
    bool, Option("--attention", help="Also store attention to each part of the prompts.")
]
Tagger = Annotated[
    str | None, Option(help="A spaCy pipeline's name or folder. Default: en_core_web_sm.")
]
Batch = Annotated[
    int | None, Option(help="Rows decoded at a time. Default: what free memory allows.")
]


def chosen_claims(context: Context) -> list[Claim]:
    """With a file, the selection applies to it alone."""
    from latentgraph.files.claims import claims_from, read_claims, select

    given = context.params
    file_options = ("text_column", "label_column", "id_column", "label_map", "no_labels")
    columns = {name: given[name] for name in file_options}
    selection = {name: given[name] for name in ("paper_selection", "sample", "seed", "limit")}
    claims = claims_from(given["claim"] or [])
    if given["file"]:
        return claims + read_claims(given["file"], **columns, **selection)
    if any(columns.values()):
        raise LatentGraphError("The options on columns and labels need a file of claims.")
    return claims and select(claims, **selection)


def chosen_settings(context: Context) -> dict[str, Any]:
    """Only those that were typed: for a run that exists, the others are its own."""
    names = (field.name for field in fields(settings.Settings))
    return {
        name: context.params[name]
        for name in names
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT"
    }
