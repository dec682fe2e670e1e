"""Where ordinary names lie, in a claim and in a question, so that a state can move between them.

States grow and drift from layer to layer, so layer 5's is noise to block 25 as it stands. Its
offset from the usual state of its layer, in units of the usual distance, is not.
"""

import hashlib
import logging
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor
from tqdm import tqdm

from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Question
from latentgraph.core.safe_write import write_file
from latentgraph.methods.entities.prompts import mention_states, question_rows
from latentgraph.methods.entities.questions import calibration_names
from latentgraph.model.decoding.cohort import Pin
from latentgraph.model.decoding.passes import token_states
from latentgraph.model.model import Model

log = logging.getLogger(__name__)

BEFORE_A_NAME = ("", "", "They talked about ", "I know ", "This is about ")


@dataclass(frozen=True)
class Calibration:
    """The first index is the place: a claim, then the question with each set of examples."""

    means: Tensor  # [3, layers, hidden]
    spreads: Tensor  # [3, layers]: the mean distance from the mean

    def standardised(self, states: Tensor, layers: Sequence[int]) -> Tensor:
        """From a mention's states in a claim at these layers, [layers, hidden], to directions."""
        return (states - self.means[0, list(layers)]) / self.spreads[0, list(layers), None]

    def pin(self, direction: Tensor, example_set: int, position: int) -> Pin:
        place = 1 + example_set
        return Pin(position, direction, self.means[place, :-1], self.spreads[place, :-1])


class Calibrations:
    """What is measured once for a model's weights, and then kept in the user's cache folder."""

    def __init__(self, model: Model, source: Model | None = None) -> None:
        """`model` is asked the questions. The claims are `source`'s, if that is another."""
        self.model, self.source = model, source or model
        # The revision stands for the tokenizer, and the files for the method.
        files = sorted(path for path in Path(__file__).parent.iterdir() if path.is_file())
        models = dict.fromkeys([self.model, self.source])
        about = repr([(m.fingerprint(), m.revision, m.dtype, m.config) for m in models]).encode()
        self.identity = hashlib.sha256(about + b"".join(map(Path.read_bytes, files))).hexdigest()
        self.known: dict[Question, Calibration] = {}
        self.in_claims: dict[str, Tensor] = {}  # by name, while calibrating

    def __getitem__(self, question: Question) -> Calibration:
        if question not in self.known:
            self.known[question] = Calibration(**self.kept(question, self._measure))
        return self.known[question]

    def prepare(self, questions: Sequence[Question]) -> None:
        if missing := [question for question in questions if not self._path(question).exists()]:
            log.info("Calibrating %d questions for %s, once.", len(missing), self.model.name)
            for question in tqdm(missing, unit="question", leave=False, delay=1):
                self[question]
            self.in_claims.clear()

    def kept(self, subject: Any, measure: Callable[[Any], dict[str, Tensor]]) -> dict[str, Tensor]:
        """`measure(subject)`, from the cache if it is there and whole."""
        with suppress(OSError, SafetensorError):
            return load(self._path(subject).read_bytes())
        measured = measure(subject)
        try:
            write_file(self._path(subject), save(measured), force=True)
        except LatentGraphError as error:
            log.warning("The calibration could not be kept for next time. %s", error)
        return measured

    def _path(self, subject: Any) -> Path:
        name = hashlib.sha256(f"{self.identity} {subject!r}".encode()).hexdigest()[:32]
        return user_cache_path("latentgraph") / "calibrations" / f"{name}.safetensors"

    def _measure(self, question: Question) -> dict[str, Tensor]:
        """The same names stand in every place, so that what is peculiar to them cancels."""
        names = calibration_names(question)
        new = [name for name in names if name not in self.in_claims]
        sentences = [in_a_sentence(name) for name in new]
        for name, [states] in zip(new, mention_states(self.source, sentences), strict=True):
            self.in_claims[name] = states
        rows = [row for name in names for row in question_rows(self.model, question, name)]
        asked = torch.stack([states[:, -1] for states in token_states(self.model, rows)])
        in_claims = torch.stack([self.in_claims[name] for name in names])
        places = torch.stack([in_claims, asked[0::2], asked[1::2]])  # [3, names, layers, hidden]
        means = places.mean(1)
        spreads = (places - means[:, None]).norm(dim=-1).mean(1)
        return {"means": means, "spreads": spreads.clamp(min=1e-6)}


def in_a_sentence(name: str) -> tuple[str, list[tuple[int, int]]]:
    before = BEFORE_A_NAME[zlib.crc32(name.encode()) % len(BEFORE_A_NAME)]
    return before + name, [(len(before), len(before + name))]
