"""Read CSV and TSV, whichever separator they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from mva_runtime.files.contents import Contents
from mva_runtime.files.errors import FileError
from mva_runtime.files.layout import Line
from mva_runtime.files.limits import MAX_COLUMNS, MAX_LINES, check_count
from mva_runtime.files.options import ReadOptions
from mva_runtime.files.tables import clean, read_table

_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'\s*"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARACTERS = 100_000


class _QuotingError(FileError):
    """A quote opens a cell and does not close it."""


def read_delimited(text: str, stem: str, options: ReadOptions, *, declared: bool) -> Contents:
    """Read a text table. Unless its name `declared` it one, a single column is taken for prose."""
    check_count(max(text.count("\n"), text.count("\r")), MAX_LINES, "lines")
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = _find_separator(text[:_SAMPLE_CHARACTERS])
    if not separator and not declared:
        raise FileError(
            "This is neither JSON nor a table: it starts with no { or [, and no comma, "
            "semicolon or tab divides its lines into columns."
        )
    try:
        rows = read_table(stem, _lines(text, separator or ","), options)
    except _QuotingError:
        if separator != "\t":
            raise
        # Most programs that write TSV quote nothing, so a quote there is part of the text.
        rows = read_table(stem, _lines(text, separator, quote=None), options)
    return Contents("tsv" if separator == "\t" else "csv", (rows,))


def _find_separator(sample: str) -> str:
    """The separator that cuts the most lines into equally many cells; empty if none cuts any."""
    fits = {separator: _fit(sample, separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if any(fits[best]) else ""


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """How many of the first lines have the most usual number of cells, and that number."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = [len(cells) for cells in islice(filter(any, reader), 100)]
    count, width = max(((n, width) for width, n in Counter(widths).items() if width > 1), default=(0, 0))
    # A single column may hold the odd semicolon.
    is_stray = count and widths[0] == 1 and count < max(2, widths.count(1) / 4)
    return (0, 0) if is_stray else (count, width)


def _holds_whole_lines(cells: list[str]) -> bool:
    """As when one row starts a cell with a quote, and a later row happens to end one with another."""
    return any("\t" in cell and cell.count("\t") == cell.count("\n") * (len(cells) - 1) for cell in cells)


def _lines(text: str, separator: str, quote: str | None = '"') -> Iterator[Line]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quotechar=quote,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    number = 1
    shared = lru_cache(4096)(clean)  # Cells that repeat become one object, which keeps a big table compact.
    try:
        for cells in reader:
            if separator == "\t" and reader.line_num > number and _holds_whole_lines(cells):
                raise _QuotingError(f"The quote on line {number} is part of the text.")
            if any(cells):
                check_count(len(cells), MAX_COLUMNS, "columns")
                yield Line(number, list(map(shared, cells)))
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise _QuotingError(
                f"Line {number} has a quote that is never closed, or a cell past the limit of "
                f"{csv.field_size_limit():,} characters."
            ) from None
        raise _QuotingError(
            f"Line {number} has a quote that is not closed at the end of its cell. "
            'Inside quotes, write a quote twice ("").'
        ) from None
