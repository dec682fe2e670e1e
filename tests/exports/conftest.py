from tests.figures.conftest import _own_cache, ada, awkward, cases, silent  # noqa: F401
