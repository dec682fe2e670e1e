"""`read`, `verify` and `locate` against nnsight, in one run: python -m benchmarks.workbench

latentgraph does not depend on nnsight: pip install nnsight

The peer is written as a careful user would write it. Rows of one prompt go through the model in
batches, and logits are computed only where they are needed. It shares no prefix between rows, as
nnsight has nothing for that. Loading and the cached calibration are timed on neither side.
"""

import argparse
import logging
import random
import sys
import tempfile
from importlib.metadata import version

import numpy as np
import torch

import latentgraph
from benchmarks.truth import judged, timed
from latentgraph.methods.base import noise_like
from latentgraph.methods.entities.calibration import Calibrations
from latentgraph.methods.entities.questions import example_sets
from latentgraph.methods.tagger import Tagger
from latentgraph.store import connect
from latentgraph.workbench.settings import question_for
from latentgraph.workbench.verifying import SPARE_CLAIMS
from tests import tiny
from tests.workbench import plain

TEXT, ANSWER = "Kyoto is an old city", "Japan"
CLAIM, FACT = "Aristotle admired Plato", "IsStudentOf(Aristotle, Plato)"
OPENING = '{"label": true, "facts": ["'
SPEED_UP, TOLERANCE = 10, 1e-3
SAMPLES = 3  # and not 19, so that nnsight ends within a minute or two


class Peer:
    def __init__(self, batch):
        from nnsight import TransformersModel

        self.model = TransformersModel(
            tiny.SMALL_MODEL, task="text-generation", dtype=torch.float32, dispatch=True
        )
        self.tokenizer, self.blocks = self.model.tokenizer, self.model.model.layers
        self.batch = batch

    def states(self, ids):
        """[layers, tokens, hidden]"""
        found = []
        with self.model.trace(input_ids=torch.tensor([ids]), logits_to_keep=1):
            found.append(self.blocks[0].input.save())
            for block in self.blocks:
                found.append(block.output.save())
        return torch.cat(found)

    def log_probs(self, ids, first, position, vectors):
        """Of the tokens from `first` on. `vectors` is [rows, blocks to patch, hidden]."""
        found, scored = [], ids[first:]
        for some in vectors.split(self.batch):
            rows = torch.tensor([ids[:-1]] * len(some))
            with self.model.trace(input_ids=rows, logits_to_keep=len(scored), use_cache=False):
                for layer in range(some.shape[1]):
                    self.blocks[layer].input[:, position] = some[:, layer]
                logits = self.model.output.logits.save()
            found.append(logits.log_softmax(-1)[:, range(len(scored)), scored].sum(1))
        return torch.cat(found)

    def read(self, vectors, new_tokens):
        (ids, [position]), texts = plain.target(1, tokenizer=self.tokenizer), []
        for some in vectors.split(self.batch):
            rows = torch.tensor([ids] * len(some))
            options = {"max_new_tokens": new_tokens, "do_sample": False}
            with self.model.generate(input_ids=rows, **options) as tracer:
                self.blocks[0].input[:, position] = some
                written = tracer.result.save()
            texts += self.tokenizer.batch_decode(written[:, len(ids) :], skip_special_tokens=True)
        return texts

    def verify(self, layers):
        def weighted(text):
            ids, places = plain.chat(plain.PROMPTS.source, text, tokenizer=self.tokenizer)
            ends = [
                len(self.tokenizer.tokenize(text[:end])) for _, end in tagger.content_words(text)
            ]
            return self.states(ids)[layers][:, [places[end - 1] for end in ends]]

        tagger, seeds = Tagger(), random.Random(0)
        own = weighted(CLAIM)
        conditions = [
            [own.sum(1)],
            [weighted(text).sum(1) for text in SPARE_CLAIMS[:SAMPLES]],
            [noise_like(own.sum(1), seeds.getrandbits(32)) for _ in range(SAMPLES)],
            [weighted("Aristotle").sum(1)],
            *([own.sum(1) - token] for token in own.unbind(1)),
        ]
        ids, [position] = plain.target(1, OPENING + FACT[:-1], self.tokenizer)
        first = len(plain.target(1, OPENING, self.tokenizer)[0])
        vectors = torch.cat([one for samples in conditions for one in samples])
        found = self.log_probs(ids, first, position, vectors[:, None]).view(-1, len(layers))
        means = [part.mean(0) for part in found.split([*map(len, conditions)])]
        return torch.stack(means, dim=1).ravel()

    def locate(self, layers, question, calibration):
        def encode(text):
            return self.tokenizer(text).input_ids

        states = self.states(encode(f"Statement: {TEXT}"))[layers, len(encode("Statement:")) :]
        means, spreads = calibration.means, calibration.spreads[..., None]
        directions = ((states - means[0, layers, None]) / spreads[0, layers, None]).flatten(0, 1)
        log_probs = 0
        for place, examples in enumerate(example_sets(question), 1):
            head = "".join([question.heading, *(f"\n- {a}: {b}" for a, b in examples), "\n- x:"])
            pins = means[place, :-1] + spreads[place, :-1] * directions[:, None]
            first = len(encode(head))
            log_probs += self.log_probs(encode(f"{head} {ANSWER}"), first, first - 2, pins)
        logits = self.model.lm_head(self.model.model.norm(states.flatten(0, 1)))
        return (log_probs / 2).exp(), 1 + (logits > logits[:, encode(f" {ANSWER}")[:1]]).sum(1)


