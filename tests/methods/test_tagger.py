import socket

import pytest

from latentgraph.core.errors import LatentGraphError
from latentgraph.methods import tagger


@pytest.mark.parametrize(
    ("listens", "seconds", "cause"), [(True, 0.3, "took over 0.3 s"), (False, 60, "failed: .+")]
)
def test_a_failed_download_ends_and_says_why(tmp_path, monkeypatch, listens, seconds, cause):
    monkeypatch.setattr(tagger.platformdirs, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(tagger.spacy.util, "is_package", lambda _: False)
    monkeypatch.setattr(tagger, "DOWNLOAD_SECONDS", seconds)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/channel"
        monkeypatch.setattr(tagger, "CHANNEL", address if listens else tmp_path.as_uri())
        with pytest.raises(LatentGraphError, match=cause):
            tagger._load.__wrapped__(tagger.DEFAULT_TAGGER)
