"""The address says what is shown, so that every view can be shared and every step is a link."""

from collections.abc import Callable, Sequence
from urllib.parse import urlencode

import streamlit as st

CARRIED = ("run", "claim", "other", "hide_prior")


def link(page: str | None = None, **changes: object) -> str:
    """To this page or another, with the same run and claim. None takes a part out."""
    parts = st.query_params.to_dict()
    if page not in (None, parts.get("page", "claim")):
        parts = {"page": page} | {name: parts[name] for name in CARRIED if name in parts}
    parts.pop("layer", None)  # the browser adds it, since the slider moves without the server
    given = {name: value for name, value in (parts | changes).items() if value is not None}
    return "?" + urlencode(given)


def chosen(name: str, options: Sequence[str]) -> str:
    """The first option stands in for a part that is missing or unknown."""
    value = st.query_params.get(name, "")
    return value if value in options else options[0]


def settle(**parts: str) -> None:
    """Puts choices that were made by default into the address, so that it can be shared."""
    if changed := {k: value for k, value in parts.items() if st.query_params.get(k) != value}:
        st.query_params.update(changed)


def select(
    label: str, name: str, options: Sequence[str], then: Callable[[], None] = lambda: None
) -> str:
    """A select box for one part of the address.

    A value in the address is returned even if it is no option, so that the caller reports it as
    missing. Falling back to a default would show the wrong view for a shared link.
    """

    def changed() -> None:
        st.query_params[name] = st.session_state[name]
        then()

    value = st.query_params.get(name) or options[0]
    st.session_state[name] = value if value in options else None
    st.selectbox(label, options, key=name, on_change=changed, width=320)
    return value
