"""Language models: loading, chat templates, capturing and patching states, decoding."""

from typing import TypedDict

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


class Loading(TypedDict, total=False):
    """The keywords that a function passes on to `load_model`."""

    revision: str | None
    device: str | None
    dtype: str | None
    trust_remote_code: bool
