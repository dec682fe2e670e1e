import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from threading import Event

import pytest

import latentgraph
from latentgraph.core.errors import LatentGraphError
from latentgraph.core.records import Claim
from latentgraph.ingest import service
from latentgraph.ingest.submitting import states
from latentgraph.methods.paper import Paper
from latentgraph.store.runs import load_decoded, load_run, start_run, stored_claims
from latentgraph.store.submissions import MOST_CRASHES, count_crash, next_claims
from tests import tiny

CLAIMS = [Claim("Owls hunt mice", True), Claim("Rome lies in Peru", False), Claim("Cats purr")]
TOO_LONG = "Zq " * 600  # more tokens than the tiny model takes


@pytest.fixture
def settings(store, model):
    """Of a run that is started, and has no claims."""
    stopped = Event()
    stopped.set()
    chosen = {"store": store, "run": "served", "model": model, "max_new_tokens": 5}
    latentgraph.serve(stop=stopped, **chosen)
    return chosen


@contextmanager
def serving(settings):
    stop = Event()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(latentgraph.serve, stop=stop, **settings)
        try:
            yield
        finally:
            stop.set()
        running.result()


def texts(store, run):
    return [(d.claim, [o.text for o in d.outputs]) for d in load_decoded(store, run)]


def test_pending_claims_outlast_the_service_and_equal_an_ingest(store, settings):
    for _ in range(2):
        assert latentgraph.submit(CLAIMS[:2], store=store)["state"].tolist() == ["pending"] * 2
    assert latentgraph.submissions(store=store)["claim"].tolist() == [c.text for c in CLAIMS[:2]]
    with serving(settings):
        assert set(latentgraph.submit(CLAIMS, store=store, wait=True)["state"]) == {"stored"}
    assert store.read("MATCH (s:Submission) RETURN s").empty
    latentgraph.ingest_claims(CLAIMS, **settings | {"run": "plain"}, progress=False)
    assert texts(store, "served") == texts(store, "plain")


def test_a_failure_is_recorded_and_stops_no_other_claim(cli, store, settings):
    latentgraph.submit([CLAIMS[0], TOO_LONG, *CLAIMS[1:]], store=store)
    with serving(settings):
        table = latentgraph.submit([*CLAIMS, TOO_LONG], store=store, wait=True)
        ran = cli("submit", "--claim", TOO_LONG, "--wait", "--store", store)
    assert table["state"].tolist() == ["stored"] * 3 + ["failed"]
    assert (ran.code, "1 of 1 claims failed" in ran.stderr) == (1, True)
    [row] = json.loads(cli("submissions", "--store", store, "--format", "json").stdout)
    assert (row["state"], "takes 1024" in row["cause"]) == ("failed", True)
    [again] = latentgraph.submit([TOO_LONG], store=store).to_dict("records")
    assert again["state"] == "pending"


def test_claims_stay_pending_while_the_store_is_away(store, settings, monkeypatch):
    latentgraph.submit(CLAIMS, store=store)
    write, outage = type(store).write, iter([False] * 3 + [True] * 2)  # as the first is stored

    def unsteady(self, *statements):
        if "MERGE (run:Run" not in statements[0][0] and next(outage, False):
            raise LatentGraphError("Cannot reach the store.")
        return write(self, *statements)

    monkeypatch.setattr(type(store), "write", unsteady)
    monkeypatch.setattr(service, "BEAT_SECONDS", 2)
    with serving(settings):
        while not (queue := latentgraph.submissions(store=store)).empty:
            assert set(queue["state"]) == {"pending"}
    assert (len(stored_claims(store, "served")), next(outage, None)) == (3, None)


def test_a_label_that_comes_during_decoding_is_kept(store, settings, monkeypatch):
    write = service.write_claim

    def label_first(*args):
        latentgraph.submit(CLAIMS[:1], store=store)
        write(*args)

    monkeypatch.setattr(service, "write_claim", label_first)
    with serving(settings):
        latentgraph.submit([CLAIMS[0].text], store=store, wait=True)
    assert list(stored_claims(store, "served").values()) == CLAIMS[:1]


def test_a_claim_that_an_ingest_stores_no_longer_waits(store, settings):
    latentgraph.submit(CLAIMS, store=store)
    latentgraph.ingest_claims(CLAIMS[:2], **settings, progress=False)
    assert latentgraph.submissions(store=store)["claim"].tolist() == [CLAIMS[2].text]
    assert next_claims(store, "served", 9) == CLAIMS[2:]
    assert len(store.read("MATCH (s:Submission) RETURN s")) == 1


def test_a_pending_claims_label_is_never_changed(store, settings):
    for claim in (CLAIMS[0].text, CLAIMS[0], CLAIMS[0].text):
        latentgraph.submit([claim], store=store)
    with pytest.raises(LatentGraphError, match="labelled True, not False"):
        latentgraph.submit([replace(CLAIMS[0], gold=False)], store=store)
    assert next_claims(store, "served", 9) == CLAIMS[:1]


