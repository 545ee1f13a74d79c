"""Have Graphviz place a diagram's variables and lead its arrows around them. Lengths are points."""

from itertools import combinations

import networkx as nx
import numpy as np
from matplotlib.bezier import BezierSegment
from pygraphviz import AGraph

SETTINGS = """strict digraph {
    graph [rankdir=LR, nodesep=0.25, ranksep=0.55, splines=true, esep="+8", nslimit=20]
    node [label="", shape=box, fixedsize=true]
    edge [arrowhead=none]
}"""
POINTS_PER_INCH = 72
MARGIN = 3.0  # left clear around every variable
GAP = np.array([36.0, 20.0])  # the least room between two variables, across and up
HEAD_ROOM, TALLEST = 11.0, 88.0  # the height that a box keeps for each arrowhead, and for all
LONGEST_SIDE = 1600.0
FLIP = np.array([1, -1])  # Graphviz bows an arrow downwards, and textbooks bow it upwards
Places = dict[str, np.ndarray]


def lay_out(
    graph: nx.DiGraph, halves: Places, question: tuple[str, str] | None
) -> tuple[Places, dict[tuple[str, str], np.ndarray]]:
    """The centre of each variable's box, given half its width and height, and each arrow's points.

    Without `pos` marks, causes go to the left of their effects.
    """
    number = {name: i for i, name in enumerate(graph)}  # Graphviz never sees the user's text
    sheet = AGraph(SETTINGS)
    sizes = {
        name: np.maximum(2 * (halves[name] + MARGIN), (0, min(HEAD_ROOM * arrows, TALLEST)))
        for name, arrows in graph.in_degree
    }
    marked = _as_marked(graph, sizes)
    for name in graph:
        width, height = sizes[name] / POINTS_PER_INCH
        at = "{},{}".format(*marked[name] * FLIP) if marked else ""
        sheet.add_node(number[name], width=width, height=height, pos=at)
    if question and not nx.has_path(graph, *question[::-1]):
        # Treatment comes first, even if it has no effect. A heavy arrow is drawn level.
        sheet.add_edge(*(number[name] for name in question), weight=10 * graph.has_edge(*question))
    sheet.add_edges_from((number[cause], number[effect]) for cause, effect in graph.edges)
    sheet.layout("nop" if marked else "dot")

    centres = {name: _points(sheet.get_node(number[name]).attr["pos"])[0] for name in graph}
    curves = {}
    for cause, effect in graph.edges:
        controls = _points(sheet.get_edge(number[cause], number[effect]).attr["pos"])
        cubics = (BezierSegment(controls[i : i + 4]) for i in range(0, len(controls) - 1, 3))
        curves[cause, effect] = np.vstack([cubic(np.linspace(0, 1, 25)) for cubic in cubics])
    return centres, curves


def _as_marked(graph: nx.DiGraph, sizes: Places) -> Places | None:
    """Follow the `pos` marks, stretched until nothing touches, or give None if that cannot be."""
    places = {name: np.array(at) for name, at in graph.nodes(data="pos") if at}
    for name, label in graph.nodes(data="label"):
        if label and len(graph[name]) == 2 and places.keys() >= set(graph[name]):
            # The common cause behind a <-> arrow makes a triangle with its effects.
            left, right = sorted((places[effect] for effect in graph[name]), key=tuple)
            places[name] = (left + right) / 2 + 0.4 * (right - left)[::-1] * (-1, 1)
    if len(places) < max(len(graph), 2):
        return None
    room = min(
        (np.abs(places[a] - places[b]) / ((sizes[a] + sizes[b]) / 2 + GAP)).max()
        for a, b in combinations(places, 2)
    )
    if np.ptp(list(places.values()), axis=0).max() >= LONGEST_SIDE * room:
        return None
    return {name: at / room for name, at in places.items()}


def _points(text: str) -> np.ndarray:
    return np.array([point.split(",") for point in text.split()], dtype=float) * FLIP
