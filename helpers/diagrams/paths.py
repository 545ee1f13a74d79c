"""Find open paths, shortest first, without walking through all the paths of a diagram."""

import heapq
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise

import networkx as nx

Path = tuple[str, ...]


def reach(neighbours: Mapping[str, Iterable[str]], starts: Iterable[str]) -> set[str]:
    """`starts` and their descendants (given `graph.succ`) or ancestors (given `graph.pred`)."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        for other in neighbours[waiting.pop()]:
            if other not in found:
                found.add(other)
                waiting.append(other)
    return found


def on_causal_paths(graph: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """The mediators and the outcome, or nothing if no causal path leads to the outcome."""
    return reach(graph.succ, [treatment]) & reach(graph.pred, [outcome]) - {treatment}


def colliders(graph: nx.DiGraph, path: Path) -> list[str]:
    """The variables at which two arrows of this path meet head to head."""
    return [
        middle
        for before, middle, after in zip(path, path[1:], path[2:], strict=False)
        if graph.has_edge(before, middle) and graph.has_edge(after, middle)
    ]


def arrows(graph: nx.DiGraph, path: Path) -> list[tuple[str, str]]:
    """The path's arrows as (cause, effect) pairs."""
    return [(a, b) if graph.has_edge(a, b) else (b, a) for a, b in pairwise(path)]


def spell(graph: nx.DiGraph, path: Path) -> str:
    """A path as text, such as 'A <- L -> Y'."""
    steps = (f" {'->' if graph.has_edge(a, b) else '<-'} {b}" for a, b in pairwise(path))
    return path[0] + "".join(steps)


def route(graph: nx.DiGraph, start: str, ends: Collection[str]) -> Path:
    """The shortest chain of arrows from `start` to one of `ends`."""
    routes = nx.single_source_shortest_path(graph, start)
    return next(tuple(path) for end, path in routes.items() if end in ends)


def biasing_paths(
    graph: nx.DiGraph, treatment: str, outcome: str, adjust: set[str]
) -> Iterator[Path]:
    """Yield the open non-causal paths, shortest first, by Yen's method of deviations.

    Of the paths that begin along a causal path and turn back at a collider, only those that
    reach that collider by its shortest route are listed.
    """
    opened = reach(graph.pred, adjust)  # a collider here lets association through
    causal = on_causal_paths(graph, treatment, outcome)
    queue: list[tuple[int, Path, int, set[str]]] = []

    def offer(start: Path, banned: set[str]) -> None:
        if path := _finish(graph, start, banned, outcome, adjust, opened):
            heapq.heappush(queue, (len(path), path, len(start), banned))

    offer((treatment,), causal)
    onward = nx.restricted_view(graph, [outcome], list(graph.out_edges(adjust)))
    for end, start in nx.single_source_shortest_path(onward, treatment).items():
        if end in opened and len(start) > 1 and start[1] in causal:
            offer(tuple(start), set(graph.succ[end]))
    while queue:
        _, path, fixed, banned = heapq.heappop(queue)
        yield path
        for i in range(fixed, len(path)):
            offer(path[:i], {path[i]} | (banned if i == fixed else set()))


def _finish(
    graph: nx.DiGraph, start: Path, banned: set[str], end: str, adjust: set[str], opened: set[str]
) -> Path | None:
    """The shortest open path to `end` that continues `start`, with no first step into `banned`.

    Whether a path may go on from a variable depends only on whether it arrived along an arrow
    or against one, so a breadth-first search visits each variable at most twice.
    """
    queue = deque([(start, len(start) > 1 and graph.has_edge(*start[-2:]))])
    seen = {(name, along) for name in start for along in (False, True)}
    while queue:
        path, along = queue.popleft()
        here = path[-1]
        steps = [] if here in adjust else [(child, True) for child in graph.succ[here]]
        may_turn_back = (here in opened) if along else (here not in adjust)
        if may_turn_back:
            steps += [(parent, False) for parent in graph.pred[here]]
        for step in steps:
            if step in seen or (path is start and step[0] in banned):
                continue
            if step[0] == end:
                return (*path, end)
            seen.add(step)
            queue.append(((*path, step[0]), step[1]))
    return None
