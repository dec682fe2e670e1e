"""format-1.zip is an embedded store as the first release wrote it. Never write it again."""

import shutil
from pathlib import Path

import latentgraph
from latentgraph.core.records import Claim, Control, Decoded, Output, Token
from latentgraph.facts.graph import claim_graph
from latentgraph.store import connect
from latentgraph.store.runs import load_controls, load_decoded, load_run
from latentgraph.store.writes import write_claim

CONTROL = Control("placeholder", "IsBand(The Beatles)")
DECODED = Decoded(
    Claim("Marie Curie was born in Warsaw.", True, "1", "SUPPORTS"),
    (
        Output(0, "IsBand(The Beatles)"),
        Output(1, '{"label": false, "facts": ["IsChemist(Ada Yonath)", "Bo', "reading", True, 0.25),
        Output(2, '{"label": true, "facts": ["IsChemist(Marie Curie)"]}', p_true=0.75),
        Output(3, '{"label": true, "facts": ["BornIn(Marie Curie, Warsaw)"]}', "answer"),
    ),
    (Token(0, 5, 1.0), Token(5, 11, 1.0)),
)


def test_a_store_of_format_1_is_read_and_extended(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    store = connect(tmp_path)

    def rows(name, *columns):
        return latentgraph.query(name, store=store)[list(columns)].values.tolist()

    assert list(load_decoded(store, "old")) == [DECODED]
    assert load_controls(store, "old") == [CONTROL]
    assert rows("facts", "layer", "subject", "relation", "object", "prior") == [
        [0, "The Beatles", "is", "Band", True],
        [1, "Ada Yonath", "is", "Chemist", False],
        [2, "Marie Curie", "is", "Chemist", False],
        [3, "Marie Curie", "born in", "Warsaw", False],
    ]
    assert rows("swaps", "layer", "after") == [[2, "Marie Curie"]]
    assert rows("leakage", "layer", "source") == [[0, "facts"]]

    later = Decoded(Claim("Warsaw is a city."), (Output(0, "IsCity(Warsaw)"),))
    write_claim(store, "old", claim_graph(load_run(store, "old"), later))
    assert rows("claims", "claim") == [[DECODED.claim.text], [later.claim.text]]
