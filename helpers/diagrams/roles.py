"""Name the part that each variable plays between a treatment and an outcome."""

import networkx as nx

from .paths import on_causal_paths, reach


def find_roles(graph: nx.DiGraph, treatment: str, outcome: str) -> dict[str, list[str]]:
    """Each other variable's roles, as `Diagram.roles` defines them."""
    ends = {treatment, outcome}
    mediators = on_causal_paths(graph, treatment, outcome)
    colliders = _colliders(graph, treatment, outcome)
    untreated = nx.restricted_view(graph, [], list(graph.out_edges(treatment)))
    causes_treatment = reach(graph.pred, [treatment])
    causes_outcome = reach(untreated.pred, [outcome])
    holders = {
        "confounder": _confounders(untreated, treatment, outcome),
        "mediator": mediators,
        "collider": colliders,
        "descendant of a collider": (
            reach(nx.restricted_view(graph, ends, []).succ, colliders) - colliders
        ),
        "affected by treatment": reach(graph.succ, [treatment]) - mediators,
        # With nothing adjusted for, a variable is associated with its ancestors' descendants.
        "instrument": causes_treatment - reach(untreated.succ, causes_outcome),
        "outcome predictor": causes_outcome - reach(graph.succ, causes_treatment),
    }
    return {
        name: [role for role, names in holders.items() if name in names] or ["other"]
        for name in sorted(set(graph) - ends)
    }


def _confounders(untreated: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """The variables on backdoor paths that have no collider, given no arrows out of treatment.

    Such a path is two separate chains from a common cause, so no one variable (a "dominator")
    lies on all of that cause's routes to the two ends. Any variable on one of those routes is
    on such a path too.
    """
    ends = (treatment, outcome)  # one more node, which stands for reaching either
    backwards = untreated.reverse()
    backwards.add_edges_from([(ends, treatment), (ends, outcome)])
    dominators = nx.immediate_dominators(backwards, ends)
    common_causes = [name for name in untreated if dominators.get(name) == ends]
    return reach(untreated.succ, common_causes).intersection(dominators)


def _colliders(graph: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """The variables that some path between the two enters and leaves by arrowheads."""
    skeleton = nx.Graph(graph.edges)
    skeleton.add_edge(treatment, outcome)  # closes each such path into a cycle
    found = set()
    for name in set(graph) - {treatment, outcome}:
        if graph.in_degree(name) > 1:
            skeleton.remove_edges_from(graph.out_edges(name))
            blocks = nx.biconnected_components(skeleton)
            if any({name, treatment, outcome} <= block for block in blocks):
                found.add(name)
            skeleton.add_edges_from(graph.out_edges(name))
    return found
