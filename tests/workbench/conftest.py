import pytest

from latentgraph.store import connect
from tests import tiny


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Keeps tiny models' calibrations out of the user's cache."""
    folder = tmp_path_factory.getbasetemp()
    monkeypatch.setattr("latentgraph.methods.entities.calibration.user_cache_path", folder.joinpath)


@pytest.fixture(scope="module", params=["llama", "bloom"])  # BLOOM cannot share the prefix
def pair(request):
    return tiny.model(request.param)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A store with no run."""
    return connect(tmp_path_factory.mktemp("results"), create=True)
