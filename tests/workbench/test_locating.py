"""`locate`, against a plain computation."""

import numpy as np
import pytest
import torch

import latentgraph
from latentgraph.model.lens import lens_ranks
from latentgraph.model.model import Model
from latentgraph.workbench.settings import question_for
from tests import tiny
from tests.workbench import plain

TEXT = "Berlin is a city"


def test_the_map_is_a_plain_computations(pair, results):
    model, stock = pair
    options = {"model": model, "store": results, "layers": "0,2-3"}
    table = latentgraph.locate(TEXT, question="country", answer="Peru", **options)
    count = len(model.tokenizer.tokenize(f" {TEXT}"))
    states = plain.states(stock, model.tokenizer(f"Statement: {TEXT}").input_ids)[:, -count:]
    cells = [(layer, states[layer, position]) for layer in (0, 2, 3) for position in range(count)]
    expected = plain.log_confidences(stock, question_for("country", None), "Peru", cells)
    assert expected.std() > 0.1
    np.testing.assert_allclose(np.log(table["confidence"]), expected, atol=2e-3)

    norm = getattr(stock.base_model, "norm", None) or stock.base_model.ln_f
    order = stock.lm_head(norm(torch.stack([state for _, state in cells]))).argsort(descending=True)
    space, token, *_ = model.tokenizer(" Peru", add_special_tokens=False).input_ids
    assert model.tokenizer.decode(space) == " "  # which would rank the same for every answer
    assert table["lens_rank"].tolist() == [1 + row.index(token) for row in order.tolist()]
    assert "".join(table[table["layer"] == 2]["token"]) == f" {TEXT}"
    assert latentgraph.load_result(store=results).table.equals(table)


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_the_lens_of_the_last_layer_is_the_models_own_output(architecture):
    kind, settings, _ = tiny.ARCHITECTURES[architecture]
    stock, ids = tiny.network(kind, **settings), [5, 60, 70, 80]
    model = Model(kind, "0", stock, None, plain.blocks(stock))
    order = stock(torch.tensor([ids])).logits[0].argsort(descending=True).tolist()
    assert lens_ranks(model, plain.states(stock, ids)[-1], 9) == [1 + r.index(9) for r in order]


def test_the_figure_and_a_dump(pair, results, tmp_path, cli):
    options = {"model": pair[0], "store": results, "layers": [2]}
    table = latentgraph.locate("It is $Peru$", question="country", answer="Peru", **options)
    assert "may merely copy" in table.attrs["notes"][-1]
    ran = cli("export", "--figure", "location", "--out", tmp_path / "a.svg", "--store", results)
    assert ran.code == 0, ran.stderr
    assert "Logit lens" in (tmp_path / "a.svg").read_text()
    assert (
        "`latentgraph verify`"
        in cli(
            "export", "--figure", "evidence", "--out", tmp_path / "b.svg", "--store", results
        ).stderr
    )
    assert (
        table.attrs["result"] in latentgraph.dump(tmp_path / "a.jsonl", store=results).read_text()
    )
