"""How claims are to be decoded, as a user asks for it."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice, parse_layers
from latentgraph.core.records import Prompts, Run
from latentgraph.methods.weights import TokenSet
from latentgraph.model import DEFAULT_MODEL

if TYPE_CHECKING:
    from latentgraph.methods.paper import Reader
    from latentgraph.model.model import Model

Method = Literal["paper", "tokens"]
TARGET_LAYERS = {"paper": 0, "tokens": 2}  # docs/results.md says how the latter was chosen
MOST_NEW_TOKENS = 2000
LIBRARIES = ("latentgraph", "torch", "transformers", "tokenizers", "spacy")


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: "str | Path | Model" = DEFAULT_MODEL
    revision: str | None = None
    device: str | None = None
    dtype: str | None = None
    trust_remote_code: bool = False
    method: Method = "paper"
    layers: LayerChoice | None = None
    max_new_tokens: int = 100
    token_set: TokenSet = "last"
    target_layer: int | None = None
    prompts: str | Path | Prompts | None = None
    tagger: str | None = None
    attention: bool = False
    batch: int | None = None

    def __post_init__(self) -> None:
        for name, choices in {"method": get_args(Method), "token_set": get_args(TokenSet)}.items():
            if getattr(self, name) not in choices:
                raise LatentGraphError(f"The {name} must be one of {', '.join(choices)}.")
        if not 1 <= self.max_new_tokens <= MOST_NEW_TOKENS:
            raise LatentGraphError(f"--max-new-tokens must be from 1 to {MOST_NEW_TOKENS}.")
        if self.batch is not None and self.batch < 1:
            raise LatentGraphError("--batch must be at least 1.")
        if self.layers is not None:
            object.__setattr__(self, "layers", parse_layers(self.layers))

    def reader(self, run_name: str, memory_share: float = 1) -> "Reader":
        """Loads the prompts, the tagger and last, being slowest, the model."""
        from latentgraph.methods.prompts import read_prompts

        prompts = read_prompts(self.prompts)

        from latentgraph.methods.paper import Reader
        from latentgraph.methods.tagger import Tagger
        from latentgraph.model.loading import load_model
        from latentgraph.model.memory import batch_rows

        tagger = Tagger(self.tagger)
        model = load_model(
            self.model,
            revision=self.revision,
            device=self.device,
            dtype=self.dtype,
            trust_remote_code=self.trust_remote_code,
        )
        run = self._run(run_name, prompts, model, tagger.name)
        batch = self.batch or batch_rows(model, self.max_new_tokens, memory_share)
        return Reader(model, tagger, run, batch)

    def _run(self, name: str, prompts: Prompts, model: "Model", tagger: str) -> Run:
        from latentgraph.model.chat import prompt_format

        layers = parse_layers(self.layers or range(model.depth + 1))
        if layers[-1] > model.depth:
            raise LatentGraphError(f"{model.name} has layers 0 to {model.depth}, not {layers[-1]}.")
        target = self.target_layer
        if target is None:
            target = min(TARGET_LAYERS[self.method], model.depth - 1)
        if not 0 <= target < model.depth:  # after the last block, a patch would reach no output
            raise LatentGraphError(f"--target-layer must be from 0 to {model.depth - 1}.")
        return Run(
            name=name,
            prompts=prompts,
            method=self.method,
            model=model.name,
            revision=model.revision,
            dtype=model.dtype,
            depth=model.depth,
            layers=layers,
            max_new_tokens=self.max_new_tokens,
            tagger=tagger,
            token_set=self.token_set,
            target_layer=target,
            attention=self.attention,
            versions={library: version(library) for library in LIBRARIES},
            prompt_format=prompt_format(model),
            edited_weights=model.edited_weights(),
        )


def resumed_settings(stored: Run, given: dict[str, Any]) -> Settings:
    """The given settings, with the stored run's in the place of those that are left out."""
    if stored.method == "import":
        raise LatentGraphError(
            f"The run {stored.name!r} was imported, so no model can add to it. "
            "Name a new run with --run."
        )
    if "model" not in given and "/" not in (stored.model or ""):  # a folder's path is not stored
        raise LatentGraphError(
            f"Give --model: the run {stored.name!r} does not say where {stored.model} is."
        )
    kept = {name: value for name, value in vars(stored).items() if name in vars(Settings())}
    kept["tagger"] = stored.tagger and stored.tagger.rpartition("-")[0]  # without its version
    model = str(given.get("model", stored.model))
    if model != stored.model and not Path(model).expanduser().is_dir():
        del kept["revision"]  # it is a commit of another repository
    return Settings(**kept | given)
