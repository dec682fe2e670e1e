import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latentgraph import delete, query
from latentgraph.analysis.paging import FINDINGS, Scanner
from latentgraph.core import tables
from tests.curves import lodz, store_run
from tests.dashboard.stores import ADA, MUTE, OSLO, UNANSWERED, add, decoded, fill, says


@pytest.fixture(scope="module")
def filled(module_store):
    return fill(module_store)


@pytest.mark.parametrize("hide_prior", [False, True])
@pytest.mark.parametrize("name", [name for name in FINDINGS if name != "conflicts"])
def test_a_scan_gives_the_rows_of_the_whole_query(filled, name, hide_prior):
    finding = FINDINGS[name]
    whole = query(finding.query, {"hide_prior": hide_prior}, store=filled, run="many")
    expected = tables.rows(whole[whole["kind"] == finding.kind] if finding.kind else whole)
    scanner = Scanner(filled, "many", hide_prior)
    scan = scanner.findings(name, "")
    assert expected
    assert scan.complete
    again = [row for found in scan.rows for row in query_rows(**found)]
    assert sorted(map(repr, again)) == sorted(map(repr, expected))
    claim = expected[-1]["claim_id"]
    assert scanner.findings_of(claim)[name] == [r for r in scan.rows if r["claim_id"] == claim]


def test_a_conflict_is_found_at_its_first_layer(filled):
    store_run(filled, [lodz()])
    [found] = Scanner(filled, "curves").findings("conflicts", "").rows
    assert (found["object"], found["stated"], found["found_in"]) == ("Poland", "Peru", [3])


def query_rows(found_in, **row):
    if "layer" in row:
        return [row | {"layer": layer} for layer in found_in]
    assert found_in == row["layers"]
    return [row]


def test_a_leak_in_several_layers_is_one_finding(filled):
    leak, own = says(True, "IsBand(The Beatles)"), says(True, "IsCity(Oslo)")
    add(filled, "leaking", decoded(OSLO.claim, own, leak, own, leak))
    [found] = Scanner(filled, "leaking").findings("leaks", "").rows
    assert (found["entity"], found["layer"], found["found_in"]) == ("The Beatles", 1, [1, 3])


@pytest.mark.parametrize(
    ("text", "filters", "expected"),
    [
        ("", {}, [ADA, OSLO, UNANSWERED, MUTE]),
        ("NORWAY oslo", {}, [OSLO]),
        ("“Oslö” 'norway'", {}, [OSLO]),
        (" row-7 ", {}, [OSLO]),
        (ADA.claim.id, {}, [ADA]),
        (".*", {}, []),
        ("", {"right": True}, [OSLO]),
        ("", {"right": False}, [ADA, MUTE]),
        ("", {"having": ["swaps"]}, [ADA]),
        ("", {"having": ["leaks"]}, [OSLO]),
        ("", {"having": ["swaps", "leaks"]}, []),
        ("", {"right": True, "having": ["swaps"]}, []),
    ],
)
def test_search(filled, text, filters, expected):
    found = Scanner(filled, "hand").search(text, 10, **filters)
    assert [row["claim"] for row in found.rows] == [one.claim.text for one in expected]


@settings(max_examples=12)
@given(wanted=st.integers(1, 70), word=st.sampled_from(["", "peru", "a", "kenya"]))
def test_a_scan_stops_early_only_with_more_rows_than_were_wanted(filled, wanted, word):
    texts = [t for t in query("claims", store=filled, run="many")["claim"] if word in t.lower()]
    scan = Scanner(filled, "many").search(word, wanted)
    found = [row["claim"] for row in scan.rows]
    assert found == texts[: len(found)]
    assert found == texts if scan.complete else len(found) > wanted


def test_kept_findings_end_with_the_readings_that_gave_them(filled):
    add(filled, "redone", ADA)
    scanner = Scanner(filled, "redone")
    assert len(scanner.findings("swaps", "").rows) == 1
    delete("redone", store=filled)
    add(filled, "redone", decoded(ADA.claim, says(True, "IsWriter(Ada Lovelace)")))
    assert scanner.findings("swaps", "").rows == []
