"""The Compare page: one claim, or the layer curves, in two runs."""

from dataclasses import replace
from functools import partial

import streamlit as st

from latentgraph.analysis.browse import runs
from latentgraph.analysis.paging import Scanner
from latentgraph.analysis.queries import query
from latentgraph.analysis.report.report import mismatches
from latentgraph.core.errors import LatentGraphError
from latentgraph.dashboard import claim_page
from latentgraph.dashboard.parts import address, browser, exhibits
from latentgraph.dashboard.parts.claim_search import finder
from latentgraph.dashboard.parts.markup import explained, show
from latentgraph.dashboard.run_page import reported
from latentgraph.exports.export import export_bytes
from latentgraph.exports.render import PICTURE_FORMATS
from latentgraph.figures.catalogue import exhibits_of
from latentgraph.figures.claim_view import view
from latentgraph.figures.run.reports import about_reports
from latentgraph.figures.view import View
from latentgraph.store.runs import resolve_run

MODES = ("claim", "curves")
GRAPH_HEIGHT = 440


def page(scanner: Scanner) -> None:
    names = [name for name in runs(store=scanner.store)["run"] if name != scanner.run]
    if not names:
        show("parts.one_run")
        return
    if st.query_params.get("other") == scanner.run:
        del st.query_params["other"]
    with st.sidebar:
        name = address.select("Compare with", "other", names)
    other = replace(scanner, run=resolve_run(scanner.store, name))
    address.settle(other=other.run)
    mode = address.chosen("compare", MODES)
    show("parts.tabs", "compare", MODES, mode)
    if mode == "curves":
        _curves(scanner, other)
        return
    both = replace(scanner, also_in=other.run)
    shared = set(both.claims()["claim_id"])
    if not shared:
        show("parts.notice", ["These runs have no claim in common. Their curves can be compared."])
        return
    with explained():
        _claim(both, other, shared)
    with st.sidebar:
        finder(both, st.query_params.get("claim"))


def _claim(scanner: Scanner, other: Scanner, shared: set[str]) -> None:
    shown = claim_page.opened(scanner)
    claim_id = shown.about["claim_id"]
    if claim_id not in shared:
        raise LatentGraphError(
            f"The run {other.run!r} does not have the claim {shown.title!r}. "
            "The sidebar lists those that both runs have."
        )
    twin = view(claim_id, store=other.store, run=other.run, hide_prior=other.hide_prior)
    claim_page.title(shown)
    start = claim_page.first_layer(shown)
    left, right = st.columns(2)
    with left, explained():
        _graph(scanner, shown, "first", start)
    with right, explained():
        _graph(
            other, twin, "second", start if start in twin.layers else claim_page.first_layer(twin)
        )
    _differences(scanner, other.run, shown)


def _graph(scanner: Scanner, shown: View, side: str, start: int | None) -> None:
    left, right = exhibits.wide_and_narrow()
    with left:
        claim_page.verdicts(scanner, shown, named=True)
    with right:
        name = claim_page.file_name(shown, side)
        exhibits.export(
            name, partial(export_bytes, shown), (*PICTURE_FORMATS, "tikz", *exhibits.GRAPH_FORMATS)
        )
    browser.graph(shown, side, GRAPH_HEIGHT, start)


@st.fragment
def _differences(scanner: Scanner, other: str, shown: View) -> None:
    params = {"other": other, "hide_prior": scanner.hide_prior}
    with explained():
        found = query(
            "diff", params, store=scanner.store, run=scanner.run, claim=shown.about["claim_id"]
        )
        caption = "In the layers that both runs have read. Answers are compared with each other."
        title, about = "Facts that only one run gives", shown.about | {"other": other}
        exhibits.table("diff", title, caption, found.drop(columns="claim"), about, link="layer")


def _curves(scanner: Scanner, other: Scanner) -> None:
    reports = [reported(scanner), reported(other)]
    about = about_reports(reports)
    show("parts.notice", mismatches(reports))
    for name, exhibit in exhibits_of("runs").items():
        if exhibit.applies(reports):
            exhibits.listed(name, reports, about, file_name=name)
    show("parts.notice", [f"{one.run.name}: {note}" for one in reports for note in one.notes])
