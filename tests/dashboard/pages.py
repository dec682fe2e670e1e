"""Reading and using a page that the fixture `visit` has opened."""

import html
import re


def markup(app):
    assert not app.exception
    bodies = (element.proto.body for element in app.get("html"))
    return " ".join(body for body in bodies if not body.startswith("<style>"))


def words(app):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup(app))).split())


def cypher(visit, store, text=None, parameters="", **parts):
    app = visit(store, **{"page": "cypher", "run": "hand"} | parts)
    if text is not None:
        app.text_area[0].set_value(text)
    app.text_input[0].set_value(parameters)
    return app.button[0].click().run()
