"""The Cypher page: a named query as a starting point, and its result as a table and a graph."""

import shlex
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pandas as pd
import streamlit as st

from latentgraph import cypher
from latentgraph.analysis.paging import Scanner
from latentgraph.analysis.queries import OWN_LIMITS, find_query, named_queries, query, read_params
from latentgraph.core import tables
from latentgraph.core.errors import LatentGraphError
from latentgraph.dashboard.parts import address, browser, exhibits
from latentgraph.dashboard.parts.markup import explained, show
from latentgraph.exports.export import export_bytes
from latentgraph.exports.render import PICTURE_FORMATS
from latentgraph.figures.catalogue import exhibits_of
from latentgraph.figures.provenance import Provenance, provenance
from latentgraph.figures.query_view import GRAPH_HINT, result_view
from latentgraph.store import guard
from latentgraph.store.runs import load_run

MOST_ROWS = 200_000
MOST_DRAWN_ROWS = 150
WHOLE = ("graphml", "gexf")
STARTING_POINTS = sorted(cypher.names(), key=lambda name: name != "swaps")


@dataclass(frozen=True)
class Result:
    table: pd.DataFrame
    about: Provenance
    summary: str


def page(scanner: Scanner) -> None:
    name = address.chosen("query", STARTING_POINTS)
    with st.sidebar:
        show("parts.starting_points", tables.rows(named_queries()), name)
    show("parts.heading", name, "Edit it freely: a query can only read.")
    claim = st.query_params.get("claim")
    with st.form("editor", border=False):
        text = st.text_area(
            "Cypher",
            cypher.text(name),
            height=340,
            key=f"cypher-{name}",
            label_visibility="collapsed",
            persist_state="session",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            submitted = st.form_submit_button("Run query", type="primary")
            words = st.text_input(
                "Parameters",
                key=f"parameters-{name}",
                placeholder='Parameters, such as  max_hops=3 start="Henry I"',
                label_visibility="collapsed",
                persist_state="session",
            )
            alone = st.toggle(
                "Only the open claim", disabled=not claim, key="alone", persist_state="session"
            )
    asked = (scanner.run, scanner.hide_prior, name)
    if submitted:
        for old in ("cypher-result", "page-result"):
            st.session_state.pop(old, None)
        with explained(), st.spinner("Running", show_time=True):
            result = _run(scanner, name, text, words, claim if alone else None)
            st.session_state["cypher-result"] = asked, result
    answered, result = st.session_state.get("cypher-result", (None, None))
    if answered == asked:
        _result(result)


def _run(scanner: Scanner, name: str, text: str, words: str, claim: str | None) -> Result:
    if not text.strip():
        raise LatentGraphError("Write a query, or choose one to start from.")
    # With a line break it is never taken for the name of a file, which a visitor must not read.
    source = name if text.strip() == cypher.text(name).strip() else text + "\n"
    used = guard.parameters(find_query(source).text)
    hidden = {"hide_prior": True} if scanner.hide_prior and "hide_prior" in used else {}
    params = hidden | read_params(source, _split(words))
    if claim and "claim" not in used:
        raise LatentGraphError("The query has no $claim. Use it, or switch off the open claim.")
    run = scanner.run if used & {"run", "claim"} else None
    table = query(
        source,
        params,
        store=scanner.store,
        run=run,
        claim=claim,
        timeout=OWN_LIMITS.seconds,
        max_rows=MOST_ROWS,
    )
    settings = load_run(scanner.store, run) if run else None
    about = provenance(settings, query=source, params=params or None, claim_id=claim)
    scope = f"claim {claim}" if claim else "the whole run" if run else "the whole store"
    rows = f"{len(table):,} row{'s' * (len(table) != 1)}"
    return Result(table, about, f"{rows} from {scope}, as it was at {datetime.now():%H:%M:%S}.")


def _split(words: str) -> list[str]:
    try:
        return shlex.split(words)
    except ValueError as error:
        raise LatentGraphError(f"Cannot read the parameters: {error}.") from error


@st.fragment
def _result(result: Result) -> None:
    # A query that does not use $run may return any run's claims.
    link = "claim" if "run" in result.about or "run" in result.table else None
    table = partial(exhibits.table, "result", "", result.summary, result.table, result.about, link)
    figures = {
        exhibit.title: partial(exhibits.listed, name, result.table, result.about, titled=False)
        for name, exhibit in exhibits_of("a query").items()
        if exhibit.applies(result.table)
    }
    exhibits.tabs("result-as", {"Table": table, "Graph": partial(_graph, result), **figures})


def _graph(result: Result) -> None:
    cut = {"first_rows": MOST_DRAWN_ROWS} if len(result.table) > MOST_DRAWN_ROWS else {}
    drawn = result_view(result.table.head(MOST_DRAWN_ROWS), result.about | cut)
    if drawn is None:
        show("parts.notice", ["The result holds no facts. " + GRAPH_HINT])
        return

    def make(format: str, width: str) -> bytes:
        whole = result_view(result.table, result.about) if format in WHOLE else None
        return export_bytes(whole or drawn, format, width=width)

    caption = result.summary
    if cut:
        caption += f" Only the first {MOST_DRAWN_ROWS} are drawn; GraphML and GEXF hold them all."
    exhibits.heading("", caption, "result-graph", make, (*PICTURE_FORMATS, "html", *WHOLE))
    browser.graph(drawn, "result", 560)
