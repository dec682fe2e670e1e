"""The command line in a process of its own, which says when it enters and leaves the store.

The fork server imports this module once, so that a victim starts in milliseconds. Nothing here may
start a JVM or a thread, which a fork would not carry over.
"""

import atexit
import gc
import os
import signal
import sys
from functools import wraps

import pytest  # noqa: F401  each child imports its parent's main script
import transformers.models.llama.modeling_llama  # noqa: F401

import latentgraph.ingest.pipeline
import latentgraph.methods.paper
import latentgraph.model.loading  # noqa: F401
from latentgraph.cli import main
from latentgraph.methods.tagger import Tagger
from latentgraph.store.embedded import arcade
from latentgraph.store.embedded.folder import EmbeddedStore
from latentgraph.store.neo4j import Neo4jStore
from tests.server import SHORT_LIVED

arcade.FLAGS.append(SHORT_LIVED)
Tagger()
gc.freeze()


def run(words, environment, output, events):
    os.environ.update(environment)
    with output.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    for engine in (EmbeddedStore, Neo4jStore):
        for name in ("create", "read", "write"):
            setattr(engine, name, _announced(getattr(engine, name), events))
    sys.argv = ["latentgraph", *words]
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # as a real process does, where a forked one would not


def _announced(method, events):
    @wraps(method)
    def announcing(*args, **options):
        events.send(method.__name__)
        result = method(*args, **options)
        events.send("between")
        return result

    return announcing
