"""Refuse a name that is probably a slip, since a phantom variable can hide a confounder."""

import re
from collections import Counter
from itertools import pairwise

import networkx as nx

SYMBOL = re.compile(r"[^\W\d_]\d*")  # such as A or U1
JOINER = re.compile(r"\s+and\s+|[\s+&/\-–—−]+")
ADVICE = (
    "Write arrows as ->, <- or <->, separate them with ';' or new lines, and put a name that "
    'holds punctuation or brackets in double quotes, as in "age > 65" -> Y.'
)


class Spellings:
    """How the names of one diagram were typed."""

    def __init__(self) -> None:
        self.mentions: Counter[str] = Counter()
        self.quoted: set[str] = set()
        self.bare: set[str] = set()  # stood alone, with no arrow or mark
        self.neighbours: Counter[tuple[str, str]] = Counter()  # only a space made them two names
        # What was typed in the middle of a chain of arrows, between the names on either side.
        self.links: list[tuple[list[str], str, list[str]]] = []

    def refuse_phantoms(self, graph: nx.DiGraph) -> None:
        self._refuse_run_on(graph)
        self._refuse_split(graph)
        self._refuse_lookalikes(graph)
        for name in self.bare.intersection(nx.isolates(graph)):
            if not re.fullmatch(r"[\w.]+", name):
                raise ValueError(f"Cannot read {name!r}, which has no arrows. {ADVICE}")

    def _refuse_run_on(self, graph: nx.DiGraph) -> None:
        """In `A -> Y L -> A`, "Y L" may be the end of one chain and the start of the next."""
        in_middle = Counter(" ".join(typed.split()) for _, typed, _ in self.links)
        doubtful = {
            name for name in graph if " " in name and in_middle[name] == self.mentions[name]
        }
        certain = set(graph) - doubtful
        for before, typed, after in self.links:
            for gap in re.finditer(r"\s+", typed) if " ".join(typed.split()) in doubtful else ():
                left, right = typed[: gap.start()], typed[gap.end() :]
                if left in before or right in after:
                    continue  # as two chains, `pain -> pain score -> Y` would have a loop
                are_symbols = SYMBOL.fullmatch(left) and SYMBOL.fullmatch(right)
                if gap[0] != " " or are_symbols or left in certain or right in certain:
                    raise _one_or_two(typed, left, right)

    def _refuse_split(self, graph: nx.DiGraph) -> None:
        """Where spaces separate names, `blood pressure` would be two of them."""
        in_one_name = {pair for name in graph for pair in pairwise(name.split(" "))}
        for pair, count in self.neighbours.items():
            # In `dag { birth weight -> Y }`, birth is never seen apart from weight.
            inseparable = any(name in self.bare and self.mentions[name] == count for name in pair)
            inseparable &= all(map(graph.has_node, pair)) and not all(map(SYMBOL.fullmatch, pair))
            if inseparable or pair in in_one_name:
                raise _one_or_two(" ".join(pair), *pair)

    def _refuse_lookalikes(self, graph: nx.DiGraph) -> None:
        """Unless quoted, no name may be other names run together, or another's second spelling."""
        first_spelling: dict[str, str] = {}
        for name in graph:
            parts = JOINER.split(name)
            if name not in self.quoted and len(parts) > 1 and all(map(graph.has_node, parts)):
                raise _one_or_two(name, parts[0], " ".join(parts[1:]))
            plain = " ".join(re.sub(r"[._:()-]", " ", name).split())
            other = first_spelling.setdefault(plain.casefold() if len(plain) > 1 else plain, name)
            if other != name and not {name, other} <= self.quoted:
                raise ValueError(
                    f"The diagram has both {other!r} and {name!r}. Spell one variable in one way "
                    "or, if they are two, put both in double quotes."
                )


def _one_or_two(name: str, first: str, second: str) -> ValueError:
    return ValueError(
        f"{name!r} could be one variable, or {first!r} and {second!r}. If it is one, put it in "
        "double quotes. If not, separate chains of arrows with ';', and list names as {A, B}."
    )
