from tests.ingest.conftest import model  # noqa: F401
