"""The JSON around the logic: `{"label": true, "facts": ["...", ...]}`, however it is damaged.

A JSON library cannot do this: small models' answers are mostly cut off, and often misquoted.
"""

import json
import re
from dataclasses import dataclass

LABEL = re.compile(
    r"""\blabel["'”*]*+\s*+:[\s*]*+["'“]?(?P<value>(?:true|false)(?![\w/-]| or\b))?""", re.I
)
STRING = r"""
    "(?:\\.|(?!\]\s*\})[^"\\\n])*+"?
  | (?<!\w)'(?:\\.|'(?=\w)|(?!\]\s*\})[^'\\\n])*+'?
"""
FACTS = re.compile(
    rf"""\b(?:facts?|propositions)(?: ["'”]?\s*+:\s*+\[ | ["']\s*+:\s*+(?P<only>{STRING}) )""",
    re.I | re.X,
)
PART = re.compile(rf"(?P<string>{STRING}) | (?P<gap>[\s,]+) | \w+ | .", re.X)
# In \neg, the \n is LaTeX's and no line break.
ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\(?:["\\/t]|n(?!eg\b|ot\b))""")
HALF_CHARACTER = re.compile(r"(?:\\(?:u[0-9a-fA-F]{0,3})?|\ufffd{1,3})\Z")
OPENS_THOUGHT = r"<(?:\w{1,9}:)?think(?:ing)?>|\[THINK\]|<\|channel\|>analysis"
CLOSES_THOUGHT = r"</(?:\w{1,9}:)?think(?:ing)?>|\[/THINK\]|<\|channel\|>final<\|message\|>"
THOUGHT = re.compile(
    rf"""\A(?:(?!{OPENS_THOUGHT}|{CLOSES_THOUGHT}).)*+(?:{CLOSES_THOUGHT})  # opened in the prompt
       | (?:{OPENS_THOUGHT}).*?(?:{CLOSES_THOUGHT}|\Z)""",
    re.S | re.X,
)


@dataclass(frozen=True)
class Answer:
    items: list[str]  # of each list of facts, still in their quotes
    rest: str  # the text around the lists
    closed: bool


def without_thoughts(text: str) -> str:
    """A reasoning model's drafts are not its answer. They become spaces, so that offsets hold."""
    return THOUGHT.sub(lambda thought: " " * len(thought[0]), text)


def find_label(text: str) -> re.Match[str] | None:
    """Only the first label counts: a model may run on into answers to claims of its own."""
    found = LABEL.search(text)
    return found if found and found["value"] else None


def read_answer(text: str) -> Answer | None:
    items: list[str] = []
    rest: list[str] = []
    position, closed = 0, True
    while found := FACTS.search(text, position):
        rest.append(text[position : found.start()])
        if found["only"]:
            more, position = [found["only"]], found.end()
            closed = position < len(text)
        else:
            more, position, closed = _read_list(text, found.end())
        items += more
    return Answer(items, "\n".join([*rest, text[position:]]), closed) if rest else None


def unescape(text: str) -> str:
    """Also drops the half of a character that the token limit can leave at the end."""
    return HALF_CHARACTER.sub("", ESCAPE.sub(_decode, text))


def _read_list(text: str, start: int) -> tuple[list[str], int, bool]:
    """The items, where the list ends, and whether it is closed.

    Items part only between two strings, so `"A(x)": false` and `¬"A(x)"` stay whole.
    """
    items: list[str] = []
    depth, string_end = 0, None
    for part in PART.finditer(text, start):
        if part["string"]:
            if string_end and not depth:
                items.append(text[start:string_end])
                start = part.start()
            string_end = part.end()
        elif not part["gap"]:
            string_end = None
            depth += (part[0] in "[{") - (part[0] in "]}")
            if depth < 0:
                return [*items, text[start : part.start()]], part.end(), True
    return [*items, text[start:]], len(text), False


def _decode(escape: re.Match[str]) -> str:
    return json.loads(f'"{escape[0]}"').encode(errors="replace").decode()  # lone surrogates
