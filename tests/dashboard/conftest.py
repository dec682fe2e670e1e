import pytest
from streamlit.runtime.fragment import MemoryFragmentStorage
from streamlit.testing.v1 import AppTest

from latentgraph.store import connect
from tests.dashboard.stores import MARKDOWN, NAMES, add_trace, fill

SCRIPT = "from latentgraph.dashboard.app import main; main()"


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    store = fill(connect(tmp_path_factory.mktemp("store"), create=True))
    add_trace(store, MARKDOWN, " ".join(NAMES))
    return store


@pytest.fixture
def visit(monkeypatch, tmp_path_factory):
    """Opens an address without a browser. No page may have a fragment within a fragment."""
    outer_fragments, register = set(), MemoryFragmentStorage.register

    def watched(*args, **options):
        outer_fragments.add(options["parent_fragment_id"])
        return register(*args, **options)

    def opened(store, **parts):
        monkeypatch.setenv("LATENTGRAPH_STORE", str(getattr(store, "address", store)))
        app = AppTest.from_string(SCRIPT, default_timeout=180)
        app.query_params.update(parts)
        return app.run()

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "dashboard-cache"))
    monkeypatch.setattr(MemoryFragmentStorage, "register", watched)
    yield opened
    assert outer_fragments <= {None}
