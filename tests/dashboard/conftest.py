import pytest

from latentgraph.store import connect
from tests.dashboard.pages import visit  # noqa: F401
from tests.dashboard.stores import MARKDOWN, NAMES, add_trace, fill


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    store = fill(connect(tmp_path_factory.mktemp("store"), create=True))
    add_trace(store, MARKDOWN, " ".join(NAMES))
    return store
