"""Any listed figure or table, in any format that it has."""

import logging
from typing import Any

from latentgraph.exports.render import (
    PICTURE_FORMATS,
    TABLE_FORMATS,
    check_format,
    paged_pdf,
    render,
)
from latentgraph.exports.tikz import tikz
from latentgraph.figures.catalogue import exhibit_named
from latentgraph.figures.drawing.scene import paint
from latentgraph.figures.drawing.style import Width
from latentgraph.figures.provenance import Provenance

log = logging.getLogger(__name__)
TIKZ_FORMATS = ("tex", "tikz")


def formats_of(name: str) -> tuple[str, ...]:
    exhibit = exhibit_named(name)
    ways = {
        PICTURE_FORMATS: exhibit.picture,
        TIKZ_FORMATS: exhibit.scene,
        TABLE_FORMATS: exhibit.table,
    }
    return tuple(dict.fromkeys(format for formats in ways if ways[formats] for format in formats))


def exhibit_bytes(
    name: str,
    subject: Any,
    about: Provenance,
    format: str,
    width: Width = "two",
    theme: str | None = None,
    **choices: Any,
) -> bytes:
    check_format(format, formats_of(name), f"The figure {name}")
    exhibit, look = exhibit_named(name), {"width": width, "theme": theme or "light"}
    exhibit.check(subject)
    if exhibit.table and format in TABLE_FORMATS:
        return render(exhibit.table(subject, **choices), format, about, width)
    if not exhibit.scene:
        return render(exhibit.draw(subject, **look, **choices), format, about)
    scene = exhibit.scene(subject, **look, **choices)
    if scene.pages and format == "pdf":
        log.info("The %s takes %d pages.", name, len(scene.pages))
        return paged_pdf(list(map(paint, scene.pages)), about)
    if scene.pages:
        log.info("The %s is %.0f inches tall. A .pdf comes in pages.", name, scene.height / 72)
    if format in TIKZ_FORMATS:
        return tikz(scene, about).encode()
    return render(paint(scene), format, about)
