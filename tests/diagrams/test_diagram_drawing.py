"""The geometry of drawings, measured on the artists as they are rendered."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.patches import FancyBboxPatch

from helpers import COLORS, Diagram, textbook_world
from helpers.diagrams.textbook import FIGURES

LONG_NAMES = (
    "household income in $ -> cost of $5 to $10 -> quitting smoking -> weight gain in kilograms;"
    "household income in $ -> quitting smoking; household income in $ -> weight gain in kilograms;"
    "cost of $5 to $10 <-> weight gain in kilograms"
)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def random_diagram(size, density, placed=False):
    rng = np.random.default_rng(size)
    names = [f"v{i}" + "x" * rng.integers(9) for i in range(size)]
    arrows = [f"{a} -> {b}" for a, b in combinations(names, 2) if rng.random() < density]
    marks = [f'{name} [pos="{i % 5},{i // 5}"]' if placed else name for i, name in enumerate(names)]
    return Diagram("; ".join(marks + arrows))


def assert_tidy(ax, diagram):
    ax.figure.draw_without_rendering()
    labels = [text.get_window_extent() for text in ax.texts]
    outlines = [p.get_window_extent() for p in ax.patches if isinstance(p, FancyBboxPatch)]
    assert len(labels) == len(diagram.variables)
    assert len(ax.lines) == diagram.graph.number_of_edges()
    assert not any(a.overlaps(b) for a, b in combinations(labels, 2))
    assert all(ax.bbox.contains(*corner) for box in labels for corner in box.corners())
    for line in ax.lines:
        path = line.get_path().transformed(ax.transData)
        hit = [box for box in labels + outlines if path.intersects_bbox(box, filled=False)]
        assert not hit, line.get_gid()


@pytest.mark.parametrize("name", FIGURES)
def test_no_arrow_passes_through_a_variable_in_the_textbooks_figures(name):
    world = textbook_world(name)
    assert_tidy(world.plot(set(world.diagram.measured) - {"A", "Y"}), world.diagram)


@pytest.mark.parametrize(
    "diagram",
    [
        Diagram(LONG_NAMES),
        Diagram("A; Y"),
        Diagram('A [pos="0,0"]; L [pos="0,0"]; Y [pos="1,0"]; A -> L -> Y'),
        Diagram('A [pos="0,0"]; L [pos="0,1"]; Y [pos="0,2"]; A -> L -> Y; A -> Y; A <-> Y'),
        random_diagram(8, 1),
        random_diagram(15, 0.3),
        random_diagram(40, 0.06),
        random_diagram(25, 0.3, placed=True),
    ],
)
def test_no_arrow_passes_through_a_variable_in_awkward_diagrams(diagram):
    assert_tidy(diagram.plot(), diagram)


@pytest.mark.parametrize("size", [(2.5, 1.5), (12, 8)])
def test_a_drawing_fits_the_axes_it_is_given(size):
    diagram, ax = Diagram(LONG_NAMES), plt.subplots(figsize=size)[1]
    assert diagram.plot(ax=ax) is ax
    assert_tidy(ax, diagram)


def test_time_runs_from_left_to_right():
    diagram = random_diagram(12, 0.3)
    x = {text.get_text(): text.get_position()[0] for text in diagram.plot().texts}
    assert all(x[cause] < x[effect] for cause, effect in diagram.graph.edges)


def test_dollar_signs_stay_text():
    ax = Diagram(r"$\frac$ -> Y").plot()
    ax.figure.draw_without_rendering()  # as mathematics, this name would raise an error
    assert r"$\frac$" in [text.get_text() for text in ax.texts]


def test_only_the_biasing_path_is_highlighted():
    def red(adjust):
        lines = textbook_world("m-bias").plot(adjust).lines
        return {line.get_gid() for line in lines if line.get_color() == COLORS.red}

    assert red([]) == set()
    assert red(["L"]) == {"U2 -> A", "U2 -> L", "U1 -> L", "U1 -> Y"}


def test_adjusted_variables_are_boxed_and_unmeasured_ones_dashed():
    ax = textbook_world("18.1").plot(["L"])
    solid = {
        text.get_text(): patch.get_linestyle() == "solid"
        for patch in ax.patches
        for text in ax.texts
        if isinstance(patch, FancyBboxPatch) and patch.get_bbox().contains(*text.get_position())
    }
    assert solid == {"L": True, "U": False}


def test_a_huge_drawing_is_refused():
    with pytest.raises(ValueError, match="at most 100"):
        Diagram([(f"L{i}", "Y") for i in range(100)]).plot()


def test_no_arrow_runs_through_the_head_of_another():
    confounders = (f"therapy <- {name} -> pain" for name in ["age", "job", "baseline pain"])
    arrows = [*confounders, "therapy -> painkillers -> pain", "therapy -> pain <- clinic"]
    ax = Diagram("; ".join(arrows)).plot("therapy", "pain")
    for (one, one_head), (other, other_head) in combinations(
        zip(ax.lines, ax.patches, strict=True), 2
    ):
        for line, head in [(one, other_head), (other, one_head)]:
            assert not line.get_path().intersects_path(head.get_path(), filled=False)
