"""What Bronzini et al. found by eye in LLaMA 2 7B's readings of three claims."""

import pytest

from latentgraph import import_readings, query

pytestmark = pytest.mark.shared_data


@pytest.fixture(scope="module")
def found(module_store, shared):
    import_readings(shared / "paper" / "llama2-7b.jsonl", run="paper", store=module_store)

    def rows(name, word):
        table = query(name, store=module_store)
        return table[table["claim"].str.contains(word)].set_index("layer")

    return rows


def test_matilda_is_resolved_and_then_swapped_for_theodora(found):
    swaps = found("swaps", "Matilda").loc[7:]
    assert swaps[["kind", "after"]].to_dict("index") == {
        7: {"kind": "resolution", "after": "Empress Matilda"},
        20: {"kind": "swap", "after": "Theodora"},
    }
    assert swaps.loc[20, "shared_types"] == ["Person"]
    assert swaps.loc[20, "shared_relations"] == ["born in"]
    assert found("leakage", "Matilda").empty


def test_robin_gives_way_to_batman_and_then_to_the_beatles(found):
    assert found("swaps", "Robin").loc[7:, "after"].to_dict() == {15: "Batman", 18: "Robin"}
    leaks = found("leakage", "Robin")
    assert set(leaks["entity"]) == {"The Beatles"}
    assert leaks["source"].to_dict() == {20: "facts"} | dict.fromkeys([1, *range(21, 32)], "prose")


def test_bojack_stays_himself(found):
    assert not found("evolution", "Bojack").empty
    assert found("swaps", "Bojack").empty
    assert found("leakage", "Bojack").empty
