import pytest

from latentgraph import LatentGraphError, report
from latentgraph.core.records import Attention, Control
from latentgraph.exports.report_folder import write_report
from latentgraph.store.writes import write_controls
from tests.analysis.runs import PROSE, decoded, said, write

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

ADA, BOB = said("IsPoet(Ada)"), said("IsBaker(Bob)")
ODD = {
    "only one claim": [decoded("Ada wrote.", [ADA, ADA, BOB], ADA, gold=True)],
    "no gold labels": [decoded(text, [ADA], ADA) for text in ("Ada wrote.", "Bob baked.")],
    "no readable layer": [decoded(f"Claim {n}.", [PROSE] * 3, PROSE, True) for n in range(7)],
    "no similarity": [decoded(f"Claim {n}.", [], ADA, n == 0) for n in range(2)],
    "has an answer": [decoded("Ada wrote.", {5: ADA}, gold=False)],
}


@pytest.mark.parametrize("note", ODD)
def test_a_report_says_what_it_lacks(embedded, tmp_path, note):
    write(embedded, ODD[note])
    found = report(store=embedded)
    assert any(note in text for text in found.notes)
    assert note in write_report(found, tmp_path / "out").read_text(encoding="utf-8")


def test_one_claim_gives_values_and_no_intervals(embedded):
    write(embedded, ODD["only one claim"])
    found = report(store=embedded)
    assert found.layers["similarity"].tolist()[1:] == [1, 0]
    for table in (found.curves, found.summary, found.metrics):
        assert table[["low", "high"]].isna().all(axis=None)
    assert found.transitions["stability"].isna().all()
    assert found.layers[["identification", "chance"]].isna().all(axis=None)
    assert found.layers["prior"].max() == 0
    assert any("too few" in note and "prior" in note for note in found.notes)


def test_an_unreadable_or_absent_layer_is_missing_and_not_zero(embedded):
    claims = [
        decoded("Ada wrote.", {0: ADA, 4: ADA, 8: PROSE, 12: ADA}),
        decoded("Bob baked.", {0: BOB, 4: PROSE, 12: BOB}),
    ]
    write(embedded, claims, depth=16)
    found = report(store=embedded)
    assert found.layers[["layer", "depth", "claims", "readable", "pairs"]].to_numpy().tolist() == [
        *([0, 0, 2, 1, 0], [4, 0.25, 2, 0.5, 1], [8, 0.5, 1, 0, 0], [12, 0.75, 2, 1, 0])
    ]
    assert found.layers["similarity"].fillna(-1).tolist() == [-1, 1, -1, -1]
    assert found.layers["cluster"].isna().tolist() == [True, False, True, True]
    assert any("not decoded" in note for note in found.notes)


def test_a_property_that_the_claim_has_too_does_not_relate_a_stranger_to_it(embedded):
    stranger = said("IsPoet(Byron)")
    claim = decoded("Ada was a poet.", [stranger, said("FatherOf(Byron, Ada)"), ADA])
    write(embedded, [claim])
    write_controls(embedded, "run", [Control("placeholder", stranger)], [])
    found = report(store=embedded)
    assert found.layers[["related", "new", "unrelated"]].to_numpy().tolist() == [
        *([0, 0, 1], [1, 1, 0], [1, 0, 0])
    ]
    assert found.controls["related"].tolist() == [0]


def test_controls_are_scored_like_readings(embedded):
    claims = [decoded("Ada wrote.", [ADA]), decoded("Bob baked.", [BOB])]
    write(embedded, claims)
    ada, bob = (one.claim.id for one in claims)
    controls = [
        Control("placeholder", ADA),
        Control("random", ADA, claim=ada, layer=0),
        Control("random", PROSE, claim=bob, layer=0),
    ]
    write_controls(embedded, "run", controls, [])
    found = report(store=embedded)
    columns = ["kind", "controls", "readable", "related", "identification", "chance"]
    assert found.controls[columns].to_numpy().tolist() == [
        ["placeholder", 1, 1, 0.5, 0.5, 0.5],
        ["random", 2, 0.5, 0.5, 0.75, 0.5],
    ]
    assert found.prior[["literal", "controls"]].to_numpy().tolist() == [["IsPoet(Ada)", 2]]


def test_attention_is_a_mean_over_claims(embedded):
    def claim(text, share):
        attention = Attention("source", 1, ("system", "claim"), (1 - share, share))
        return decoded(text, [ADA], attention=(attention,))

    write(embedded, [claim("One.", 0.25), claim("Two.", 0.5)])
    assert report(store=embedded).attention.to_numpy().tolist() == [
        ["source", 1, "system", 0.625, 2],
        ["source", 1, "claim", 0.375, 2],
    ]


def test_refusals(embedded):
    write(embedded, [], "empty")
    write(embedded, [decoded("Deep.", [PROSE] * 257)], "deep")
    for options, message in [
        ({"run": "empty"}, "no claims"),
        ({"run": "deep"}, "257 layers"),
        ({"run": "deep", "seed": -1}, "seed"),
    ]:
        with pytest.raises(LatentGraphError, match=message):
            report(store=embedded, **options)
