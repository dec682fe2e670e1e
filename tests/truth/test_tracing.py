import subprocess
import sys
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, processors

import latentgraph
from latentgraph import LatentGraphError
from latentgraph.model import branches
from latentgraph.model.loading import wrap
from latentgraph.model.plain_text import encode
from latentgraph.store import connect
from latentgraph.truth.question import FEW_SHOT, Question
from tests import tiny
from tests.truth import plain

PAIR = "The city of Q is in Z.", "The city of X is in Z."
SHORT = "{statement} It is:"
model_of = cache(tiny.model)


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return connect(tmp_path_factory.mktemp("store"), create=True)


def check(model, stock, kept, pair=PAIR, prompt=FEW_SHOT, every=1, **options):
    table = latentgraph.trace(*pair, model=model, store=kept, prompt=prompt, **options)
    some = table[::every]
    cells = zip(some["layer"], some["position"], strict=True)
    prompts = [prompt.replace("{statement}", statement) for statement in pair]
    effects, true, false = plain.patched_scores(stock, model.tokenizer, prompts, cells, **options)
    assert np.abs(some["effect"] - effects).max() < 1e-4
    assert table.loc[0, ["true_score", "false_score"]].tolist() == pytest.approx(
        [true, false], abs=1e-4
    )
    assert np.ptp(effects) > 1e-3  # ten times the tolerance, or any map would pass
    return table


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_equals_one_patch_per_forward(architecture, kept):
    check(*model_of(architecture), kept, metric="logit", every=2)


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "gpt-neox", "gpt2", "phi3"])
def test_usual_architectures_take_the_fast_way(architecture, kept, monkeypatch):
    monkeypatch.delattr(branches, "_alone")
    check(*model_of(architecture), kept, prompt=SHORT, metric="logit")


def test_blocks_that_refuse_a_growing_batch_give_the_same_map(kept, monkeypatch):
    def refuse(*_):
        raise RuntimeError("sizes differ")

    monkeypatch.setattr(branches, "_in_tree", refuse)
    check(*model_of("llama"), kept, prompt=SHORT, metric="logit")


def test_equals_one_patch_per_forward_on_a_real_model(kept, caplog):
    """Its tokenizer has no BOS and splits both labels. The benchmark checks every cell."""
    model = latentgraph.load_model(tiny.SMALL_MODEL, device="cpu")
    stock = transformers.AutoModelForCausalLM.from_pretrained(tiny.SMALL_MODEL, dtype="float32")
    pair = "The city of Toronto is in Canada.", "The city of Chicago is in Canada."
    table = check(model, stock, kept, pair, every=23)
    assert table["layer"].unique().tolist() == list(range(30))
    assert "".join(table["token"][:12]) == pair[1] + " This statement is:"
    assert "' TR' and ' F'" in caplog.text
    assert "does not tell the pair apart" in caplog.text


@settings(max_examples=8)
@given(st.lists(st.tuples(*[st.sampled_from("QXZJ")] * 2), min_size=1, max_size=6))
def test_pairs_may_differ_anywhere(kept, letters):
    pair = ["=".join(side) for side in zip(("Q", "X"), *letters, strict=True)]
    check(*model_of("llama"), kept, pair, SHORT, metric="logit")


def test_a_long_statement_is_traced_in_several_passes(kept):
    pair = [f"{letter} " + "=Z" * 25 for letter in "QX"]
    check(*model_of("qwen2"), kept, pair, SHORT, metric="logit", every=5)


def test_labels_are_scored_where_they_first_differ(kept):
    table = check(*model_of("llama"), kept, labels=("ZQX", "ZQJ"), metric="logit")
    assert "".join(table["token"][table["layer"] == 0]).endswith("is: ZQ")


def with_processor(processor):
    core = Tokenizer.from_str(tiny.tokenizer().backend_tokenizer.to_str())
    core.post_processor = processor
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<|end|>")


