"""Writing a file whole or not at all, and over another only when told to."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from latentgraph.core.errors import LatentGraphError


def free_path(out: str | Path, force: bool) -> Path:
    """Call it before slow work, so that a refusal comes at once."""
    path = Path(out).expanduser()
    if path.exists() and not path.is_file():
        raise LatentGraphError(f"{path} is a folder or a device. Give the name of a file.")
    if os.path.lexists(path) and not force:
        raise LatentGraphError(f"{path} exists. Choose another name, or replace it with --force.")
    return path


def write_file(out: str | Path, content: bytes | Iterable[bytes], force: bool = False) -> Path:
    path = free_path(out, force)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())  # what was written from may be deleted next
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LatentGraphError(f"Cannot write {path}: {error.strerror}.") from error
    return path
