"""What separates the cells of a text file."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from .decimals import MISSING, NUMBER

SAMPLE_LINES = 100
QUOTED = re.compile(r'"[^"]*"')


def find_separator(text: str) -> str:
    """The separator that gives the most rows the same number of cells."""
    if declared := re.match(r'"?sep=(.)"?\s', text):
        return declared[1]
    start = text[:1_000_000]
    if all(re.fullmatch(r"-?\d+(,\d+)?|", line) for line in start.splitlines()[1:]) and (
        not re.match(r".*[,;\t|]", start)
    ):
        return ";"  # a single column, perhaps with decimal commas
    if _is_spaced(start.splitlines()[:SAMPLE_LINES]):
        return " "

    def agreement(separator: str) -> int:
        rows = csv.reader(io.StringIO(start, newline=None), delimiter=separator)
        try:
            widths = [len(row) for row in islice(rows, SAMPLE_LINES) if any(row)]
        except csv.Error:
            return 0
        width, count = Counter(widths).most_common(1)[0] if widths else (0, 0)
        return count if width > 1 else 0

    scores = {separator: agreement(separator) for separator in "\t;|,"}  # ties go to the first
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _words(line: str) -> list[str]:
    return next(csv.reader([line.strip()], delimiter=" ", skipinitialspace=True))


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells or, in a tie, the largest."""
    counts = Counter(len(row) for row in rows if row)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces separate columns, and not just the words of one, such as people's names."""
    if max(map(len, lines), default=0) > csv.field_size_limit():
        return False  # thousands of columns, which would be one overlong word
    rows = [(line, row) for line in lines if (row := _words(line))]
    width = _usual_width([row for _, row in rows])
    table = [(line, row) for line, row in rows if len(row) == width]
    if width < 2 or len(table) < 2:
        return False
    # Outside quotes, such a table has no other separator, and commas only within numbers.
    words = (word for line, _ in table for word in QUOTED.sub("", line).split(" "))
    if any(re.search(r"[\t;|,]", word) and not NUMBER.fullmatch(word) for word in words):
        return False
    for column in zip(*(row for _, row in table[1:]), strict=True):
        if (cells := set(column) - MISSING) and all(map(NUMBER.fullmatch, cells)):
            return True
    if all(line.startswith('"') for line, _ in table):
        return True
    if width > 2 and len(table) == len(rows):
        raise ValueError(
            f"Every line has {width} words, which could be one column or {width}. Separate columns "
            "with commas, or put quotes round each value."
        )
    return False


def name_row_labels(text: str, separator: str) -> str:
    """R's write.table starts each row with a quoted label, for which the header has no cell."""
    lines = text[:1_000_000].strip().splitlines()[:SAMPLE_LINES]
    if len(lines) < 2 or not all(line.startswith('"') for line in lines):
        return text
    header, *rows = csv.reader(lines, delimiter=separator)
    if not rows or (len(header) == 1 and rows[0][0] != "1"):
        return text  # a title above two columns
    is_short = all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows)
    return f'""{separator}{text.lstrip()}' if is_short else text


def spaces_to_tabs(text: str, header_row: int | None) -> str:
    """Rewrite a table that has runs of spaces between its cells, where a gap would shift a row."""
    lines = text.splitlines()
    rows = list(map(_words, lines))
    width = _usual_width(rows[:SAMPLE_LINES])
    full = [number for number, row in enumerate(rows) if len(row) == width]
    first = full[0] if header_row is None else header_row - 1
    if header_row is None and any(map(NUMBER.fullmatch, rows[first])):
        raise ValueError(
            f"Spaces separate its {width} columns, but no row of {width} names is above row "
            f"{first + 1}. Name every column, and put quotes round any name that has a space."
        )
    for number, row in enumerate(rows):
        is_note = number > full[-1] and not any(map(NUMBER.fullmatch, row))
        if number < first or is_note:
            rows[number] = [lines[number]]
        elif row and len(row) != width:
            raise ValueError(
                f"Spaces separate its {width} columns, but row {number + 1} has {len(row)} cells. "
                "Write NA for a missing value, and put quotes round any text that has a space."
            )
    csv.writer(tabbed := io.StringIO(), delimiter="\t").writerows(rows)
    return tabbed.getvalue()
