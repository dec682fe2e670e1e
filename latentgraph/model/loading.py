"""Loading any causal language model from Hugging Face or from a folder."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import (
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from huggingface_hub.constants import HF_HUB_ETAG_TIMEOUT
from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from torch import nn

from latentgraph.core.errors import LatentGraphError
from latentgraph.model import DEFAULT_MODEL
from latentgraph.model.checks import prepare
from latentgraph.model.memory import free_bytes
from latentgraph.model.model import Model

DTYPES = ("float32", "bfloat16", "float16")
CONFIG = "config.json"
MODEL_FILES = {".safetensors", ".bin", ".json", ".jinja", ".model", ".py"}
SMALLER = "Use a smaller model, a smaller --dtype or another --device."
NO_SUCH = "there is no such folder, nor such a model on huggingface.co. Check the name."
ADVICE = {  # a gated repository is a kind of missing one, so it comes first
    GatedRepoError: "it is gated. Accept its terms on huggingface.co, then run `hf auth login`.",
    RepositoryNotFoundError: f"{NO_SUCH} If it is private, run `hf auth login`.",
    HFValidationError: NO_SUCH,
    RevisionNotFoundError: "it has no such branch, tag or commit. Check --revision.",
    RemoteEntryNotFoundError: f"it has no {CONFIG}. Use a model that is saved for transformers.",
    LocalEntryNotFoundError: "it is neither cached nor to be had online. Check its name and the "
    "network.",
    torch.OutOfMemoryError: f"the memory ran out. {SMALLER}",
    MemoryError: f"the memory ran out. {SMALLER}",
}


def load_model(
    name: str | Path | Model = DEFAULT_MODEL,
    *,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
    trust_remote_code: bool = False,
) -> Model:
    """Loads a causal language model once, for several calls.

    Args:
        name: A Hugging Face model's name, or a folder. A loaded model is returned as it is.
        revision: The model's branch or commit. Default: main.
        device: cpu, cuda or mps. Default: the fastest present.
        dtype: float32, bfloat16 or float16. Default: bfloat16 on CUDA, else float32.
        trust_remote_code: Run the Python code that comes with the model.

    Returns:
        The model, to pass as `model=`.
    """
    if isinstance(name, Model):
        return name
    folder, place = Path(name).expanduser(), _device(device)
    source = str(folder if folder.is_dir() else name)
    if dtype not in (None, *DTYPES):
        raise LatentGraphError(f"The dtype must be one of {', '.join(DTYPES)}.")
    precision = getattr(torch, dtype or ("bfloat16" if place.type == "cuda" else "float32"))
    spread = place == torch.device("cuda") and torch.cuda.device_count() > 1
    with _explained(str(name)):
        options: dict[str, Any] = {"trust_remote_code": trust_remote_code}
        if folder.is_dir():
            commit = _digest(folder)
        else:
            commit, offline = _commit(source, revision)
            options |= {"revision": commit, "local_files_only": offline}
        config = transformers.AutoConfig.from_pretrained(source, **options)
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        if not spread:
            _check_memory(str(name), config, precision, place, trust_remote_code)
        network, report = transformers.AutoModelForCausalLM.from_pretrained(
            source,
            dtype=precision,
            device_map="auto" if spread else place,
            attn_implementation="eager",  # each architecture's own definition, soft caps included
            use_kernels=False,  # or, on a GPU, it would fetch code from the hub and run it
            output_loading_info=True,
            **options,
        )
    if report["missing_keys"]:  # transformers fills these with random numbers
        raise LatentGraphError(
            f"{name} is not a whole causal language model: it lacks the weights "
            f"{min(report['missing_keys'])}."
        )
    return wrap(folder.resolve().name if folder.is_dir() else source, commit, network, tokenizer)


def wrap(name: str, revision: str, network: Any, tokenizer: Any) -> Model:
    """Finds the network's blocks, checks it, and readies it for fast decoding."""
    network.eval().requires_grad_(False)
    depth = getattr(network.config.get_text_config(), "num_hidden_layers", None)
    lists = (m for m in network.get_decoder().modules() if isinstance(m, nn.ModuleList))
    blocks = next((list(modules) for modules in lists if len(modules) == depth), None)
    if not blocks:
        raise LatentGraphError(f"{name} cannot be patched correctly: it has no stack of blocks.")
    model = Model(name, revision, network, tokenizer, blocks)
    prepare(model)
    return model


def _device(name: str | None) -> torch.device:
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        device = torch.device(name or best)
        torch.empty(1, device=device)
    except Exception as error:
        raise LatentGraphError(f"There is no device {name!r} here. Use {best.type}.") from error
    return device


def _commit(name: str, revision: str | None) -> tuple[str, bool]:
    """Also whether the cache must serve alone. Left to itself, the client waits for every file."""
    url = hf_hub_url(name, CONFIG, revision=revision)
    try:
        get_hf_file_metadata(url, timeout=HF_HUB_ETAG_TIMEOUT)
    except Exception as error:
        path, offline = try_to_load_from_cache(name, CONFIG, revision=revision), True
        if not isinstance(path, str):
            if isinstance(error, tuple(ADVICE)):
                raise
            raise LocalEntryNotFoundError(str(error)) from error
    else:
        path, offline = hf_hub_download(name, CONFIG, revision=revision), False
    return Path(path).parent.name, offline  # the cache names each folder after its commit


def _digest(folder: Path) -> str:
    """A folder's revision is a hash of its contents, so a model trained further is another one."""
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.iterdir() if path.suffix in MODEL_FILES):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _check_memory(
    name: str, config: Any, dtype: torch.dtype, device: torch.device, trust_remote_code: bool
) -> None:
    if getattr(config, "quantization_config", None):
        return  # its size cannot be told from its shapes
    with torch.device("meta"):
        shapes = transformers.AutoModelForCausalLM.from_config(
            config, trust_remote_code=trust_remote_code
        )
    needed, free = shapes.num_parameters() * dtype.itemsize, free_bytes(device)
    if needed > free:
        raise LatentGraphError(
            f"{name} needs {needed / 1e9:.1f} GB and {device} has {free / 1e9:.1f} GB free. "
            + SMALLER
        )


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turns transformers' many ways of failing into one line."""
    try:
        yield
    except LatentGraphError:
        raise
    except Exception as error:
        cause, detail = error.__cause__ if type(error) is OSError else error, str(error).strip()
        if known := [advice for kind, advice in ADVICE.items() if isinstance(cause, kind)]:
            advice = known[0]
        elif "trust_remote_code" in detail:
            advice = "it comes with code of its own. Read that, then pass --trust-remote-code."
        else:
            advice = detail.partition("\n")[0] or repr(error)
        raise LatentGraphError(f"Cannot load {name}: {advice}") from error
