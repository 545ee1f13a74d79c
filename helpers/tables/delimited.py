"""Read a text file, such as a CSV."""

import csv
import io
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from .decimals import MISSING, is_plain_number
from .layout import SAMPLE_ROWS, find_header
from .separators import find_separator, name_row_labels, spaces_to_tabs

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel writes


def read_delimited(
    path: Path, header_row: int | None, as_text: bool
) -> tuple[list[str], pd.DataFrame, str]:
    """The column names, the cells below them, and the separator."""
    match = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=100).best()
    text = str(match) if match is not None else "\0"
    if "\0" in text:
        raise ValueError('It is not plain text in a known encoding. Save it as "CSV UTF-8".')
    separator = find_separator(text)
    text = name_row_labels(text, separator)
    if separator == " ":
        text, separator = spaces_to_tabs(text, header_row), "\t"
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    sample = [[cell.strip() for cell in row] for row in islice(reader, SAMPLE_ROWS)]
    start = find_header(sample, header_row)
    names, body = sample[start], sample[start + 1 :]
    for number, row in enumerate(body, start + 2):
        if any(row[len(names) :]):
            raise ValueError(
                f"Row {number} has {len(row)} cells, but the header has {len(names)}. Name every "
                f"column, and put quotes round any value that contains {separator!r}."
            )
    # In a long file, columns that begin with ordinary numbers are left to pandas, which is quick.
    is_long = len(sample) == SAMPLE_ROWS and not as_text
    width = max(map(len, sample[start:]))
    texts = [
        column
        for column in range(width)
        if not (is_long and is_plain_number([r[column] for r in body if r[column:]], separator))
    ]
    stream.seek(0)
    table = pd.read_csv(
        stream,
        sep=separator,
        names=range(width),
        skiprows=start + 1,
        skipinitialspace=True,
        dtype=dict.fromkeys(texts, object),
        keep_default_na=False,
        na_values={column: MISSING for column in range(width) if column not in texts},
        low_memory=False,
    )
    return names, table, separator
