"""Read a diagram from text: arrows typed by hand, or model code pasted from dagitty."""

import math
import re
import unicodedata
from itertools import product

import networkx as nx

from .names import ADVICE, Spellings

ARROWS = {"<->": "<->", "↔": "<->", "->": "->", "→": "->", "<-": "<-", "←": "<-"}
# dagitty's marks and their aliases, as node attributes of the graph.
MARKS = {
    **dict.fromkeys(["exposure", "treatment", "source", "e"], "treatment"),
    **dict.fromkeys(["outcome", "target", "o"], "outcome"),
    **dict.fromkeys(["latent", "unobserved", "unmeasured", "l", "u"], "unmeasured"),
    **dict.fromkeys(["adjusted", "a"], "adjusted"),
    **dict.fromkeys(["selected", "s"], "selected"),
}
QUOTED = r'"(?!\s*")(?:[^"\\\n]|\\.)*"'
# A word is no bullet, operator or comment, and holds no arrow sign or stray quotation mark.
NOT_A_WORD = r"[-–—−+*&•·'‘`]|//|/\*|\d+[.)]\s"
WORD = rf'(?!{NOT_A_WORD})(?:(?!-[->])[^\s;,{{}}\[\]"<>=@~#|←-⇿➔-➿⟰-⟿])+'
PHRASE = rf"{WORD}(?:[^\S\n]+{WORD})*"
ARROW = "|".join(ARROWS)
IN_BRACES = rf'\{{(?:{QUOTED}|[^{{}}"])*\}}'
IN_BRACKETS = rf'\[(?:{QUOTED}|[^]["])*\]'
NEXT_WORD = re.compile(rf"[ \t]+({WORD})")
MARK = re.compile(rf"([^\s,;=]+)(?:\s*=\s*({QUOTED}|[^\s,;]+))?")
# What a word processor leaves in text: curly quotes, and characters that cannot be seen.
PASTED_CHARACTERS = str.maketrans("“”\r", '""\n', "\u00ad\u200b\u200e\u200f\u2060\ufeff")


def parse(text: str) -> nx.DiGraph:
    """The graph that `text` describes, with dagitty's marks as node attributes.

    Typed by hand, neighbouring words make one name. Inside `dag { }`, or a list in braces that has
    no commas, the rules are dagitty's: a space separates names, unless they are quoted.
    """
    text = unicodedata.normalize("NFC", text).translate(PASTED_CHARACTERS)
    wrapped = re.fullmatch(r"\s*(\w+)(?:\s+\w+)?\s*\{(.*)\}\s*", text, flags=re.DOTALL)
    if wrapped and wrapped[1].lower() != "dag":
        raise ValueError(f"Only dagitty's 'dag' type is supported, not {wrapped[1]!r}.")
    if wrapped:
        text = re.sub(rf"\bbb\s*=\s*{QUOTED}", "", wrapped[2])  # the size of dagitty's canvas
    elif re.search(r"\bdag\s*\{", text):
        raise ValueError("Paste dagitty's model code from 'dag {' to its closing '}', and no more.")
    reader = _Reader()
    reader.read(text, join_words=not wrapped, in_list=False)
    reader.spellings.refuse_phantoms(reader.graph)
    return reader.graph


def quote(name: str) -> str:
    """A name as `parse` would read it: in double quotes unless it is one plain word."""
    return name if re.fullmatch(r"\w+", name) else '"' + name.replace('"', '\\"') + '"'


class _Reader:
    """Adds what a text says to `graph`, and notes in `spellings` how each name was typed."""

    def __init__(self) -> None:
        self.graph, self.spellings = nx.DiGraph(), Spellings()

    def read(self, text: str, join_words: bool, in_list: bool) -> list[str]:
        """Read statements, each a variable with its marks or a chain of arrows. Give the names."""
        name, gap = (PHRASE, r"[^\S\n]*+") if join_words else (WORD, r"\s*+")
        part = rf"(?>{IN_BRACES}|{QUOTED}|{name})"
        onward = "" if in_list else rf"(?:{gap}(?:{ARROW}){gap}{part})*+"
        end = r"(?=[;\n]|$)" if join_words and not in_list else ""
        statement = rf"({part}{onward}){gap}({IN_BRACKETS})?{gap}{end}"
        stray = r"[^\s;,]" if in_list else r"[^\s;]"
        found = []
        for match in re.finditer(f"{statement}|{stray}", text):
            if not match[1]:
                before, after = re.split(r"[;\n]", text[: match.start()]), text[match.start() :]
                line = (before[-1] + re.split(r"[;\n]", after)[0]).strip()
                raise ValueError(f"Cannot read {line[:200]!r} as part of a diagram. {ADVICE}")
            pieces = re.findall(f"{ARROW}|{part}", match[1])
            typed, arrows = pieces[::2], pieces[1::2]
            chain = [self.names(typed[0], join_words)]
            for arrow, each in zip(arrows, typed[1:], strict=True):
                chain.append(self.names(each, join_words))
                for first, second in product(*chain[-2:]):
                    self.connect(first, ARROWS[arrow], second)
            marks = MARK.findall((match[2] or "")[1:-1])
            for mark, value in marks:
                self.mark(chain, mark.lower(), value.strip('"'))
            self.spellings.links += zip(chain, typed[1:], chain[2:], strict=False)
            if not (arrows or marks or in_list):
                self.spellings.bare.add(" ".join(match[1].split()))
            if following := NEXT_WORD.match(text, match.end(1)):
                self.spellings.neighbours[typed[-1], following[1]] += 1
            found += [name for names in chain for name in names]
        return found

    def names(self, typed: str, join_words: bool) -> list[str]:
        """One name, or a list such as {age sex}."""
        if typed.startswith("{"):
            has_commas = "," in re.sub(f"{QUOTED}|{IN_BRACKETS}", "", typed)
            return self.read(typed[1:-1], join_words and has_commas, in_list=True)
        name = " ".join(typed.split())
        if typed.startswith('"'):
            name = typed[1:-1].replace('\\"', '"')
            self.spellings.quoted.add(name)
        self.spellings.mentions[name] += 1
        self.graph.add_node(name)
        return [name]

    def connect(self, first: str, arrow: str, second: str) -> None:
        if arrow == "<->":
            cause = "U({}, {})".format(*sorted([first, second]))
            self.graph.add_node(cause, unmeasured=True, label="U")
            self.graph.add_edges_from([(cause, first), (cause, second)])
        else:
            self.graph.add_edge(*((first, second) if arrow == "->" else (second, first)))

    def mark(self, chain: list[list[str]], mark: str, value: str) -> None:
        names, *others = chain
        if mark == "pos":
            if not others:  # on an arrow, it is a bend that dagitty drew
                self.graph.add_nodes_from(names, pos=_position(value))
        elif others:
            raise ValueError(
                f"An arrow cannot carry the mark {mark!r}. Mark a variable on a line of its "
                f"own, such as U [latent], and give coefficients to helpers.World. {ADVICE}"
            )
        elif mark in MARKS and not value:
            self.graph.add_nodes_from(names, **{MARKS[mark]: True})
        else:
            raise ValueError(
                f"The mark {mark + ('=' + value if value else '')!r} on {', '.join(names)} is not "
                "supported. The marks are exposure, outcome, latent, adjusted, selected and pos. "
                + ADVICE
            )


def _position(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
        if math.isfinite(x + y):
            return x, -y  # dagitty's y axis points down
    except ValueError:
        pass
    raise ValueError(f'A position is two numbers in quotes, such as pos="1,0.5", not {text!r}.')
