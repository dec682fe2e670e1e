import json
import subprocess
import sys
from dataclasses import replace

import pytest

import latentgraph
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.ingest import pipeline
from latentgraph.store.runs import load_controls, load_decoded, load_run, start_run
from tests import tiny

CLAIMS = [Claim("Owls hunt mice", True), Claim("Rome lies in Peru", False), Claim("It is 42")]
QUICK = {"max_new_tokens": 6, "progress": False}


def test_an_interrupted_ingest_goes_on_where_it_stopped(store, model, monkeypatch):
    latentgraph.ingest_claims(CLAIMS, store=store, run="whole", model=model, **QUICK)
    write, written = pipeline.write_claim, []

    def interrupted(*args):
        if written:
            raise KeyboardInterrupt
        written.append(write(*args))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "write_claim", interrupted)
        latentgraph.ingest_claims(CLAIMS, store=store, run="parts", model=model, **QUICK)
    for decoded in (2, 0):
        counts = latentgraph.ingest_claims(CLAIMS, store=store, run="parts", model=model, **QUICK)
        assert counts.to_dict("records") == [
            {"run": "parts", "claims": 3, "decoded": decoded, "kept": 3 - decoded}
        ]
    whole, parts = (list(load_decoded(store, name)) for name in ("whole", "parts"))
    assert [(d.claim, d.tokens) for d in whole] == [(d.claim, d.tokens) for d in parts]
    assert [o.text for d in whole for o in d.outputs] == [o.text for d in parts for o in d.outputs]
    assert [[o.layer for o in d.outputs] for d in parts] == [[0, 1, 2, 3, 4]] * 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"max_new_tokens": 7}, "max_new_tokens is 6, not 7"),
        ({"layers": "0-1"}, "layers is"),
        ({"method": "tokens"}, "method is paper, not tokens"),
        ({"token_set": "all"}, "token_set is last, not all"),
        ({"target_layer": 1}, "target_layer is 0, not 1"),
        ({"layers": [9]}, "has layers 0 to 3, not 9"),
        ({"target_layer": 3}, "from 0 to 2"),
        ({"max_new_tokens": 0}, "from 1 to 2000"),
        ({"method": "sum"}, "one of paper, tokens"),
    ],
)
def test_other_or_impossible_settings_are_refused(embedded, model, change, message):
    latentgraph.ingest_claims(CLAIMS[:1], store=embedded, model=model, **QUICK)
    with pytest.raises(LatentGraphError, match=message):
        latentgraph.ingest_claims(CLAIMS, store=embedded, model=model, **QUICK | change)
    assert latentgraph.runs(store=embedded)["claims"].tolist() == [1]


def test_settings_that_are_left_out_are_the_runs_own(cli, embedded, folder, tmp_path):
    (tmp_path / "prompts.toml").write_text('[target]\nsystem = "Be brief."')
    own = {"method": "tokens", "layers": "1", "dtype": "bfloat16", "token_set": "all"}
    own |= {"attention": True, "target_layer": 1, "prompts": tmp_path / "prompts.toml"}
    latentgraph.ingest_claims(CLAIMS[:1], store=embedded, model=folder, **own, **QUICK)
    words = ("ingest", "--claim", "Cats purr", "--store", embedded)
    assert "Give --model" in cli(*words).stderr
    assert "method is tokens" in cli(*words, "--model", folder, "--method", "paper").stderr
    assert cli(*words, "--model", folder).code == 0
    assert latentgraph.runs(store=embedded)["claims"].tolist() == [2]


def test_a_model_with_no_owner_in_its_name_is_found_again(embedded, model, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for name, file in {"gpt2": "models--gpt2/snapshots/abc/config.json", "a b": "a b/x"}.items():
        start_run(embedded, replace(tiny.run(model), name=name, model=name, revision="abc"))
        with pytest.raises(LatentGraphError, match="Give --model"):
            pipeline.open_run(embedded, name, {})
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).touch()
        assert pipeline.open_run(embedded, name, {})[2]["model"] == name


