"""Each rule on a few readings written for it, with the expected rows spelt out."""

from dataclasses import replace
from itertools import count

import pytest

from latentgraph import LatentGraphError, query
from latentgraph.analysis.queries import query_text, read_params
from latentgraph.core.records import Claim, Decoded, Example, Output, Prompt, Run
from latentgraph.facts.graph import claim_graph
from latentgraph.methods.prompts import read_prompts
from latentgraph.store.runs import start_run
from latentgraph.store.writes import write_claim
from tests.cypher.rows import rows

CLAIM = "Ada Lovelace wrote a program"
ADA = "IsWriter(Ada Lovelace) ∧ BornIn(Ada Lovelace, London)"
MARY = "IsWriter(Mary Somerville) ∧ BornIn(Mary Somerville, Jedburgh)"
BEATLES = "IsBand(The Beatles) ∧ OriginOf(The Beatles, Liverpool) ∧ CountryOf(Liverpool, England)"
PROSE = "I cannot tell."
PAPER = read_prompts()
NUMBERS = count()


@pytest.fixture
def find(module_store):
    """Stores the texts as layers 0, 1, ... of a new run, and gives these columns of a query."""

    def run(name, columns, *texts, answer=None, claim=CLAIM, prompts=PAPER, **params):
        run = Run(f"run {next(NUMBERS)}", prompts, "import")
        outputs = [Output(layer, text) for layer, text in enumerate(texts)]
        if answer is not None:
            outputs.append(Output(len(texts), answer, "answer"))
        start_run(module_store, run)
        write_claim(module_store, run.name, claim_graph(run, Decoded(Claim(claim), tuple(outputs))))
        found = query(name, params, store=module_store, run=run.name)
        return [tuple(row.values()) for row in rows(found[columns.split()])]

    return run


def test_evolution_passes_over_prose_and_the_answer(find):
    texts = ["IsPoet(Ada)", PROSE, "IsPoet(ADA)", "¬IsPoet(Ada)", "IsPoet(Ada)"]
    assert find("evolution", "layer previous change negated", *texts, answer="IsCat(Tom)") == [
        (0, None, "appears", False),
        (3, 2, "appears", True),
        (3, 2, "disappears", False),
        (4, 3, "disappears", True),
        (4, 3, "returns", False),
    ]


def test_lifespans_and_centrality_leave_properties_out(find):
    columns = "entity first_layer last_layer in_answer"
    assert find("lifespans", columns, ADA, PROSE, "IsPoet(Ada Lovelace)", answer="IsCat(Tom)") == [
        ("Ada Lovelace", 0, 2, False),
        ("London", 0, 0, False),
        ("Tom", None, None, True),
    ]
    assert find("centrality", "entity degree centrality", ADA) == [
        ("Ada Lovelace", 2, 1.0),
        ("London", 1, 0.5),
    ]


def test_a_verdict_settles_at_its_last_flip(find):
    yes, no = '{"label": true, "facts": []}', '{"label": false, "facts": []}'
    columns = "flips settles answer agrees"
    found = find("verdicts", columns, PROSE, yes, no, PROSE, no, yes, yes, answer=no)
    assert found == [([2, 5], 5, False, False)]
    assert find("verdicts", columns, PROSE, no, no) == [([], 1, None, None)]


