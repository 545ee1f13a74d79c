"""Choose where each variable goes: causes to the left of their effects, with few crossings."""

from itertools import combinations, product

import networkx as nx
import numpy as np

GAP = np.array([46.0, 26.0])  # between neighbouring columns, and rows, in points
CLEARANCE = 16.0  # the least room between two variables, enough for an arrow to pass
LONGEST_SIDE = 1600.0
# Untidiness is counted in crossings of arrows. These are as bad as one crossing, in points:
STEEP_RISE = 110  # an arrow that climbs so far
TILT = 25  # so great a difference in height between the treatment and the outcome
MANY_ARROWS = 150  # beyond this, one sweep from one start is all that there is time for
Places = dict[str, np.ndarray]


def place(graph: nx.DiGraph, halves: Places, question: tuple[str, str] | None) -> Places:
    """The centre of each variable's box, given half its width and height."""
    return _as_marked(graph, halves) or _in_columns(graph, halves, question)


def _as_marked(graph: nx.DiGraph, halves: Places) -> Places | None:
    """Follow the `pos` marks, stretched until nothing touches, or give None if that cannot be."""
    marked = {name: np.array(at) for name, at in graph.nodes(data="pos") if at}
    unplaced = [name for name in graph if name not in marked]
    if len(marked) < 2 or any(
        "label" not in graph.nodes[name] or not marked.keys() >= set(graph[name])
        for name in unplaced
    ):
        return None
    scale = 0.0
    for a, b in combinations(marked, 2):
        room = (np.abs(marked[a] - marked[b]) / (halves[a] + halves[b] + GAP * 0.9)).max()
        scale = max(scale, 1 / room if room else np.inf)
    if not scale * np.ptp(list(marked.values()), axis=0).max() < LONGEST_SIDE:
        return None
    centres = {name: scale * at for name, at in marked.items()}
    for name in unplaced:  # the common cause behind a <-> arrow: above and before its effects
        effects = np.array([centres[effect] for effect in graph[name]])
        spot = np.array([effects[:, 0].min() - 30, effects[:, 1].mean() + 50])
        while any(
            (np.abs(spot - centre) < halves[name] + halves[other] + CLEARANCE).all()
            for other, centre in centres.items()
        ):
            spot[1] += CLEARANCE
        centres[name] = spot
    return centres


def _in_columns(graph: nx.DiGraph, halves: Places, question: tuple[str, str] | None) -> Places:
    column = _columns(graph, question)
    names = list(graph)
    columns = np.array([column[name] for name in names])
    half = np.array([halves[name] for name in names])
    widths = np.array([2 * half[columns == c, 0].max(initial=0) for c in range(columns.max() + 1)])
    x = (np.cumsum(widths + GAP[0]) - widths / 2)[columns]
    edges = np.array([(names.index(a), names.index(b)) for a, b in graph.edges], int).reshape(-1, 2)
    level = [names.index(name) for name in question] if question and question in graph.edges else []
    y = _heights(x, half, edges, level)
    return {name: np.array([x[i], y[i]]) for i, name in enumerate(names)}


def _columns(graph: nx.DiGraph, question: tuple[str, str] | None) -> dict[str, int]:
    """Each variable follows its causes, and then moves up to its first effect."""
    timed = nx.DiGraph(graph)
    if question and not nx.has_path(graph, *question[::-1]):
        timed.add_edge(*question)  # treatment comes first, even if it has no effect
    column = {
        name: i for i, names in enumerate(nx.topological_generations(timed)) for name in names
    }
    for name in reversed(column):
        if timed.out_degree(name) > timed.in_degree(name):
            column[name] = min(column[effect] for effect in timed[name]) - 1
    return column


def _heights(x: np.ndarray, half: np.ndarray, edges: np.ndarray, level: list[int]) -> np.ndarray:
    """Move one variable at a time to its best row, from several starts, and keep the tidiest."""
    step = 2 * half[:, 1].max() + GAP[1]
    count = max(np.unique(x, return_counts=True)[1].max() + 2, round(1.3 * len(x) ** 0.5))
    rows = step * np.arange(count)
    everything = np.ones(len(x), bool)
    rng = np.random.default_rng(0)

    def descend() -> np.ndarray:
        y = np.empty(len(x))
        for at in np.unique(x):
            y[x == at] = rng.permutation(rows)[: (x == at).sum()]
        for _ in range(1 if len(edges) > MANY_ARROWS else 6):
            before = y
            for i, row in product(range(len(x)), rows):
                for group in _groups(i, x, y, edges) if row != y[i] else []:
                    displaced = (x[:, None] == x[group]).any(axis=1) & (y == row)
                    trial = np.where(displaced, y[i], y)  # they swap places with the group
                    trial[group] = row
                    old, new = (_mess(x, h, half, edges, level, trial != y) for h in (y, trial))
                    if new < old - 1e-9:
                        y = trial
                        break
            if y is before:
                break
        return y

    affordable = min(8, 100 // len(x), 200 // (len(edges) + 1))  # fewer for a large diagram
    starts = [descend() for _ in range(max(1, affordable))]
    return min(starts, key=lambda y: round(_mess(x, y, half, edges, level, everything), 6))


def _groups(i: int, x: np.ndarray, y: np.ndarray, edges: np.ndarray) -> list[list[int]]:
    """What to try moving: variable i alone, or with the level chain of arrows that it starts."""
    level = edges[y[edges[:, 0]] == y[edges[:, 1]]]
    chain = [i]
    while len(effects := level[level[:, 0] == chain[-1], 1]):
        chain.append(effects[x[effects].argmin()])
    return [[i], chain] if len(chain) > 1 else [[i]]


def _mess(
    x: np.ndarray,
    y: np.ndarray,
    half: np.ndarray,
    edges: np.ndarray,
    level: list[int],
    moved: np.ndarray,
) -> float:
    """The part of the drawing's untidiness that depends on the `moved` variables."""
    mine = moved[edges].any(axis=1)
    left, right = x[edges.T]
    rise = y[edges[:, 1]] - y[edges[:, 0]]
    slope = rise / (right - left)
    intercept = y[edges[:, 0]] - slope * left

    # Two arrows cross if their order at one end of their shared span differs at the other.
    start, end = np.maximum(left[mine, None], left), np.minimum(right[mine, None], right)
    apart, turn = intercept[mine, None] - intercept, slope[mine, None] - slope
    crossed = (start < end) & ((apart + turn * start) * (apart + turn * end) < -1e-6)

    miss = np.abs(intercept[:, None] + slope[:, None] * x - y)
    reach = half[:, 1] + np.abs(slope[:, None]) * half[:, 0] + 6
    in_the_way = (left[:, None] < x) & (x < right[:, None]) & (miss < reach)

    tilt = abs(y[level[0]] - y[level[1]]) if level else 0
    crossings = crossed.sum() - crossed[:, mine].sum() / 2
    steepness = (abs(rise / STEEP_RISE) ** 1.5).sum()
    return float(crossings + 2 * in_the_way.sum() + steepness + tilt / TILT)
