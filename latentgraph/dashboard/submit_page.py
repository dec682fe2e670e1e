"""The Submit page: a box for claims, which then shows them arrive."""

import streamlit as st

from latentgraph.core import tables
from latentgraph.dashboard.parts.markup import explained, show
from latentgraph.files.claims import as_claims
from latentgraph.ingest.submitting import states, submit
from latentgraph.store import Store
from latentgraph.store.submissions import is_served, submissions

MOST_CHARACTERS = 100_000
SHOWN = 200  # claims
REFRESH_SECONDS = 2


def page(store: Store, run_name: str) -> None:
    show("parts.heading", "Submit claims", "The ingest service decodes them into this run.")
    with st.form("submit", border=False):
        text = st.text_area("Claims, one a line", max_chars=MOST_CHARACTERS)
        pressed = st.form_submit_button("Submit", type="primary")
    if pressed:
        with explained():
            claims = as_claims(line for line in text.splitlines() if line.strip())
            submit(claims, store=store, run=run_name)
            earlier = st.session_state.get(f"submitted-{run_name}", [])
            st.session_state[f"submitted-{run_name}"] = as_claims([*claims, *earlier])
    _arrivals(store, run_name)


@st.fragment(run_every=REFRESH_SECONDS)
def _arrivals(store: Store, run_name: str) -> None:
    """This tab's own claims first, then the rest of the queue."""
    with explained():
        own = st.session_state.get(f"submitted-{run_name}")
        rows = tables.rows(states(store, run_name, own)) if own else []
        queue = tables.rows(submissions(store=store, run=run_name))
        listed = list({row["claim_id"]: row for row in rows + queue}.values())
        show("submit.arrivals", listed, SHOWN, is_served(store=store, run=run_name))