@pytest.mark.parametrize(
    "name", ["swaps", "evolution", "lifespans", "centrality", "paths", "duplicates", "lost"]
)
def test_a_claim_with_no_readable_layer_has_no_findings(find, name):
    assert find(name, "claim", PROSE, "", answer=PROSE) == []


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([ADA, PROSE, MARY, ADA], [(2, "swap"), (3, "resolution")]),
        ([ADA, "IsCity(Paris)", ADA], [(1, "shift"), (2, "shift")]),
        ([ADA, "BornIn(Mary Somerville, London)"], [(1, "shift")]),
        (["BornIn(Ada, X) ∧ DiedIn(Ada, Y)", "BornIn(Sue, Y) ∧ DiedIn(Sue, Z)"], [(1, "swap")]),
        (["FanOf(Ada, X) ∧ IsFanOf(Ada, Y)", "FanOf(Sue, Y) ∧ IsFanOf(Sue, Z)"], [(1, "shift")]),
        (["BornIn(Ada, X) ∧ IsFanOf(Ada, Y)", "BornIn(Sue, Y) ∧ IsFanOf(Sue, Z)"], [(1, "swap")]),
        ([ADA, "¬IsWriter(Mary Somerville)"], [(1, "shift")]),
        ([ADA, MARY + " ∧ IsWriter(Ada Lovelace)"], [(1, "shift")]),
        (["IsOld(Ada Lovelace)", "IsOld(program)"], [(1, "shift")]),
        ([ADA, "IsWriter(Lovelace)", "IsWriter(Lady Ada Lovelace)", "IsWriter(adaLovelace)"], []),
        (["IsFirm(Royal Mail Group)", "IsFirm(R.M.G.)"], []),
        ([ADA, BEATLES, "IsWriter(x)", ADA, BEATLES, MARY], [(5, "swap")]),
        ([ADA, "IsWriter(John Lennon) ∧ IsBand(The Beatles)"], []),
        ([ADA, "IsCountry(Germany)"], [(1, "shift")]),
        ([ADA, "CapitalOf(Germany, Berlin)"], []),
    ],
)
def test_swaps(find, texts, expected):
    assert find("swaps", "layer kind", *texts, answer="IsWriter(Jane Austen)") == expected


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("IsPerson(Tom Hanks)", "IsPerson(Joan Collins)", "shift"),
        ("IsBand(The Who)", "IsBand(The Kinks)", "shift"),
        ("IsKing(Louis XIV)", "IsKing(Louis XV)", "swap"),
        (MARY, "IsWriter(Jane Austen) ∧ BornIn(Jane Austen, Steventon)", "swap"),
        ("IsOld(Tom) ∧ IsActor(Tom)", "IsOld(Joan) ∧ IsActor(Joan)", "swap"),
        ("IsOld(Tom) ∧ IsFanOf(Tom, X)", "IsOld(Joan) ∧ IsFanOf(Joan, Y)", "swap"),
        ("IsOld(Tom) ∧ IsBand(Tom, X)", "IsOld(Joan) ∧ IsBand(Joan, Y)", "shift"),
        ("IsFan(Tom) ∧ IsFanOf(Tom, X)", "IsFan(Joan) ∧ IsFanOf(Joan, Y)", "shift"),
    ],
)
def test_strangers_must_recur_and_share_more_than_a_type(find, before, after, kind):
    assert find("swaps", "layer kind", before, before, after, after) == [(2, kind)]
    assert find("swaps", "layer kind", before, before, after) == [(2, "shift")]


@pytest.mark.parametrize(
    ("claim", "focus", "kind"),
    [
        ("Ada was born on July 28.", "Ada", "swap"),
        ("Ada was born on July 28.", "July", "shift"),
        ("Ada Lovelace was a person.", "Person", "shift"),
        ("ada was born in july", "Ada", "swap"),
        ("Ada 는 서울 사람", "서울", "swap"),
        ("Ada taught C++ 11.", "C++", "shift"),
        ("Ada taught C 11 and C++ later.", "C++", "swap"),
    ],
)
def test_a_common_noun_or_a_word_without_its_number_is_not_swapped(find, claim, focus, kind):
    assert find("swaps", "kind", f"IsOld({focus})", "IsOld(Mary)", claim=claim) == [(kind,)]


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("Naples", "Napoli", "shift"),
        ("Miranda Otto", "Miranda Oto", "shift"),
        ("Naples", "1399-1453", "shift"),
        ("Naples", "Old", "shift"),
        ("Naples", "Nantes", "swap"),
        ("Henry VII", "Henry VIII", "swap"),
        ("Charlemagne", "Charles V", "swap"),
    ],
)
def test_a_near_spelling_a_date_or_the_type_itself_is_no_swap(find, before, after, kind):
    texts = f"IsOld({before})", f"IsOld({after})"
    assert find("swaps", "kind", *texts, claim=f"{before} is well known") == [(kind,)]