def test_a_resumed_run_asks_for_its_own_commit(embedded, model):
    start_run(embedded, replace(tiny.run(model), model="lab/tiny", revision="abc"))
    for given, revision in [({}, "abc"), ({"model": "lab/tiny"}, "abc"), ({"model": "a/b"}, None)]:
        settings = pipeline.open_run(embedded, None, given)[2]
        assert (settings["model"], settings.get("revision")) == (
            given.get("model", "lab/tiny"),
            revision,
        )


def test_a_run_of_release_0_1_resumes_but_not_with_edited_weights(embedded):
    model, _ = tiny.model()
    latentgraph.ingest_claims(CLAIMS[:1], store=embedded, model=model, **QUICK)
    assert load_run(embedded, None).prompt_format == "chat"
    embedded.write(("MATCH (run:Run) REMOVE run.prompt_format", {}))
    latentgraph.ingest_claims(CLAIMS[:2], store=embedded, model=model, **QUICK)
    model.blocks[1].mlp.up_proj.weight.data.mul_(2)
    with pytest.raises(LatentGraphError, match="weights differ"):
        latentgraph.ingest_claims(CLAIMS, store=embedded, model=model, **QUICK)
    assert latentgraph.runs(store=embedded)["claims"].tolist() == [2]


@pytest.mark.parametrize("method", ["paper", "tokens"])
def test_a_base_models_run_records_its_plain_prompt(embedded, method):
    model, _ = tiny.model(template=None)
    latentgraph.ingest_claims(CLAIMS, store=embedded, model=model, method=method, **QUICK)
    assert load_run(embedded, None).prompt_format == "plain"
    assert len(list(load_decoded(embedded, "llama"))) == 3


def test_a_prompt_that_is_too_long_names_its_claim(embedded, model):
    long = Claim("Zq " * 600 + "end")
    with pytest.raises(LatentGraphError, match=f"Claim {long.id}, 'Zq Zq .*takes 1024"):
        latentgraph.ingest_claims([CLAIMS[0], long], store=embedded, model=model, **QUICK)


@pytest.mark.parametrize(
    ("architecture", "settings", "message"),
    [
        ("lfm2", {"attention": True}, "Leave --attention out"),
        ("mistral-short-window", {"attention": True}, "Leave --attention out"),
        ("llama", {"max_new_tokens": 1000}, "takes 1024"),
    ],
)
def test_what_fails_for_every_claim_creates_no_run(embedded, architecture, settings, message):
    model, _ = tiny.model(architecture)
    with pytest.raises(LatentGraphError, match=message):
        latentgraph.ingest_claims(CLAIMS, store=embedded, model=model, **settings)
    assert latentgraph.runs(store=embedded).empty


def test_a_run_that_is_replaced_midway_gets_none_of_the_old_readings(embedded, model, monkeypatch):
    write = pipeline.write_claim

    def then_replace(store, name, graph):
        write(store, name, graph)
        other = replace(load_run(store, name), max_new_tokens=9)
        latentgraph.delete(name, store=store)
        start_run(store, other)

    monkeypatch.setattr(pipeline, "write_claim", then_replace)
    with pytest.raises(LatentGraphError, match="max_new_tokens is 9, not 6"):
        latentgraph.ingest_claims(CLAIMS, store=embedded, model=model, **QUICK)
    assert latentgraph.runs(store=embedded)["claims"].tolist() == [0]


def test_a_label_is_added_but_never_changed(store, model):
    def gold(*claims):
        latentgraph.ingest_claims(claims, store=store, model=model, **QUICK)
        return [decoded.claim.gold for decoded in load_decoded(store, "llama")]

    unlabelled = Claim("Owls hunt mice", source_label="NA")
    assert gold(unlabelled) == gold("Owls hunt mice") == [None]
    assert gold(CLAIMS[0]) == gold("Owls hunt mice") == gold(unlabelled) == [True]
    with pytest.raises(LatentGraphError, match="labelled True, not False"):
        gold(Claim("Owls hunt mice", False))


