"""The report and `show`, on runs whose facts come from curves."""

from statistics import median, median_low

import pytest

from latentgraph import report, show, write_report
from latentgraph.core.records import Control
from latentgraph.ingest.controls import store_controls
from latentgraph.store import connect
from tests.curves import DEPTH, held, lodz, random_claims, store_run
from tests.generated import generate

CLAIMS = list(random_claims(8))


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    store = connect(tmp_path_factory.mktemp("store"), create=True)
    store_run(store, CLAIMS, "random", sensitivity=0.9)
    noise = Control("random", "Country(Lodz, Chad)", claim=CLAIMS[0].claim.id, layer=0)
    store_controls(store, "random", [noise])
    store_run(store, [lodz()], "unreadable", sensitivity=0.1)
    generate(store, "paper", claims=2, layers=3)
    return store


@pytest.fixture(scope="module")
def found(filled):
    return report(store=filled, run="random")


def test_typical_onsets(found):
    assert sorted(found.onsets["relation"]) == ["country", "language"]
    for row in found.onsets.itertuples():
        facts = [
            (decoded.claim, layers, max(one.confidences[layer] for layer in layers))
            for decoded in CLAIMS
            for one in decoded.curves
            if one.relation == row.relation and (layers := list(held(one)))
        ]
        first = sorted(layers[0] for _, layers, _ in facts)
        assert (row.facts, row.claims) == (len(facts), len({claim for claim, _, _ in facts}))
        assert (row.onset, row.depth) == (median_low(first), median_low(first) / DEPTH)
        assert [row.early, row.late] == [first[(len(first) - 1) * n // 4] for n in (1, 3)]
        assert row.confidence == pytest.approx(median(peak for _, _, peak in facts))


def test_what_the_method_decides_by_itself_is_not_measured(found):
    values = found.summary.set_index("measure")["value"]
    assert values[["related", "leaking", "identification", "agreement"]].isna().all()
    assert values[["readable", "identification_new", "similarity"]].notna().all()
    assert found.controls["identification"].isna().all()
    assert "self_consistency" not in set(found.metrics["metric"])
    assert "not measured: related, leaking, identification," in found.notes[0]


def test_the_page_has_the_onsets(found, tmp_path):
    assert "Onset is the median" in write_report(found, tmp_path).read_text("utf-8")
    assert (tmp_path / "tables" / "onsets.csv").exists()


def test_other_methods_have_no_onset_table(filled):
    assert report(store=filled, run="paper").onsets.empty


def test_a_model_that_cannot_be_read_is_told_so(filled, found, caplog):
    assert "can hardly be read" in report(store=filled, run="unreadable").notes[0]
    assert not any("can hardly be read" in note for note in found.notes)
    says = show(lodz().claim.text, store=filled, run="unreadable")["says"]
    assert "can hardly be read" in caplog.text
    assert (says[0], says[3]) == ("", "IsCity(Lodz) 0.80; Country(Lodz, Poland) 0.55")
