"""Set a variable's name in type, and measure the room that it takes."""

import textwrap

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

FONT_SIZE = 15


def font(label: str) -> FontProperties:
    """Symbols such as A and U1 are italic, as in formulas; words are upright."""
    symbol = sum(map(str.isalpha, label)) == 1
    return FontProperties(
        family=["STIXGeneral", "DejaVu Sans"],
        style="italic" if symbol else "normal",
        size=FONT_SIZE,
    )


def label_and_size(name: str) -> tuple[str, np.ndarray]:
    """The name broken into short lines, and half the width and height of its box, in points."""
    lines = textwrap.wrap(name, 12, break_long_words=False) or [name]
    width = max(
        text_to_path.get_text_width_height_descent(line, font(name), ismath=False)[0]
        for line in lines
    )
    return "\n".join(lines), np.array([max(width / 2 + 5, 12), 0.6 * FONT_SIZE * len(lines) + 3])
