from dataclasses import replace
from importlib import metadata
from unittest import mock

import pandas as pd
import pytest

from latentgraph import Claim, delete, report
from latentgraph.analysis.measures.catalogue import MEASURES
from latentgraph.analysis.report import cache, tables
from latentgraph.core.names import fact_key
from latentgraph.core.records import Control
from latentgraph.facts.literals import parse
from latentgraph.ingest.labels import add_labels
from latentgraph.store.runs import stored_claims
from latentgraph.store.writes import write_controls
from tests.analysis.runs import decoded, said, write

ADA, BOB = said("IsPoet(Ada)"), said("IsBaker(Bob)")
FIRST = decoded("Ada wrote.", [ADA, ADA], ADA)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


def kept(store, **options):
    """The report, and whether it was computed."""
    with mock.patch.object(tables, "measure_run", wraps=tables.measure_run) as measuring:
        return report(store=store, keep=True, **options), measuring.called


def test_kept_tables_are_the_computed_ones_until_the_run_changes(store):
    write(store, [FIRST])
    (first, computed), (second, again) = kept(store), kept(store)
    assert (computed, again) == (True, False)
    assert second.notes == first.notes
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(second.tables[name], table, check_exact=True)

    delete("run", store=store)
    write(store, [decoded("Ada wrote.", [ADA, BOB], ADA)])
    assert kept(store)[0].layers["similarity"][1] == 0

    write(store, [decoded("Bob baked.", [BOB, BOB], BOB)])
    assert kept(store)[0].layers["similarity"][1] == 0.5

    add_labels(store, "run", stored_claims(store, "run"), [Claim("Bob baked.", gold=True)])
    assert kept(store)[0].confusion["claims"].sum() == 1

    write_controls(store, "run", [Control("placeholder", BOB)], map(fact_key, parse(BOB).facts))
    assert kept(store)[0].layers["prior"][1] == 0.5
    assert kept(store, hide_prior=True)[0].layers["readable"][1] == 0.5  # Bob's own claim keeps it

    write_controls(store, "run", [Control("random", BOB, claim=FIRST.claim.id, layer=0)], [])
    assert kept(store)[0].prior["controls"].tolist() == [2]


def test_a_damaged_file_or_other_code_means_computing_again(embedded, folder, monkeypatch):
    write(embedded, [FIRST])
    report(store=embedded)
    assert not folder.exists()
    kept(embedded)
    [file] = folder.glob("reports/*")
    assert b"Ada wrote" not in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"PAR1", b"oops"))
    assert [kept(embedded)[1] for _ in range(2)] == [True, False]
    monkeypatch.setattr(cache, "_code", lambda: "a later release")
    assert kept(embedded)[1]
    assert list(folder.glob("reports/*")) == [file]


def test_a_cache_that_cannot_be_written_costs_only_a_message(embedded, folder, caplog):
    write(embedded, [FIRST])
    folder.write_text("a file in the folder's place")
    assert kept(embedded)[0].layers["readable"].tolist() == [1, 1]
    assert "could not be kept" in caplog.text


def test_another_data_file_library_or_measure_means_computing_again(
    embedded, tmp_path, monkeypatch
):
    write(embedded, [FIRST])
    (package := tmp_path / "package").mkdir()
    monkeypatch.setattr(cache, "PACKAGE", package)
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("_code", "_libraries"):  # read anew each time, as a new process would
        monkeypatch.setattr(cache, name, getattr(cache, name).__wrapped__)

    def computed_twice():
        return [kept(embedded)[1] for _ in range(2)]

    assert computed_twice() == [True, False]
    (package / "words.toml").write_text("a = 1")
    assert computed_twice() == [True, False]
    (tmp_path / "scipy-99.dist-info").mkdir()
    (tmp_path / "scipy-99.dist-info/METADATA").write_text("Name: scipy\nVersion: 99\n")
    metadata.MetadataPathFinder().invalidate_caches()
    assert computed_twice() == [True, False]
    monkeypatch.setitem(MEASURES, "echo", replace(MEASURES["echo"], code="faithfulness:new"))
    assert computed_twice() == [True, False]
