"""True facts to check a model's readings against: a table of subject, relation and object."""

from pathlib import Path

import pandas as pd

from latentgraph.core.errors import LatentGraphError
from latentgraph.files.rows import at_row, read_rows, written

COLUMNS = ["subject", "relation", "object"]
LONGEST_NAME = 200


def read_known_facts(path: str | Path) -> pd.DataFrame:
    """Each distinct row, with its relation in lower case and with spaces, as questions have it."""
    path, facts = Path(path).expanduser(), []
    for row in read_rows(path, COLUMNS[:1]):
        cells = [" ".join((written(row.values.get(name)) or "").split()) for name in COLUMNS]
        with at_row(path, row.number):
            for name, cell in zip(COLUMNS, cells, strict=True):
                if not 0 < len(cell) <= LONGEST_NAME:
                    raise LatentGraphError(
                        f"It needs a {name} of 1 to {LONGEST_NAME} characters, under the header "
                        f"{','.join(COLUMNS)}."
                    )
        facts.append((cells[0], cells[1].lower().replace("_", " "), cells[2]))
    if not facts:
        raise LatentGraphError(f"{path} holds no facts.")
    return pd.DataFrame(facts, columns=COLUMNS).drop_duplicates(ignore_index=True)