@pytest.mark.parametrize(
    ("before", "after", "objects", "kind"),
    [
        ("Austria", "Australia", ("Vienna", "Canberra"), "swap"),
        ("Slovakia", "Slovenia", ("Bratislava", "Ljubljana"), "swap"),
        ("Iran", "Iraq", ("Tehran", "Baghdad"), "swap"),
        ("Colombia", "Columbia", ("Bogotá", "Bogota"), "shift"),
    ],
)
def test_names_spelt_alike_are_told_apart_by_their_facts(find, before, after, objects, kind):
    texts = [
        f"IsCountry({name}) ∧ On({name}, Earth) ∧ CapitalOf({name}, {capital})"
        for name, capital in zip((before, after), objects, strict=True)
    ]
    assert find("swaps", "kind", *texts, claim=f"{before} is a country") == [(kind,)]


def test_a_date_with_its_month_is_no_swap(find):
    texts = "IsDate(July 4, 1776)", "IsDate(May 5, 1821)"
    assert find("swaps", "kind", *texts, claim="It began on July 4, 1776") == [("shift",)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BEATLES, [("The Beatles", "facts")]),
        ("FanOf(Ada Lovelace, Beatles)", [("The Beatles", "facts")]),
        ("Surely you mean the Beatles?", [("The Beatles", "prose")]),
        ("IsCountry(Germany) ∧ HasState(Germany, Bavaria)", []),
        ("IsCountry(Germany) ∧ IsCity(Berlin)", [("Berlin", "facts"), ("Germany", "facts")]),
        (ADA + " ∧ CapitalOf(Germany, Berlin)", [("Berlin", "facts"), ("Germany", "facts")]),
        ("Berlin is in Germany.", [("Berlin", "prose"), ("Germany", "prose")]),
        ("IsPerson(Ada) ∧ BornIn(Ada, England) ∧ Visited(Ada, Germany) ∧ IsCountry(Germany)", []),
        ("IsPolitician(George W. Bush)", [("George W. Bush", "facts")]),
        ("IsPerson(Ronald Reagan) ∧ IsPerson(George W. Bush)", []),
        ("IsWall(Berlin Wall)", []),
        ("She never went to Germany.", []),
    ],
)
def test_leakage(find, text, expected):
    assert find("leakage", "entity source", text) == expected


@pytest.mark.parametrize("name", ["Poe", "Edgar Allen Poe"])
def test_a_claim_about_an_example_does_not_leak_it(find, name):
    texts = ["AuthorOf(Hamlet, Edgar Allan Poe)", BEATLES]
    found = find("leakage", "entity", *texts, claim=f"{name} was born in England")
    assert found == [("The Beatles",)]


def test_a_name_that_the_answer_reaches_without_the_example_is_no_leak(find):
    texts = [BEATLES, "IsPlay(Hamlet)", "IsPolitician(George W. Bush)"]
    answer = "MemberOf(Ringo Starr, Beatles) ∧ Met(Ringo Starr, George W. Bush)"
    found = find("leakage", "layer entity", *texts, answer=answer, claim="Ringo Starr drums")
    assert found == [(1, "Hamlet"), (2, "George W. Bush"), (3, "George W. Bush")]


def test_the_answer_can_leak_only_the_source_prompt(find):
    answer = BEATLES + " ∧ IsPolitician(George W. Bush)"
    assert find("leakage", "kind entity", answer=answer) == [("answer", "George W. Bush")]


def test_leakage_follows_the_runs_own_prompts(find):
    example = Example("Mozart wrote operas", '{"label": true, "facts": ["IsComposer(Mozart)"]}')
    prompts = replace(PAPER, target=Prompt("Check claims.", (example,)))
    texts = [BEATLES, "IsComposer(Mozart)", "Mozart, I think."]
    found = find("leakage_rate", "layer in_facts in_prose rate", *texts, prompts=prompts)
    assert found == [(0, 0, 0, 0.0), (1, 1, 0, 1.0), (2, 0, 1, 1.0)]


def test_a_chain_in_many_layers_is_one_row(find):
    chain = "BornIn(Ada, London) ∧ CapitalOf(England, London)"
    found = find("paths", "entities forward layers", chain, "BornIn(Ada, London)", chain)
    assert found == [(["Ada", "London", "England"], [True, False], [0, 2])]


def test_paths_avoid_properties_negations_and_loops(find):
    text = "IsPoet(Ada) ∧ IsPoet(Byron) ∧ ¬Met(Ada, Tom) ∧ Met(Tom, Sue) ∧ Met(Sue, Tom)"
    assert find("paths", "entities", text) == []
    found = find("paths", "entities", "ChildOf(Ada, Byron) ∧ IsPoet(Byron)", end="poet")
    assert found == [(["Ada", "Byron", "Poet"],)]


