"""The Truth page: stored traces, probes, steering effects and scores."""

from functools import partial

import streamlit as st

from latentgraph.analysis.queries import query
from latentgraph.analysis.truth_results import load_result, truth_results
from latentgraph.core import tables
from latentgraph.dashboard.parts import address, exhibits
from latentgraph.dashboard.parts.markup import show
from latentgraph.exports.render import PICTURE_FORMATS
from latentgraph.figures.truth.results import FIGURES, figure_choices, numbers, result_bytes
from latentgraph.store import Store
from latentgraph.store.truth_results import Result

CAPTIONS = {
    "trace": "The score of the false statement when one block's output at one token is patched in "
    "from the true one.",
    "accuracy": "Each probe on held-out statements of its training set, beside shuffled labels.",
    "generalisation": "Probes trained on one set, and tested on each set's held-out statements.",
    "pca": "Each set's activations on their first two principal axes, coloured by truth.",
    "emergence": "The same view of one set through the layers.",
    "steering": "How far a probe's direction moves the answer, beside a random one of the same "
    "norm. A normalised effect of 1 is the whole way to the other label's mean score.",
    "scores": "The probe's accuracy on the run's claims, beside that of the model's own answers.",
}


def page(store: Store) -> None:
    results = tables.rows(truth_results(store=store))
    if not results:
        show("parts.no_results")
        return
    name = st.query_params.get("result") or results[0]["name"]
    with st.sidebar:
        show("truth.list", results, name)
    result = load_result(name, store=store)
    address.settle(result=name)
    show("truth.title", result)
    _sections(store, result)


@st.fragment
def _sections(store: Store, result: Result) -> None:
    sections = {
        "PCA" if name == "pca" else name.title(): partial(_figure, result, name)
        for name, (kind, _) in FIGURES.items()
        if kind == result.kind
    }
    if result.kind == "score":
        sections["Overlooked"] = partial(_overlooked, store, result)
    sections["Table"] = partial(exhibits.table, result.kind, "", "", result.table, result.about)
    sections["Settings"] = partial(show, "parts.settings", result.about)
    exhibits.tabs(f"truth-{result.kind}", sections)


def _figure(result: Result, name: str) -> None:
    choices = figure_choices(name, result, *_asked(result, name))
    make = partial(result_bytes, name, result, choices)
    draw = partial(FIGURES[name][1], result, **choices)
    formats = [*PICTURE_FORMATS, *exhibits.table_formats(numbers(name, result, **choices))]
    exhibits.figure(name, "", CAPTIONS[name], draw, make, formats, "two")


def _asked(result: Result, figure: str) -> tuple[list[int] | None, str | None]:
    """The layers and the set of statements."""
    if figure == "emergence":
        with st.container(horizontal=True):
            statements = st.selectbox("Statements", result.sets, width=320)
            layers = st.multiselect("Layers", result.layers, placeholder="Evenly spaced")
        return layers or None, statements
    if figure in ("generalisation", "pca") and len(result.layers) > 1:
        layer = st.select_slider(
            "Layer",
            result.layers,
            result.best_layer,
            key=f"layer-{result.name}",
            persist_state="session",
        )
        return [layer], None
    return None, None


def _overlooked(store: Store, result: Result) -> None:
    run = result.about["run"]
    caption = (
        "Claims that the probe gets right and the answer gets wrong, by the run's latest scores."
    )
    found = query("overlooked", store=store, run=run).assign(run=run)
    exhibits.table("overlooked", "", caption, found, {"run": run, "query": "overlooked"})
