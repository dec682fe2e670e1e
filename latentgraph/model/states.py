"""Reading and replacing hidden states: the one patching mechanism.

Layer 0 is the input of block 0, after any scaling of the embeddings. Layer l is the output of
block l - 1, so the last layer comes before the final norm.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import RLock
from typing import Any

from torch import Tensor, nn

from latentgraph.core.errors import LatentGraphError

# Given a layer and its states [batch, tokens, hidden], returns states to go on with, or None.
Edit = Callable[[int, Tensor], Tensor | None]
# Hooks and the choice of attention sit on the network, where another thread's pass would meet them.
ONE_PASS = RLock()


@contextmanager
def intercept(blocks: Sequence[nn.Module], layers: Iterable[int], edit: Edit) -> Iterator[None]:
    """Passes the states of each of `layers` through `edit`, in every forward pass within."""

    def edited(layer: int, states: Tensor) -> Tensor:
        result = edit(layer, states)
        return states if result is None else result

    def before(_: nn.Module, args: tuple, kwargs: dict[str, Any]) -> tuple[tuple, dict[str, Any]]:
        if args:
            return (edited(0, args[0]), *args[1:]), kwargs
        return args, kwargs | {"hidden_states": edited(0, kwargs["hidden_states"])}

    def after(layer: int, _: nn.Module, __: tuple, output: Any) -> Any:
        if isinstance(output, Tensor):
            return edited(layer, output)
        return (edited(layer, output[0]), *output[1:])

    with ONE_PASS, ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(
                blocks[layer - 1].register_forward_hook(partial(after, layer))
                if layer
                else blocks[0].register_forward_pre_hook(before, with_kwargs=True)
            )
        yield


def replaced(states: Tensor, indices: Sequence[int], vectors: Tensor) -> Tensor:
    """A copy of `states` with `vectors` at `indices`, which count tokens through the batch."""
    flat = states.flatten(0, 1).clone()
    flat[list(indices)] = vectors.to(flat)
    return flat.view_as(states)


def finite(values: Tensor) -> Tensor:
    if not values.isfinite().all():
        raise LatentGraphError("The model's numbers overflowed. Use --dtype float32 or bfloat16.")
    return values


@contextmanager
def without_mlp(blocks: Sequence[nn.Module], skipped: Sequence[int], total: int) -> Iterator[None]:
    """Spares some of a pass's `total` tokens each block's MLP, which is most of its arithmetic.

    For tokens whose states are replaced after every block, so that no result changes. An MLP that
    takes more than the states runs as usual.
    """
    if not skipped:
        yield
        return
    others = sorted(set(range(total)).difference(skipped))
    shapes = []

    def before(_: nn.Module, args: tuple, kwargs: dict[str, Any]) -> Any:
        if len(args) != 1 or kwargs or args[0].shape[:-1].numel() != total or args[0].ndim != 3:
            return None
        shapes.append(args[0].shape)
        return (args[0].flatten(0, 1)[None, others],), kwargs

    def after(_: nn.Module, __: tuple, output: Any) -> Any:
        if not shapes:
            return None
        states = output if isinstance(output, Tensor) else output[0]
        whole = states.new_zeros(shapes.pop())
        whole.flatten(0, 1)[others] = states.flatten(0, -2)
        return whole if isinstance(output, Tensor) else (whole, *output[1:])

    with ONE_PASS, ExitStack() as hooks:
        for mlp in (block.mlp for block in blocks if hasattr(block, "mlp")):
            assert isinstance(mlp, nn.Module)
            hooks.enter_context(mlp.register_forward_pre_hook(before, with_kwargs=True))
            hooks.enter_context(mlp.register_forward_hook(after))
        yield
