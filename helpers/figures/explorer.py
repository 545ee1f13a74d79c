"""Figures that respond without a kernel: every frame is drawn beforehand, and controls pick one."""

import base64
import io
import itertools
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

MAX_FRAMES = 200
SCRIPT = Path(__file__).with_suffix(".js")


class Frame(NamedTuple):
    figure: Figure
    sentence: str

    def png(self) -> bytes:
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format="png")
        return buffer.getvalue()


@dataclass(eq=False)
class Explorer:
    """Frames and their controls. A frame's key is the position of each control."""

    controls: dict[str, list[Any]]
    frames: dict[tuple[int, ...], Frame]
    start: tuple[int, ...]

    def __repr__(self) -> str:
        return self.frames[self.start].sentence

    def _repr_png_(self) -> bytes:
        return self.frames[self.start].png()

    def _repr_html_(self) -> str:
        controls = map(_control_html, self.controls, self.controls.values(), self.start)
        images = (_image_html(key, frame, key == self.start) for key, frame in self.frames.items())
        script = escape(SCRIPT.read_text(encoding="utf-8"))
        return (
            '<form class="explorer tex2jax_ignore mathjax_ignore" autocomplete="off" '  # $ is text
            f'oninput="{script}" onsubmit="return false">'
            f'<div class="explorer-controls">{" ".join(controls)}</div>{"".join(images)}'
            f'<p role="status">{escape(repr(self))}</p></form>'
        )


def explore(
    show: Callable[..., str],
    controls: Mapping[str, Iterable[Any]],
    start: Sequence[Any] | None = None,
) -> Explorer:
    """Make a figure with sliders and tick boxes, which works in a notebook and on a static page.

    Parameters
    ----------
    show
        Takes a value for each control, in order, draws one new figure, and returns a sentence
        that says what it shows.
    controls
        Each control's label and values. `[False, True]` makes a tick box, anything else a slider.
        There may be at most 200 combinations.
    start
        The value of each control to show first, and in print. By default, the first of each.

    Examples
    --------
    >>> import helpers, matplotlib.pyplot as plt
    >>> def show(slope):
    ...     plt.subplots()[1].plot([0, 1], [0, slope])
    ...     return f"The line rises by {slope}."
    >>> helpers.explore(show, {"Slope": [1, 2, 3]}, start=[2])
    The line rises by 2.
    """
    choices = {label: list(values) for label, values in controls.items()}
    lists = list(choices.values())
    if not 0 < (count := math.prod(map(len, lists))) <= MAX_FRAMES:
        raise ValueError(f"controls make {count} frames, but there must be 1 to {MAX_FRAMES}.")
    settings = list(itertools.product(*lists))
    start = settings[0] if start is None else tuple(start)
    if start not in settings:
        raise ValueError(f"start must list one value of each control, in order: {list(choices)}.")
    keys = itertools.product(*(range(len(values)) for values in lists))
    frames = {key: _draw(show, values) for key, values in zip(keys, settings, strict=True)}
    return Explorer(choices, frames, tuple(map(list.index, lists, start)))


def _draw(show: Callable[..., str], values: tuple[Any, ...]) -> Frame:
    before = set(plt.get_fignums())
    sentence = show(*values)
    figures = [plt.figure(number) for number in set(plt.get_fignums()) - before]
    for figure in figures:
        plt.close(figure)  # or the notebook would display every frame
    if len(figures) != 1 or not isinstance(sentence, str):
        raise ValueError(
            "show must draw one new figure, with plt.subplots(), and return a sentence."
        )
    return Frame(figures[0], sentence)


def value_labels(values: list[Any]) -> list[str]:
    """A control's values as the reader sees them."""
    return [f"{value:.4g}" if isinstance(value, float) else str(value) for value in values]


def _control_html(label: str, values: list[Any], position: int) -> str:
    texts = value_labels(values)
    if texts == ["False", "True"]:
        return f'<label><input type="checkbox"{" checked" * position}> {escape(label)}</label>'
    text = escape(texts[position])
    return (
        f'<label>{escape(label)} <input type="range" min="0" max="{len(values) - 1}" '
        f'value="{position}" aria-label="{escape(label)}" aria-valuetext="{text}" '
        f'data-values="{escape(json.dumps(texts))}"> <b>{text}</b></label>'
    )


def _image_html(key: tuple[int, ...], frame: Frame, visible: bool) -> str:
    source = "data:image/png;base64," + base64.b64encode(frame.png()).decode()
    hidden = "" if visible else ' style="display: none"'
    return (
        f'<img data-key="{",".join(map(str, key))}" alt="{escape(frame.sentence)}"{hidden} '
        f'src="{source}">'
    )
