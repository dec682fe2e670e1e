"""How many rows fit in the memory that is free, and room for their keys and values."""

import mmap
import re
from contextlib import suppress
from math import prod
from pathlib import Path

import psutil
import torch

from latentgraph.model.model import Model

MOST_ROWS = {"cpu": 384, "mps": 384, "cuda": 4096}  # more rows than these gain no speed
SHARE = 0.7  # of free memory, for keys and values; the rest is for activations
OWN_PROMPT, PREFIX = 24, 300  # tokens in a usual row
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
NO_MEMORY = re.compile(r"(out of|not enough|allocate) memory|bad_alloc|ALLOC_FAILED", re.I)


def tokens_per_pass(model: Model) -> int:
    """Enough tokens for fast matrix products, and few enough that attention stays cheap."""
    return 2048 if model.device.type == "cuda" else 256


def batch_rows(model: Model, new_tokens: int, share: float = 1) -> int:
    """`share` is below 1 where other decoders draw on the same memory."""
    config = model.config
    heads = config.num_attention_heads
    head_size = getattr(config, "head_dim", None) or config.hidden_size // heads
    per_token = 2 * model.depth * (getattr(config, "num_key_value_heads", 0) or heads) * head_size
    tokens = OWN_PROMPT + new_tokens
    if not model.shares_prefix or PREFIX + tokens > model.plain_span:
        tokens += PREFIX
    per_row = (per_token * tokens + config.vocab_size) * model.network.dtype.itemsize
    devices = {weights.device for weights in model.network.parameters() if not weights.is_meta}
    free = min(map(free_bytes, devices)) * len(devices)
    return max(1, min(int(share * SHARE * free / per_row), MOST_ROWS.get(model.device.type, 384)))


def usual_rows(rows: int, width: int, new_tokens: int) -> float:
    """How much of a batch they take: rows of more tokens than usual count for more."""
    return rows * max(1, (width + new_tokens) / (OWN_PROMPT + new_tokens))


def room_like(like: torch.Tensor, *shape: int) -> torch.Tensor:
    """An empty tensor whose memory goes back to the system with it.

    On the heap, cohorts of ever different sizes leave gaps that grow to several times their size.
    """
    if not like.is_cpu:
        return like.new_empty(shape)
    pages = mmap.mmap(-1, prod(shape) * like.itemsize, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):  # only Linux has it
        pages.madvise(mmap.MADV_HUGEPAGE)
    return torch.frombuffer(pages, dtype=like.dtype).view(shape)


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    free = psutil.virtual_memory().available  # the machine's, even inside a container
    if CONTAINER_LIMIT.exists() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit():
        free = min(free, int(limit) - psutil.Process().memory_info().rss)
    return free


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA's allocator raises an error of its own kind. The others say so in words."""
    said = isinstance(error, RuntimeError | OSError) and NO_MEMORY.search(str(error))
    return bool(said) or isinstance(error, torch.OutOfMemoryError | MemoryError)