def compared(name, size, model, ours, theirs):
    """Both results, and whether the target was met. Ours starts with no prefix cached."""
    model.prefixes.clear()
    seconds, found = timed(ours)
    with torch.no_grad():
        slow, expected = timed(theirs)
    figure = f"{name:8} {size} in {seconds:.2f} s, nnsight {version('nnsight')} {slow:.1f} s"
    met = judged(f"{figure}: {slow / seconds:.1f}x", f"{SPEED_UP}x", slow / seconds >= SPEED_UP)
    return found, expected, met


def close(name, found, expected):
    error = np.abs(found - expected.numpy()).max()
    return judged(f"{name:8} largest difference {error:.1e}", TOLERANCE, error <= TOLERANCE)


def read(model, peer, _, options):
    layers = list(model.layers(options.layers))
    vectors = latentgraph.states(TEXT, prompt="Statement: {x}", model=model).of("Kyoto")[layers]
    table, texts, met = compared(
        "read",
        f"{len(layers)} readings of {options.new_tokens} tokens",
        model,
        lambda: latentgraph.read(vectors, model=model, max_new_tokens=options.new_tokens),
        lambda: peer.read(vectors, options.new_tokens),
    )
    same = (table["text"] == texts).sum()
    return [met, judged(f"read     {same} texts are the same", len(texts), same == len(texts))]


def verify(model, peer, store, options):
    layers = list(model.layers(options.layers))[:: options.verify_step]
    settings = {"model": model, "store": store, "layers": layers, "progress": False}
    table, expected, met = compared(
        "verify",
        f"{len(layers)} layers with {SAMPLES} samples",
        model,
        lambda: latentgraph.verify(CLAIM, FACT, samples=SAMPLES, **settings),
        lambda: peer.verify(layers),
    )
    return [met, close("verify", table["log_p"], expected)]


def locate(model, peer, store, options):
    layers, question = list(model.layers(options.layers)), question_for("country", None)
    calibration, settings = Calibrations(model)[question], {"model": model, "store": store}
    table, (confidences, ranks), met = compared(
        "locate",
        f"{len(layers)} layers of {TEXT!r}",
        model,
        lambda: latentgraph.locate(
            TEXT, question="country", answer=ANSWER, layers=layers, **settings
        ),
        lambda: peer.locate(layers, question, calibration),
    )
    # Among tens of thousands of logits, rounding can swap two neighbours.
    apart = np.abs(table["lens_rank"] - ranks.numpy()).max()
    ranked = judged(f"locate   ranks differ by at most {apart}", 2, apart <= 2)
    return [met, close("locate", table["confidence"], confidences), ranked]


def main():
    parts = {part.__name__: part for part in (read, verify, locate)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--layers", help="such as 0-8,16; default: all")
    parser.add_argument("--verify-step", type=int, default=2, help="verify every Nth of them")
    parser.add_argument("--new-tokens", type=int, default=100, help="of a reading")
    parser.add_argument("--peer-batch", type=int, default=22, help="1 is a trace for each row")
    options = parser.parse_args()
    logging.disable()
    model, peer = latentgraph.load_model(tiny.SMALL_MODEL, device="cpu"), Peer(options.peer_batch)
    met = []
    with tempfile.TemporaryDirectory() as folder:
        store = connect(f"{folder}/store", create=True)
        # The first calls import modules, load the tagger and start the store.
        warm = {"model": model, "store": store, "layers": [1], "progress": False}
        latentgraph.verify("Owls hunt", "Is(Owl, a)", samples=SAMPLES, **warm)
        peer.states([1, 2, 3])
        for name in options.only:
            met += parts[name](model, peer, store, options)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
