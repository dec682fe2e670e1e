import pytest

from latentgraph import view
from latentgraph.analysis.report import cache
from latentgraph.store import connect
from tests.figures.cases import ADA, AWKWARD, SILENT, fill


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def cases(tmp_path_factory):
    store = connect(tmp_path_factory.mktemp("figures") / "store", create=True)
    fill(store)
    return store


@pytest.fixture(scope="session")
def ada(cases):
    return view(ADA.text, store=cases)


@pytest.fixture(scope="session")
def awkward(cases):
    return view(AWKWARD.id, store=cases)


@pytest.fixture(scope="session")
def silent(cases):
    return view(SILENT.id, store=cases)