def test_an_unnamed_run_never_joins_the_demo(embedded, model):
    def ingest(run=None):
        return latentgraph.ingest_claims(CLAIMS[:1], store=embedded, run=run, model=model, **QUICK)

    table = latentgraph.demo(store=embedded, model=model, **QUICK)
    assert table["layer"].tolist() == [0, 1, 2, 3, 4]
    assert ingest()["run"][0] == "llama"
    latentgraph.delete("llama", store=embedded)
    ingest("mine")
    assert ingest()["run"][0] == "mine"
    ingest("other")
    with pytest.raises(LatentGraphError, match="several runs"):
        ingest()


def test_controls_can_be_added_to_a_run(store, model):
    for count in (0, 1, 2, 2):
        latentgraph.ingest_claims(CLAIMS, store=store, model=model, controls=count, **QUICK)
        assert len(load_controls(store, "llama")) == (count and 1 + 4 * count)


def test_the_command_with_a_file_a_folder_and_own_prompts(cli, embedded, folder, tmp_path):
    (tmp_path / "claims.csv").write_text("Statement;Truth\nOwls hunt mice;yes\nCats bark;no\n")
    (tmp_path / "prompts.toml").write_text(
        '[target]\nexamples = [{claim = "Ada codes", answer = "Codes(Ada)"}]'
    )
    ran = cli(
        *("ingest", tmp_path / "claims.csv", "--claim", "Rome burns", "--limit", 1, "--attention"),
        *("--model", folder, "--layers", "0,2", "--max-new-tokens", 3, "--store", embedded),
        *("--prompts", tmp_path / "prompts.toml", "--format", "json"),
    )
    assert json.loads(ran.stdout) == [{"run": "tiny", "claims": 2, "decoded": 2, "kept": 0}]
    assert "2/2" in ran.stderr
    run, (owls, rome) = load_run(embedded, None), load_decoded(embedded, "tiny")
    assert (run.model, run.layers, run.tagger) == ("tiny", (0, 2), "en_core_web_sm-3.8.0")
    assert [example.claim for example in run.prompts.target.examples] == ["Ada codes"]
    assert (owls.claim.gold, rome.claim.gold, len(owls.attention)) == (True, None, 3 + 2)


def test_a_bad_file_is_refused_before_anything_is_loaded_or_made(cli, tmp_path):
    (tmp_path / "claims.csv").write_text("claim,label\nOwls hunt mice,maybe\n")
    ran = cli("ingest", tmp_path / "claims.csv", "--model", "./none", "--store", tmp_path / "db")
    assert (ran.code, "maybe" in ran.stderr, (tmp_path / "db").exists()) == (1, True, False)
    assert "no claims" in cli("ingest", "--store", tmp_path / "db").stderr


def test_a_dry_run_shows_the_weighted_words(cli, tmp_path):
    words = ("ingest", "--claim", "Ada wrote a program", "--dry-run", "--format", "json")
    [row] = json.loads(cli(*words, "--store", tmp_path / "db").stdout)
    assert row["weighted"] == ["Ada", "wrote", "program"]
    assert not (tmp_path / "db").exists()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "latentgraph", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "pandas", "numpy", "spacy", "neo4j", "streamlit", "matplotlib"}


@pytest.mark.shared_data
def test_a_real_model_on_fever_gives_both_engines_the_same_facts(embedded, neo4j, shared):
    model = latentgraph.load_model(tiny.SMALL_MODEL)
    claims = latentgraph.read_claims(shared / "fever.jsonl", sample=2)
    facts = []
    for store in (embedded, neo4j):
        latentgraph.ingest_claims(claims, store=store, model=model, layers="4,9", max_new_tokens=40)
        facts.append(latentgraph.query("facts", store=store))
    assert len(facts[0]) > 3
    assert facts[0].equals(facts[1])