@pytest.mark.parametrize("kind", ["llama", "bloom"])
def test_without_bos_the_very_first_token_may_differ(kind, kept):
    tokenizer = with_processor(processors.ByteLevel(trim_offsets=False))
    model = wrap(f"{kind} without BOS", "0", tiny.network(kind), tokenizer)
    table = check(model, tiny.network(kind), kept, ("Q=Z.", "X=Z."), SHORT, metric="logit")
    assert table["position"].min() == 0


def test_an_added_eos_is_dropped_and_special_tokens_stay_text():
    closing = processors.TemplateProcessing("$A <|end|>", special_tokens=[("<|end|>", 2)])
    tokenizer = with_processor(closing)
    [(tokens, _)] = encode(tokenizer, ["Q <|end|> Z."])
    assert 2 not in tokens
    assert tokenizer.decode(tokens) == "Q <|end|> Z."


def test_a_file_of_pairs_is_averaged_from_the_end(kept, tmp_path, caplog):
    model, _ = model_of("llama")
    pairs = [("Q=Z.", "X=Z."), ("J=Q=X=Z.", "J=Z=X=Z."), ("Q.", "Q=X.")]
    (file := tmp_path / "pairs.csv").write_text("true,false\n" + "\n".join(map(",".join, pairs)))
    options = {"model": model, "store": kept, "metric": "logit"}
    mean = latentgraph.trace(pairs=file, **options)
    short, long = (latentgraph.trace(*pair, **options) for pair in pairs[:2])
    shifted = short.assign(position=short["position"] + 4)
    both = long.merge(shifted, how="left", on=["layer", "position"], suffixes=["", "_short"])
    expected = (both["effect"] + both["effect_short"].fillna(short["false_score"][0])) / 2
    assert mean["effect"].tolist() == pytest.approx(expected.tolist())
    assert mean["position"].equals(long["position"])
    assert mean["token"][3:8].tolist() == ["…", "X", "=", "Z", "."]
    assert "1 of 3 pairs are left out" in caplog.text


def test_only_a_pair_with_both_answers_right_is_told_apart(kept):
    model, _ = model_of("llama")
    seen = set()
    for labels in permutations("QXZJK", 2):
        table = latentgraph.trace(*PAIR, model=model, store=kept, labels=labels, prompt=SHORT)
        right = table["true_score"][0] > 0 > table["false_score"][0]
        assert ("does not tell the pair apart" in " ".join(table.attrs["notes"])) != right
        seen.add(right)
    assert seen == {True, False}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"true": "Q=Z", "false": "Q"}, r"3 in \['Q', '=', 'Z'\] and 1 in \['Q'\]"),
        ({"true": "Q", "false": "Q"}, "are the same"),
        ({"true": "Q"}, "either --true and --false"),
        ({"true": "Q", "false": "X", "pairs": [("Q", "X")]}, "either --true and --false"),
        ({"pairs": []}, "no pairs"),
        ({"true": " ", "false": "X"}, "empty"),
        ({"true": "Q=" * 150, "false": "X=" * 150}, "takes 200 tokens"),
        ({"pairs": [PAIR], "labels": ("Q", "Q")}, "tells the labels"),
        ({"pairs": [PAIR], "prompt": "No slot"}, "must hold {statement}"),
        ({"pairs": [PAIR], "prompt": Path("missing.txt")}, "Cannot read a prompt"),
        ({"pairs": [PAIR], "prompt": "Q=" * 600 + SHORT}, "takes 1024"),
        ({"pairs": [PAIR], "metric": "odds"}, "metric must be one of probability, logit"),
    ],
)
def test_bad_input_is_explained(arguments, message, kept):
    with pytest.raises(LatentGraphError, match=message):
        latentgraph.trace(**arguments, model=model_of("llama")[0], store=kept)


def test_braces_in_a_prompt_or_statement_are_text():
    tokenizer = tiny.tokenizer()
    asked = Question("{x} {statement} {0}:", ("Q", "X")).ask(tokenizer, "{statement}")
    assert tokenizer.decode(asked.tokens).strip() == "<s>{x} {statement} {0}:"


def test_reading_and_drawing_results_needs_no_torch():
    modules = "sys, latentgraph.cli, latentgraph.figures.truth.results"
    code = f"import {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
