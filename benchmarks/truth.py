"""Tracing, activation capture and probing memory: python -m benchmarks.truth

The trace is timed against nnsight, which latentgraph does not depend on: pip install nnsight
"""

import argparse
import logging
import random
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import torch
import transformers

import latentgraph
from latentgraph.core.records import Claim
from latentgraph.model.loading import wrap
from latentgraph.truth.activations import Activations
from latentgraph.truth.generated import generated_sets
from latentgraph.truth.question import FEW_SHOT
from tests import tiny
from tests.truth import plain

PAIR = "The city of Toronto is in Canada.", "The city of Chicago is in Canada."
PROMPTS = [FEW_SHOT.format(statement=statement) for statement in PAIR]
SPEED_UP, TOLERANCE = 30, 1e-4
BATCH = 64
DEPTH, HIDDEN = 32, 128  # of the random model whose memory is measured
MEMORY_SHARE = 0.5  # of the further statements' activations, by which the peak may grow


def timed(function, *arguments):
    start = perf_counter()
    result = function(*arguments)
    return perf_counter() - start, result


def judged(figure, target, met):
    print(f"{figure}; target {target}: {'met' if met else 'MISSED'}", flush=True)
    return met


def stock_model():
    network = transformers.AutoModelForCausalLM.from_pretrained(tiny.SMALL_MODEL, dtype="float32")
    return network, transformers.AutoTokenizer.from_pretrained(tiny.SMALL_MODEL)


def nnsight_loop(cells):
    """One traced forward pass for each cell, as in nnsight's tutorial. Gives seconds and scores."""
    from nnsight import LanguageModel

    peer = LanguageModel(tiny.SMALL_MODEL, device_map="cpu", dtype=torch.float32, dispatch=True)
    _, labels = plain.prompt_and_labels(peer.tokenizer, PROMPTS[0])
    start, source, scores = perf_counter(), [], []
    with torch.no_grad():
        with peer.trace(PROMPTS[0]):
            for block in peer.model.layers:
                source.append(block.output.save())
        for layer, position in cells:
            with peer.trace(PROMPTS[1]):
                peer.model.layers[layer].output[:, position] = source[layer][:, position]
                logits = peer.output.logits[0, -1].save()
            scores.append(plain.difference(logits, labels))
    return perf_counter() - start, np.array(scores)


def trace(folder, _):
    model = latentgraph.load_model(tiny.SMALL_MODEL, device="cpu")

    def ours():
        model.prefixes.clear()
        return latentgraph.trace(*PAIR, model=model, store=folder / "store")

    table = ours()  # the first call starts the store
    seconds = median(timed(ours)[0] for _ in range(3))
    cells = table[["layer", "position"]].to_numpy().tolist()
    if find_spec("nnsight"):
        name, (slow, scores) = f"nnsight {version('nnsight')}", nnsight_loop(cells)
    else:
        print("nnsight is not installed: a plain loop on transformers stands in for it.")
        name = "the plain loop"
        slow, (scores, *_) = timed(plain.patched_scores, *stock_model(), PROMPTS, cells)
    error = np.abs(table["effect"] - scores).max()
    speed = f"{len(cells)} cells in {seconds:.2f} s, {name} {slow:.1f} s: {slow / seconds:.1f}x"
    return [
        judged(f"trace    {speed}", f"{SPEED_UP}x", slow / seconds >= SPEED_UP),
        judged(f"trace    largest difference from it {error:.1e}", TOLERANCE, error <= TOLERANCE),
    ]


@torch.inference_mode()
def sorted_batches(network, tokenizer, texts):
    """Padded batches of like length, without the output layer. Gives [layers, texts, hidden]."""
    tokens, found = tokenizer(texts).input_ids, {}
    order = sorted(range(len(texts)), key=lambda number: len(tokens[number]))
    for start in range(0, len(order), BATCH):
        some = order[start : start + BATCH]
        batch = tokenizer.pad({"input_ids": [tokens[n] for n in some]}, padding_side="right")
        ids, mask = (torch.tensor(batch[key]) for key in ("input_ids", "attention_mask"))
        output = network.model(ids, attention_mask=mask, output_hidden_states=True, use_cache=False)
        last = [states[range(len(some)), mask.sum(1) - 1] for states in output.hidden_states]
        found |= zip(some, torch.stack(last, dim=1), strict=True)
    return np.stack([found[number] for number in range(len(texts))], axis=1)


def capture(folder, _):
    model, stock = latentgraph.load_model(tiny.SMALL_MODEL, device="cpu"), stock_model()
    texts = [claim.text for claims in generated_sets().values() for claim in claims]
    draw = random.Random(0)
    words = sorted(word for word in stock[1].get_vocab() if word.isascii() and word.isalpha())
    unlike = [" ".join(draw.sample(words, draw.randint(4, 12))) for _ in range(256)]
    sorted_batches(*stock, texts[:BATCH])  # to warm up
    results = []
    for name, some in {"generated statements": texts, "texts that share nothing": unlike}.items():
        seconds, found = timed(Activations, model, some, folder / name)
        slow, expected = timed(sorted_batches, *stock, some)
        wanted = expected[-2]  # the last of transformers' states has been through the final norm
        np.testing.assert_allclose(found.at(model.depth - 1), wanted, atol=1e-4 * wanted.max())
        figure = f"{len(some)} {name} in {seconds:.2f} s, sorted batches {slow:.2f} s"
        results.append(judged(f"capture  {figure}: {slow / seconds:.1f}x", "1x", seconds <= slow))
    return results


def peak_megabytes(folder, count):
    """Of a process that runs all of `probe` on so many statements."""
    logging.disable()
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.SMALL_MODEL)
    shape = {"num_hidden_layers": DEPTH, "hidden_size": HIDDEN, "num_attention_heads": 2}
    network = tiny.network(vocab_size=len(tokenizer), initializer_range=0.02, **shape)
    claims = [Claim(f"{number} is odd.", number % 2 == 1) for number in range(count)]
    model = wrap("random", "0", network, tokenizer)
    latentgraph.probe({"odd": claims}, model=model, cache=folder / "cache", store=folder / "store")
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def memory(folder, options):
    counts = options.statements // 10, options.statements
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        few, many = (fresh.submit(peak_megabytes, folder / str(n), n).result() for n in counts)
    added = (counts[1] - counts[0]) * DEPTH * HIDDEN * 4 / 1e6
    figure = (
        f"memory   peak {few:.0f} MB for {counts[0]:,} statements and {many:.0f} MB for "
        f"{counts[1]:,}, whose activations are {added:.0f} MB more (a random Llama of {DEPTH} "
        f"blocks, {HIDDEN} wide)"
    )
    limit = MEMORY_SHARE * added
    return [judged(figure, f"growth under {limit:.0f} MB", many - few < limit)]


def main():
    # Memory comes first, since a child's peak starts from its parent's size.
    parts = {part.__name__: part for part in (memory, trace, capture)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--statements", type=int, default=50_000, help="for the memory check")
    options = parser.parse_args()
    logging.disable()
    met = []
    for name in (name for name in parts if name in options.only):
        with tempfile.TemporaryDirectory() as folder:
            met += parts[name](Path(folder), options)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
