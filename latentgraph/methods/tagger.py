"""The spaCy pipeline that finds a claim's nouns and verbs."""

import asyncio
import logging
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import platformdirs
import spacy
from filelock import FileLock

from latentgraph.core.errors import LatentGraphError

log = logging.getLogger(__name__)

DEFAULT_TAGGER = "en_core_web_sm"
PACKAGE = "spacy-model-en_core_web_sm 3.8.*"  # spaCy's pipelines are on conda-forge, not on PyPI
CHANNEL = "conda-forge"
DOWNLOAD_SECONDS = 300
CONTENT = {"NOUN", "PROPN", "VERB"}


class Tagger:
    def __init__(self, name: str | None = None) -> None:
        self.pipeline = _load(name or DEFAULT_TAGGER)
        self.name = "{lang}_{name}-{version}".format(**self.pipeline.meta)
        if not self.pipeline("A word").has_annotation("POS"):
            raise LatentGraphError(f"The pipeline {name} does not tag parts of speech.")

    def tagged(self, text: str) -> Any:
        return self.pipeline(text)

    def content_words(self, text: str) -> list[tuple[int, int]]:
        """The spans of nouns, proper nouns and verbs; in a text with none, of all its words."""
        words = [word for word in self.tagged(text) if not word.is_space]
        chosen = [word for word in words if word.pos_ in CONTENT]
        if not chosen:  # the sum of no states would be the same zero vector for every layer
            log.warning("%r has no noun or verb, so all its words are weighted.", text)
            chosen = [word for word in words if not word.is_punct] or words
        return [(word.idx, word.idx + len(word)) for word in chosen]


@cache
def _load(name: str) -> Any:
    fetch = name == DEFAULT_TAGGER and not spacy.util.is_package(name)
    try:
        return spacy.load(_fetched() if fetch else name, exclude=["parser", "ner", "lemmatizer"])
    except OSError as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise LatentGraphError(
            f"Cannot load the spaCy pipeline {name}: {cause}. Install it with "
            f"`python -m spacy download {name}`, or give its folder with --tagger."
        ) from error


def _fetched() -> Path:
    home = platformdirs.user_cache_path("latentgraph", ensure_exists=True)
    folder = home / f"{DEFAULT_TAGGER}-3.8"
    with FileLock(home / "tagger.lock"):
        if not folder.exists():
            log.info("Fetching the spaCy pipeline %s from conda-forge, once.", DEFAULT_TAGGER)
            with TemporaryDirectory(dir=home) as scratch, ThreadPoolExecutor(1) as thread:
                # In a thread, because Jupyter already runs an event loop in this one.
                thread.submit(asyncio.run, _download(Path(scratch))).result()
                shutil.move(next(Path(scratch).rglob("config.cfg")).parent, folder)
    return folder


async def _download(scratch: Path) -> None:
    from rattler import Gateway
    from rattler.networking import Client
    from rattler.package_streaming import download_and_extract

    try:
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            gateway = Gateway(scratch / "index")
            found = await gateway.query([CHANNEL], ["noarch"], [PACKAGE], recursive=False)
            newest = max((one for records in found for one in records), key=lambda r: r.version)
            await download_and_extract(Client(), newest.url, scratch / "package", newest.sha256)
    except TimeoutError as error:
        raise OSError(f"its download from {CHANNEL} took over {DOWNLOAD_SECONDS} s") from error
    except Exception as error:
        raise OSError(f"its download from {CHANNEL} failed: {error}") from error
