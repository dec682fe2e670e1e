from tests.ingest.conftest import model  # noqa: F401
from tests.workbench.conftest import cache  # noqa: F401
