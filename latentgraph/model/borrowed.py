"""A network that the user loaded and goes on using, perhaps for training. It is left as it was."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from latentgraph.core.errors import LatentGraphError


def language_model_in(network: Any) -> Any:
    """The transformers model itself. An adapter such as LoRA lies within its layers."""
    network = getattr(network, "_orig_mod", network)  # of torch.compile
    if hasattr(network, "get_base_model"):
        if network.active_peft_config.is_prompt_learning:
            raise LatentGraphError("An adapter that adds tokens to the prompt cannot be read.")
        network = network.get_base_model()
    if not (hasattr(network, "can_generate") and network.can_generate()):
        raise LatentGraphError(
            f"A {type(network).__name__} is not a causal language model. "
            "Load it with transformers' AutoModelForCausalLM."
        )
    return network


def name_and_revision(network: Any, tokenizer: Any) -> tuple[str, str]:
    """Neither points to the hub, whose weights may be others. The fingerprint names the weights."""
    settings = network.config.to_dict()
    for unimportant in ("_name_or_path", "transformers_version", "use_cache"):
        settings.pop(unimportant, None)
    about = [settings, tokenizer.get_vocab(), tokenizer.chat_template]
    digest = hashlib.sha256(json.dumps(about, sort_keys=True, default=str).encode()).hexdigest()
    return Path(network.name_or_path).name or type(network).__name__, f"loaded-{digest[:12]}"


@contextmanager
def evaluating(network: Any, config: Any) -> Iterator[None]:
    """Within, it runs as a network that we load does: no dropout, and its own plain attention."""
    modules = list(network.modules())
    training = [module for module in modules if module.training]
    wanted = "latentgraph" if config._attn_implementation == "latentgraph" else "eager"
    # A block that was taken from another checkpoint brings its own configuration.
    configs = {id(one): one for one in (config, *(vars(m).get("config") for m in modules))}
    attention = [(c, c._attn_implementation) for c in configs.values() if type(c) is type(config)]
    try:
        for module in training:
            module.training = False
        for one, _ in attention:
            one._attn_implementation = wanted
        yield
    finally:
        for one, before in attention:
            one._attn_implementation = before
        for module in training:
            module.training = True
