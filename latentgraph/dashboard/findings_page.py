"""The Findings page: each kind of finding over the run, one click from its claim and layer."""

from functools import partial

import pandas as pd
import streamlit as st

from latentgraph.analysis.paging import FINDINGS, Scanner
from latentgraph.dashboard.parts import address, exhibits
from latentgraph.dashboard.parts.claim_search import search_box
from latentgraph.dashboard.parts.markup import explained, show
from latentgraph.exports.render import render
from latentgraph.figures.provenance import provenance
from latentgraph.store.runs import load_run


def page(scanner: Scanner) -> None:
    name = address.chosen("finding", list(FINDINGS))
    show("parts.tabs", "finding", FINDINGS, name)
    _findings(scanner, name)


@st.fragment
def _findings(scanner: Scanner, name: str) -> None:
    def make(format: str, width: str) -> bytes:
        rows = scanner.findings(name, text).rows
        more = {"finding": name, "search": text or None, "hide_prior": scanner.hide_prior or None}
        about = provenance(load_run(scanner.store, scanner.run), None, **more)
        return render(pd.DataFrame(rows), format, about)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show("parts.heading", "", FINDINGS[name].meaning)
        with st.container(width=300):
            text = search_box("findings-search")
        with st.container(width="content"):
            exhibits.export(name, make, ("csv", "json"), "Export all")
    with explained(), st.spinner("Reading the run"):
        exhibits.paged_list(
            f"{name}-{hash((scanner.run, text, scanner.hide_prior))}",
            exhibits.ROWS,
            partial(scanner.findings, name, text),
            partial(show, "findings.table", name),
        )
