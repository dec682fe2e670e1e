"""The Findings page: each kind of finding over the run, one click from its claim and layer."""

from functools import partial

import streamlit as st

from latentgraph.analysis.paging import FINDINGS, Scan, Scanner
from latentgraph.dashboard.parts import exhibits
from latentgraph.dashboard.parts.claim_search import search_box
from latentgraph.dashboard.parts.markup import show
from latentgraph.exports.render import render
from latentgraph.figures.provenance import provenance
from latentgraph.store.runs import load_run


def page(scanner: Scanner) -> None:
    exhibits.tabs("finding", {name.title(): partial(_findings, scanner, name) for name in FINDINGS})


def _findings(scanner: Scanner, name: str) -> None:
    def make(format: str, width: str) -> bytes:
        whole = provenance(load_run(scanner.store, scanner.run)) | about
        return render(scanner.findings_table(name, text), format, whole)

    def list_(rows: list[dict], first: int, scan: Scan) -> None:
        claims = scanner.answers(list({row["claim_id"] for row in rows}))
        answers = {claim["claim_id"]: claim["answer_layer"] for claim in claims}
        show("findings.table", name, rows, first, scan, answers)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        meaning = st.container()
        with st.container(width=300):
            text = search_box("findings-search").strip()
        filters = {"search": text or None, "hide_prior": scanner.hide_prior or None}
        about = {"run": scanner.run} | provenance(None, None, finding=name, **filters)
        with meaning:
            show("parts.heading", "", FINDINGS[name].meaning, about)
        with st.container(width="content"):
            label = "Export matches" if text else "Export all"
            exhibits.export(name, about, make, ("csv", "json"), label)
    with st.spinner("Reading the run"):
        key = f"{name}-{hash((scanner.run, text, scanner.hide_prior))}"
        exhibits.paged_list(key, exhibits.ROWS, partial(scanner.findings, name, text), list_)
