"""`adjustment_sets`, beside pgmpy and DoWhy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import networkx as nx
from dowhy.causal_identifier.auto_identifier import BackdoorAdjustment, identify_backdoor
from pgmpy.base import DAG
from pgmpy.inference import CausalInference

import helpers

from .inputs import random_diagram
from .race import Agreement, Race

DIAGRAMS = 20
Question = tuple[nx.DiGraph, str, str]


def among_ours(questions: list[Question], listed: list, found: list) -> Agreement:
    """Each of the peer's sets must be a minimal set of ours, or else demonstrably wrong."""
    same = wrong = 0
    for (graph, a, y), ours, theirs in zip(questions, listed, found, strict=True):
        diagram = helpers.Diagram(list(graph.edges))
        if theirs and theirs & nx.descendants(graph, a) & nx.ancestors(graph, y):
            wrong += 1
        else:
            minimal = diagram.adjustment_sets(a, y, limit=100_000)
            same += theirs in minimal and ours[0] in minimal
    evidence = f"{same} of its sets are among ours" + f"; {wrong} with a mediator" * bool(wrong)
    return Agreement(same + wrong == len(questions), evidence)


def same_sets(listed: list, found: list) -> Agreement:
    # pgmpy writes "no adjustment is needed" as no sets at all.
    pairs = zip(listed, found, strict=True)
    same = sum(set(map(frozenset, ours)) == (theirs or {frozenset()}) for ours, theirs in pairs)
    return Agreement(same == len(found), f"the same sets in {same} diagrams")


def dowhy_set(graph: nx.DiGraph, a: str, y: str) -> set[str]:
    found: Any = identify_backdoor(graph, [a], [y], list(graph), BackdoorAdjustment.BACKDOOR_MIN)
    return set(found[0].get_adjustment_variables())


def races(variables: int) -> Iterator[Race]:
    drawn = [random_diagram(variables, seed) for seed in range(DIAGRAMS)]
    diagrams = [(helpers.Diagram(arrows), a, y) for arrows, a, y in drawn]
    pgmpy = [(CausalInference(DAG(arrows)), a, y) for arrows, a, y in drawn]
    graphs = [(nx.DiGraph(arrows), a, y) for arrows, a, y in drawn]
    small = variables <= 10  # beyond this, trying subsets one by one takes the peers too long

    def ours(limit: int = 1000) -> list:
        return [diagram.adjustment_sets(a, y, limit) for diagram, a, y in diagrams]

    def pgmpy_all() -> list:
        return [model.get_all_backdoor_adjustment_sets(a, y) for model, a, y in pgmpy]

    work = f"`adjustment_sets`, {DIAGRAMS} diagrams of {variables} variables"
    one = {"pgmpy, one set": lambda: [g.get_minimal_adjustment_set(a, y) for g, a, y in pgmpy]}
    if small:
        one["DoWhy, one set"] = lambda: [dowhy_set(*question) for question in graphs]
    yield Race(f"{work}, one set", partial(ours, 1), one, partial(among_ours, graphs), target=10)
    if small:
        yield Race(f"{work}, all sets", ours, {"pgmpy, all sets": pgmpy_all}, same_sets, target=10)
    else:
        work += ", all sets (up to 1,000 each)"
        yield Race(work, ours, one, partial(among_ours, graphs), target=None)


def adjustment() -> Iterator[Race]:
    for variables in (10, 25, 50):
        yield from races(variables)