@pytest.mark.parametrize(("failures", "state"), [(1, "stored"), (2, "failed")])
def test_an_outage_during_a_write_does_not_fail_the_claim(settings, monkeypatch, failures, state):
    write, left = service.write_claim, iter(range(1, failures + 1))

    def unsteady(*args):
        if next(left, 0):
            raise LatentGraphError("The store did not take it.")
        write(*args)

    monkeypatch.setattr(service, "write_claim", unsteady)
    latentgraph.submit(CLAIMS[:1], store=settings["store"])
    with serving(settings):
        while "pending" in set(latentgraph.submissions(store=settings["store"])["state"]):
            pass
    assert states(settings["store"], "served", CLAIMS[:1])["state"].tolist() == [state]


def test_the_service_stops_within_a_batch(store, settings, monkeypatch):
    stop, write = Event(), service.write_claim
    monkeypatch.setattr(service, "write_claim", lambda *args: (write(*args), stop.set()))
    latentgraph.submit(CLAIMS, store=store)
    latentgraph.serve(stop=stop, **settings)
    assert (len(stored_claims(store, "served")), len(latentgraph.submissions(store=store))) == (
        1,
        2,
    )
    count_crash(store, "served")
    assert len(next_claims(store, "served", 9)) == 2  # a stop is no crash, so they come together


class Death(BaseException):
    pass


def test_a_claim_that_kills_the_service_is_failed_and_no_other(store, settings, monkeypatch):
    read, write, stop = Paper.read, type(store).write, Event()

    def deadly(self, claims):
        if CLAIMS[1] in claims:
            monkeypatch.setattr(type(store), "write", lambda *_: None)  # the dead write nothing
            raise Death
        if CLAIMS[2] in claims:
            stop.set()
        return read(self, claims)

    monkeypatch.setattr(Paper, "read", deadly)
    monkeypatch.setattr(service, "IDLE_SECONDS", 0)
    latentgraph.submit(CLAIMS, store=store)
    for _ in range(MOST_CRASHES):
        with pytest.raises(Death):
            latentgraph.serve(**settings)
        monkeypatch.setattr(type(store), "write", write)
    latentgraph.serve(stop=stop, **settings)
    table = states(store, "served", CLAIMS)
    assert table["state"].tolist() == ["stored", "failed", "stored"]
    assert "died 3 times" in table["cause"][1]
    latentgraph.submit([CLAIMS[1], "Bees hum"], store=store)
    assert len(next_claims(store, "served", 9)) == 2


def test_a_model_that_is_edited_while_it_serves_adds_nothing(embedded, monkeypatch, caplog):
    (model, _), stop = tiny.model(), Event()

    def after_an_edit(*_):
        model.blocks[0].mlp.up_proj.weight.data.mul_(2)
        stop.set()
        return CLAIMS

    monkeypatch.setattr(service, "next_claims", after_an_edit)
    latentgraph.serve(store=embedded, model=model, stop=stop)
    assert "weights were edited" in caplog.text
    assert not stored_claims(embedded, "llama")


def test_another_run_of_the_same_name_gets_nothing(store, settings, monkeypatch):
    other = replace(load_run(store, "served"), model="another")

    def replaced(*_):
        latentgraph.delete("served", store=store)
        start_run(store, other)
        monkeypatch.setattr(service, "next_claims", lambda *_: stop.set() or [])
        return CLAIMS

    stop = Event()
    monkeypatch.setattr(service, "next_claims", replaced)
    monkeypatch.setattr(stop, "wait", lambda _: stop.is_set())
    latentgraph.serve(stop=stop, **settings)
    assert not stored_claims(store, "served")


def test_health_follows_the_heartbeat(cli, store, settings):
    assert cli("health", "--store", store).code == 0
    store.write(("MATCH (s:Service) SET s.seen = s.seen - 31000", {}))
    assert cli("health", "--store", store).code == 1
    assert "wait for `latentgraph serve`" in cli("submit", "--claim", "Hi", "--store", store).stderr


def test_deleting_the_run_ends_the_service_and_its_queue(store, settings, monkeypatch):
    monkeypatch.setattr(service, "BEAT_SECONDS", 0.1)
    latentgraph.submit(CLAIMS, store=store)
    monkeypatch.setattr(service, "next_claims", lambda *_: deleted(store))

    def deleted(store):
        if not latentgraph.runs(store=store).empty:
            latentgraph.delete("served", store=store)
        return []

    with pytest.raises(LatentGraphError, match="just deleted"):
        latentgraph.serve(**settings)
    assert store.read("MATCH (n) WHERE n.lg_id STARTS WITH 'served' RETURN n").empty


def test_an_imported_run_takes_no_submissions(embedded, tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"claim": "Owls hunt", "layer": 0, "text": "A(b)"}')
    latentgraph.import_readings(tmp_path / "rows.jsonl", run="old", store=embedded)
    with pytest.raises(LatentGraphError, match="was imported"):
        latentgraph.submit(CLAIMS, store=embedded)