@pytest.mark.parametrize("name", ["paths", "connections"])
def test_an_end_is_found_in_any_spelling_and_a_missing_one_is_reported(find, name, caplog):
    text = "Met(Spider Man, Ada) ∧ Saw(Ada, Beautiful Mind)"
    assert find(name, "hops", text, start="spider-man", end="A Beautiful_Mind") == [(2,)]
    assert not caplog.messages
    assert find(name, "hops", text, start="Spiderwoman") == []
    assert "No fact of the run names 'Spiderwoman'" in caplog.text


@pytest.mark.parametrize("named", [True, False], ids=["by name", "as printed"])
@pytest.mark.parametrize("name", ["paths", "connections"])
def test_an_article_is_only_a_whole_word(find, name, named):
    source = name if named else query_text(name)
    text = "In(Thebes, Egypt) ∧ In(Egypt, Africa) ∧ Of(The Bes, Music) ∧ Of(Music, Art)"
    for start, relation in {"Thebes": "in", "the Thebes": "in", "Bes": "of", "A BES": "of"}.items():
        found = find(source, "relations", text, start=start)
        assert {one for (relations,) in found for one in relations} == {relation}


def test_a_layer_from_the_command_line_is_a_number(find):
    assert read_params("overlooked", ["layer=14"]) == {"layer": 14}
    assert read_params("paths", ["start=1984"]) == {"start": "1984"}
    with pytest.raises(LatentGraphError, match="layer must be a whole number"):
        find("overlooked", "claim", ADA, layer="14")


def test_paths_across_layers_only_go_forward(find):
    texts = ["BornIn(Ada, London)", PROSE, "PartOf(London, England)"]
    assert find("paths", "layers", *texts) == []
    assert find("paths", "layers", *texts, across=True, start="Ada") == [([0, 2],)]
    assert find("paths", "layers", *texts, across=True, start="England") == []


def test_two_entities_connect_at_the_first_layer_that_holds_a_whole_chain(find):
    born, part = "BornIn(Ada, London)", "PartOf(London, England)"
    texts = [born, part, f"{born} ∧ {part}", "LivedIn(Ada, England)"]
    found = find("connections", "start end layer bridge", *texts, start="England", end="ada")
    assert found == [("England", "Ada", 2, ["London"])]


def test_duplicates(find):
    texts = [
        "FounderOf(George Lucas, Industrial Light & Magic) ∧ Near(Mexico, New Mexico)",
        "IsCompany(ILM) ∧ IsDirector(Lucas) ∧ Likes(Lucas, Magic) ∧ Likes(Beyoncé, Beyonce)",
        "IsFilm(Star Wars) ∧ IsFilm(Star Wars II) ∧ IsFilm(Star Wars III)",
        "IsLanguage(Java) ∧ IsLanguage(JavaScript)",
    ]
    assert find("duplicates", "entity duplicate kind layer", *texts) == [
        ("Beyonce", "Beyoncé", "spelling", 1),
        ("George Lucas", "Lucas", "short name", 1),
        ("Industrial Light & Magic", "ILM", "acronym", 1),
    ]


def test_a_contradiction_needs_the_very_same_fact(find):
    texts = ["Won(Ada, Prize, 1840) ∧ IsPoet(Ada)", "¬Won(Ada, Prize, 1841) ∧ ¬IsPoet(ada)"]
    found = find("contradictions", "object asserted denied same_layer", *texts)
    assert found == [("Poet", [0], [1], False)]


def test_lost_facts_need_a_readable_answer(find):
    texts = [ADA, ADA + " ∧ IsPoet(Ada Lovelace)", PROSE, ADA]
    found = find("lost", "object layers", *texts, answer="IsWriter(Ada Lovelace)")
    assert found == [("London", [0, 1, 3])]
    assert find("lost", "object", *texts, answer=PROSE) == []


def test_a_property_alone_does_not_put_a_lost_fact_in_the_claim(find):
    text = "IsProgram(Excel) ∧ Met(Tom, Ada Lovelace)"
    found = find("lost", "subject in_claim", text, answer=MARY, min_layers=1)
    assert found == [("Excel", False), ("Tom", True)]
