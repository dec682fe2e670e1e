import pytest


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """Keeps tiny models' calibrations out of the user's cache."""
    folder = tmp_path_factory.getbasetemp()
    monkeypatch.setattr("latentgraph.methods.entities.calibration.user_cache_path", folder.joinpath)
