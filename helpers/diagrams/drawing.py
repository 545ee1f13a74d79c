"""Draw a diagram as a textbook would."""

from itertools import islice
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Polygon
from matplotlib.text import Text

from ..figures.style import COLORS
from . import paths
from .labels import FONT_SIZE, font, label_and_size
from .layout import place
from .routing import connect
from .verdict import forbidden

MOST_VARIABLES = 100
PATHS_HIGHLIGHTED = 200
LARGEST_SCALE = 1.1
HEAD = 8.0  # the length of an arrowhead; all lengths are in points, at the natural size
STYLES: dict[str, dict[str, Any]] = {
    "": {"color": COLORS.truth, "linewidth": 1.1},
    "open non-causal path": {"color": COLORS.red, "linewidth": 2.3},
    "causal path, blocked": {"color": COLORS.blue, "linewidth": 2.0, "linestyle": (0, (3, 1.5))},
    "harmful descendant": {"color": COLORS.red, "linewidth": 2.2, "linestyle": (0, (1, 1))},
}


class _Label(Text):
    """Text that scales with its axes, so that it always fits the room left for it."""

    def draw(self, renderer: Any) -> None:
        pixels_per_unit = self.get_transform().get_matrix()[0, 0]
        self.set_fontsize(FONT_SIZE * pixels_per_unit / renderer.points_to_pixels(1))
        super().draw(renderer)


def draw(
    graph: nx.DiGraph,
    unmeasured: frozenset[str],
    adjust: set[str],
    question: tuple[str, str] | None,
    ax: Axes | None,
) -> Axes:
    """Draw on `ax`, or on a new figure of the size that the diagram needs."""
    if len(graph) > MOST_VARIABLES:
        raise ValueError(
            f"A drawing holds at most {MOST_VARIABLES} variables, and this diagram has "
            f"{len(graph)}. Merge similar ones with `groups`; other methods have no such limit."
        )
    labels, halves = {}, {}
    for name, label in graph.nodes(data="label"):
        labels[name], halves[name] = label_and_size(label or name)
    centres = place(graph, halves, question)
    curves = connect(list(graph.edges), centres, halves)
    kinds, note = _highlights(graph, adjust, *question) if question else ({}, None)

    corners = [centres[name] + sign * halves[name] for name in graph for sign in (-1, 1)]
    points = np.vstack([*corners, *curves.values()])
    low, high = points.min(axis=0) - 6, points.max(axis=0) + 6
    if ax is None:
        size = np.maximum((high - low + (12, 40 if kinds else 12)) / 72, (3.6, 1))
        ax = plt.subplots(figsize=tuple(size * min(1, 24 / size.max())), layout="constrained")[1]
    spare = np.array(ax.bbox.size) * 72 / ax.figure.dpi / LARGEST_SCALE - (high - low)
    pad = spare[0] / 2 if (spare > 0).all() else 0  # so that roomy axes do not blow it up
    ax.set(xlim=(low[0] - pad, high[0] + pad), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()

    for edge, curve in curves.items():
        _arrow(ax, curve, STYLES[kinds.get(edge, "")], gid=" -> ".join(edge))
    for name, (x, y) in centres.items():
        hidden = name in unmeasured
        color = COLORS.grey if hidden else COLORS.truth
        text = _Label(x, y, labels[name], color=color, ha="center", va="center", parse_math=False)
        text.set(fontproperties=font(labels[name]), in_layout=False, multialignment="center")
        ax.add_artist(text)
        if name in adjust:
            _outline(ax, centres[name], halves[name], 0, edgecolor=COLORS.truth, linewidth=1.4)
        elif hidden:
            _outline(ax, centres[name], halves[name], 12, edgecolor=color, linestyle=(0, (3, 2)))
    if shown := [kind for kind in STYLES if kind in kinds.values()]:
        ax.legend(
            [Line2D([], [], **STYLES[kind]) for kind in shown],
            shown,
            title=note,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            fontsize=9,
            frameon=False,
            borderaxespad=0,
        )
    return ax


def _highlights(
    graph: nx.DiGraph, adjust: set[str], treatment: str, outcome: str
) -> tuple[dict[tuple[str, str], str], str | None]:
    """The style of each arrow that takes part in a bias, and a note if some were left out."""
    kinds = {}

    def highlight(path: paths.Path, kind: str) -> None:
        kinds.update(dict.fromkeys(paths.arrows(graph, path), kind))

    biasing = paths.biasing_paths(graph, treatment, outcome, adjust)
    found = list(islice(biasing, PATHS_HIGHLIGHTED))
    for collider in sorted({name for path in found for name in paths.colliders(graph, path)}):
        highlight(paths.route(graph, collider, adjust), "harmful descendant")
    for problem in forbidden(graph, treatment, outcome, adjust):
        blocked = problem.kind == "mediator"
        highlight(problem.path, "causal path, blocked" if blocked else "harmful descendant")
    for path in found:
        highlight(path, "open non-causal path")
    more = next(biasing, None) is not None
    return kinds, f"Only the {PATHS_HIGHLIGHTED} shortest open paths are marked" if more else None


def _arrow(ax: Axes, curve: np.ndarray, style: dict[str, Any], gid: str) -> None:
    """A line that stops where its head begins, so that the tip stays sharp."""
    tip = curve[-1]
    length = HEAD + style["linewidth"]
    shaft = curve[np.hypot(*(curve - tip).T) > length]
    back = (shaft[-1] if len(shaft) else curve[0]) - tip
    back *= length / np.hypot(*back)
    side = 0.36 * np.array([back[1], -back[0]])
    head = [tip, tip + back + side, tip + 0.8 * back, tip + back - side]
    line = np.vstack([shaft, tip + 0.8 * back])
    ax.add_line(Line2D(line[:, 0], line[:, 1], solid_capstyle="butt", gid=gid, **style))
    ax.add_patch(Polygon(head, facecolor=style["color"], linewidth=0, zorder=3))


def _outline(ax: Axes, centre: np.ndarray, half: np.ndarray, rounding: float, **style: Any) -> None:
    shape = f"round,pad=0,rounding_size={rounding}" if rounding else "square,pad=0"
    width, height = 2 * half
    ax.add_patch(FancyBboxPatch(tuple(centre - half), width, height, shape, fill=False, **style))
