"""Lead each arrow around the variables in its way: straight if it can be, and otherwise bowed."""

import math
from itertools import combinations, islice, product

import networkx as nx
import numpy as np

from .layout import Places

MARGIN = 3.0  # left clear around every variable, in points
HEAD_MIDDLE = 5.5  # how far behind its tip the middle of an arrowhead lies
HEAD_ROOM = 4.5  # left clear around that middle
BOWS_TRIED = 12
BOWS = [0.0, *(side * depth for depth in range(8, 130, 6) for side in (1, -1))]


def connect(
    edges: list[tuple[str, str]], centres: Places, halves: Places
) -> dict[tuple[str, str], np.ndarray]:
    """Each arrow as points along it, from the edge of its cause to the edge of its effect."""
    index = {name: i for i, name in enumerate(centres)}
    centre = np.array(list(centres.values()))
    half = np.array([halves[name] for name in centres]) + MARGIN
    curves: dict[tuple[str, str], np.ndarray] = {}
    segments, heads = np.empty((0, 2, 2)), np.empty((0, 2))  # of the arrows drawn so far
    lanes = None
    for cause, effect in sorted(edges, key=lambda edge: math.dist(*(centres[n] for n in edge))):
        ends = [index[cause], index[effect]]
        others = np.delete(centre, ends, axis=0), np.delete(half, ends, axis=0) + 2
        bows = (_bow(centres[cause], centres[effect], depth) for depth in BOWS)
        clear = (bow for bow in bows if not _hits(bow[:-1], bow[1:], *others).any())
        options = []
        for bow in islice(clear, BOWS_TRIED):  # the flattest of those with the fewest clashes
            curve = _trim(bow, centre[ends], half[ends])
            options.append((_clashes(curve, segments, heads), curve))
            if not options[-1][0]:
                break
        if not options:
            lanes = lanes or _lanes(centre, half)
            options = [(0, _trim(_detour(lanes, ends, centre), centre[ends], half[ends]))]
        curves[cause, effect] = curve = min(options, key=lambda option: option[0])[1]
        segments = np.vstack([segments, np.stack([curve[:-1], curve[1:]], axis=1)])
        heads = np.vstack([heads, _head(curve)])
    return curves


def _clashes(curve: np.ndarray, segments: np.ndarray, heads: np.ndarray) -> int:
    """How many earlier heads this arrow runs through, plus one if its own head is run through."""
    room = np.full((1, 2), HEAD_ROOM)
    theirs = _hits(curve[:-1], curve[1:], heads, room).any(axis=0)
    return int(theirs.sum() + _hits(segments[:, 0], segments[:, 1], _head(curve), room).any())


def _head(curve: np.ndarray) -> np.ndarray:
    """The middle of the arrowhead, as one row."""
    back = curve[-2] - curve[-1]
    return curve[-1:] + HEAD_MIDDLE * back / np.hypot(*back)


def _bow(start: np.ndarray, end: np.ndarray, depth: float) -> np.ndarray:
    """A parabola whose middle lies `depth` to the left of the straight line."""
    along = end - start
    across = np.array([-along[1], along[0]]) / np.hypot(*along)
    t = np.linspace(0, 1, 25 if depth else 2)[:, None]
    return start + t * along + 4 * t * (1 - t) * depth * across


def _hits(starts: np.ndarray, ends: np.ndarray, centre: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Whether each segment (row) enters each box (column): no axis separates them."""
    run = (ends - starts)[:, None] / 2
    dx, dy = (centre - starts[:, None] - run).transpose(2, 0, 1)
    rx, ry = run.transpose(2, 0, 1)
    return (
        (abs(dx) < half[:, 0] + abs(rx))
        & (abs(dy) < half[:, 1] + abs(ry))
        & (abs(dx * ry - dy * rx) <= half[:, 0] * abs(ry) + half[:, 1] * abs(rx))
    )


def _lanes(centre: np.ndarray, half: np.ndarray) -> nx.Graph:
    """Join the boxes' corners wherever one can be seen from another. Box i has 4i to 4i + 3."""
    signs = np.array(list(product((-1, 1), repeat=2)))
    corners = (centre[:, None] + signs * (half[:, None] + 3)).reshape(-1, 2)
    lanes = nx.Graph(corners=corners)
    for pairs in np.array_split(list(combinations(range(len(corners)), 2)), 20):
        starts, ends = corners[pairs.T]
        clear = ~_hits(starts, ends, centre, half).any(axis=1)
        lengths = np.hypot(*(ends - starts).T) + 10  # each turn costs a little
        lanes.add_weighted_edges_from(zip(*pairs[clear].T, lengths[clear], strict=True))
    return lanes


def _detour(lanes: nx.Graph, ends: list[int], centre: np.ndarray) -> np.ndarray:
    """The shortest way from corner to corner, for an arrow that no bow can get through."""
    first, last = (range(4 * end, 4 * end + 4) for end in ends)
    lengths, routes = nx.multi_source_dijkstra(lanes, set(first))
    turns = lanes.graph["corners"][routes[min(last, key=lengths.__getitem__)]]
    return np.vstack([centre[ends[0]], turns, centre[ends[1]]])


def _trim(curve: np.ndarray, centres: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """Cut off each end of a curve, up to where it last leaves that end's box."""
    for centre, half in zip(centres, halves, strict=True):
        i = np.flatnonzero((abs(curve - centre) < half).all(axis=1))[-1]
        run = curve[i + 1] - curve[i]
        moving = run != 0
        share = ((centre + np.sign(run) * half - curve[i])[moving] / run[moving]).min()
        curve = np.vstack([curve[i] + share * run, curve[i + 1 :]])[::-1]
    return curve
