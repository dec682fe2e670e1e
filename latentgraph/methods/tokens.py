"""The paper's method without its sum: each weighted token gets a placeholder of its own."""

from typing import Any, ClassVar

from torch import Tensor

from latentgraph.core.records import Token
from latentgraph.methods.paper import Paper


class Tokens(Paper):
    # docs/results.md says how the target layer was chosen.
    settings: ClassVar[dict[str, Any]] = Paper.settings | {"target_layer": 2}

    def combine(self, states: Tensor, tokens: tuple[Token, ...]) -> Tensor:
        return states[:, [index for index, token in enumerate(tokens) if token.weight]]

    def check_prompts(self) -> None:
        self.target.prompt(2)  # a placeholder may split in two where a space comes before it
        super().check_prompts()
