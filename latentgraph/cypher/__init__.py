"""Every query, one .cypher file each.

A file in any folder of named/ is a query that users run by its name. `{{name}}` in a file stands
for fragments/name.cypher, so that Cypher which several queries need is written once.
"""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
NAMED = {path.stem: path for path in FOLDER.glob("named/*/*.cypher")}
FRAGMENT = re.compile(r"\{\{(\w+)\}\}")


@cache
def text(name: str) -> str:
    """The complete Cypher of a named query (`swaps`) or an internal one (`read/runs`)."""
    source = NAMED.get(name, FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
    return FRAGMENT.sub(lambda found: text(f"fragments/{found[1]}").rstrip(), source)


def names() -> list[str]:
    return sorted(NAMED)
