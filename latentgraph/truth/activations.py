"""Each block's output at the last token of statements, kept on disk and read a layer at a time.

A model's folder holds safetensors shards: `keys`, the SHA-256 of each text, and a tensor a layer.
"""

import hashlib
import logging
import shutil
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from tqdm import tqdm

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.layers import LayerChoice, parse_layers
from latentgraph.model.model import Model
from latentgraph.model.plain_text import encode
from latentgraph.model.tree import last_states
from latentgraph.store.runs import batches
from latentgraph.truth.saving import digest

log = logging.getLogger(__name__)

SHARD_BYTES = 32 << 20
TEXTS_AT_A_TIME = 2000


class Activations:
    """Computes, in one pass, those of the texts that the cache lacks."""

    def __init__(self, model: Model, texts: list[str], cache: str | Path | None = None) -> None:
        home = Path(cache or platformdirs.user_cache_path("latentgraph") / "activations")
        # The revision stands for the tokenizer and the configuration.
        self.folder = home.expanduser() / digest([model.name, model.revision, model.fingerprint()])
        self.folder.mkdir(parents=True, exist_ok=True)
        self.count = len(texts)
        keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
        places = self._places(set(keys.values()))
        if missing := sorted(text for text, key in keys.items() if key not in places):
            self._check_room(model, len(missing))
            for shard in _shards(model, missing):
                self._write([keys[text] for text in shard[0]], shard[1])
            places = self._places(set(keys.values()))
        self.shards: dict[Path, list[tuple[int, int]]] = defaultdict(list)
        for number, text in enumerate(texts):
            path, row = places[keys[text]]
            self.shards[path].append((number, row))

    def at(self, layer: int) -> np.ndarray:
        """[texts, hidden]. Layer l is the output of block l - 1, as for a reading."""
        states = np.empty(0, np.float32)
        for path, moves in self.shards.items():
            with safe_open(path, "numpy") as shard:
                held = shard.get_tensor(str(layer))
            if not states.size:
                states = np.empty((self.count, held.shape[1]), np.float32)
            numbers, rows = np.transpose(moves)
            states[numbers] = held[rows]
        return states

    def _places(self, wanted: set[bytes]) -> dict[bytes, tuple[Path, int]]:
        places = {}
        for path in sorted(self.folder.glob("*.safetensors")):
            # What a damaged shard held is computed again.
            with suppress(SafetensorError), safe_open(path, "numpy") as shard:
                keys = enumerate(map(bytes, shard.get_tensor("keys")))
                places.update({key: (path, row) for row, key in keys if key in wanted})
        return places

    def _check_room(self, model: Model, count: int) -> None:
        needed = 4 * count * model.depth * model.config.hidden_size
        if needed > (free := shutil.disk_usage(self.folder).free):
            raise LatentGraphError(
                f"The activations need {needed / 1e9:.1f} GB, and {self.folder} has "
                f"{free / 1e9:.1f} GB free. Use --sample, or another folder with --cache."
            )
        log.info("Caching %d statements' states (%.0f MB) in %s.", count, needed / 1e6, self.folder)

    def _write(self, keys: list[bytes], states: np.ndarray) -> None:
        tensors = {str(layer): held for layer, held in enumerate(states, 1)}
        tensors["keys"] = np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), -1)
        unfinished = self.folder / f"{uuid.uuid4().hex}.new"
        try:
            save_file(tensors, unfinished)
            unfinished.rename(unfinished.with_suffix(".safetensors"))
        except SafetensorError as error:
            raise LatentGraphError(f"Cannot write to {self.folder}: {error}") from error
        finally:
            unfinished.unlink(missing_ok=True)


def _shards(model: Model, texts: list[str]) -> Iterator[tuple[list[str], np.ndarray]]:
    """Texts and their states [blocks, texts, hidden]. Sorted texts share the most tokens."""
    done: list[str] = []
    parts: list[np.ndarray] = []
    with tqdm(total=len(texts), unit="statement", delay=2) as progress:
        for some in batches(texts, TEXTS_AT_A_TIME):
            sequences = [tokens for tokens, _ in encode(model.tokenizer, some)]
            for numbers, states in last_states(model, sequences):
                done += [some[number] for number in numbers]
                parts.append(states.numpy())
                progress.update(len(numbers))
                if sum(part.nbytes for part in parts) >= SHARD_BYTES:
                    yield done, np.concatenate(parts, axis=1)
                    done, parts = [], []
    if done:
        yield done, np.concatenate(parts, axis=1)


def block_layers(model: Model, choice: LayerChoice | None) -> tuple[int, ...]:
    """Layer 0 is left out: it is the same for all statements that end with a period."""
    layers = parse_layers(range(1, model.depth + 1) if choice is None else choice)
    if layers[0] < 1 or layers[-1] > model.depth:
        raise LatentGraphError(
            f"Probes take the layers 1 to {model.depth} of {model.name}: each block's output."
        )
    return layers
