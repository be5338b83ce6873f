"""Give each column of a table one type, decided from all of its cells."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import filterfalse
from typing import Any

from mva_runtime.files.dates import read_date
from mva_runtime.files.errors import AmbiguousFileError, quoted
from mva_runtime.files.names import plain_words
from mva_runtime.files.numbers import read_number, split_unit
from mva_runtime.files.options import ReadOptions
from mva_runtime.naming import snake_case

_MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N"}
_NO_VALUE = re.compile(
    r"|na|n/a|n\.a\.|null|\\n|none|nil|nan|[-+]?inf(inity)?|[-\u2013\u2014.?]|--|#[a-z/0]+[!?]|#n/a",
    re.IGNORECASE,
)
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "wahr", "ja", "vrai", "oui", "verdadero", "sí"), True),
    **dict.fromkeys(("false", "no", "falsch", "nein", "faux", "non", "falso"), False),
}
_CODE_NAME = re.compile(
    r"(.+_)?(zip|zipcode|postcode|(zip|post|postal)_code|phone(_number)?|mobile|tel|fax"
    r"|version|sku|isbn|ean|upc|ssn|iban|sort_code|(account|card)_(no|number)|last_?4"
    r"|plz|postleitzahl|telefon(nummer)?|kontonummer|(code|codigo)_postal|telephone|telefono)"
)
ID_NAME = re.compile(r"(.+_)?(ids?|codes?|refs?|number|no|nr|section|release|tags|version|sku)")
"""Of a column whose values name things. Whole numbers may do so, but 1.10 is not 1.1, nor 1,2 a fraction."""
_WHOLE_NUMBER = re.compile(r"-?\d+(\.0)?")
_COORDINATE_NAME = re.compile(r"(.+_)?(lat|latitude|lon|lng|longitude)")
_BIRTH_NAME = re.compile(r"dob|born|birth|geburt|naissance|nacimiento")
_PLACE_NAME = re.compile(r"country|continent")
_HOLDS_CODES = re.compile(rf"{_PLACE_NAME.pattern}|lang|locale")
_DATE_NAME = re.compile(r"(.+_)?(date|dob|born|joined|created|updated|due|at|on)|date_.+")
_SERIAL_DAYS = range(10_000, 60_000)
_SERIAL_START = date(1899, 12, 30)

Reading = dict[str, Any]
"""The value for each distinct cell of a column."""


class Stored(str):
    """A cell that a workbook stores as a number, so its spelling is beyond doubt."""

    __slots__ = ()


@dataclass
class Column:
    """A column's cells, and each way in which all of them can be read."""

    name: str
    cells: Sequence[str]
    lines: Sequence[int]
    option: str = ""
    """The option that chooses between the readings."""
    readings: dict[str, Reading] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def locate(self, cell: str) -> str:
        """The start of a message about a cell."""
        line = self.lines[self.cells.index(cell)]
        return f"Line {line} has {quoted(cell)} in column {quoted(self.name)}"


def type_columns(columns: Sequence[Column], options: ReadOptions) -> list[list[Any]]:
    """Each column's values. A column that is certain of its spelling settles one in doubt."""
    as_text = {snake_case(name) or name for name in options.text_columns}
    for column in columns:
        if (snake_case(column.name) or column.name) in as_text:
            column.readings = {"": _as_text(column, dict.fromkeys(column.cells))}
        else:
            _find_readings(column)
    certain = {choice for column in columns if len(column.readings) == 1 for choice in column.readings}
    return [list(map(_choose(column, options, certain).get, column.cells)) for column in columns]


def is_value(cell: str) -> bool:
    """Whether a cell holds a number, date, truth value or email address rather than a label."""
    number = split_unit(cell)[0]
    return (
        any(read_number(number, mark) is not None for mark in ("point", "comma"))
        or any(read_date(cell, order) for order in ("day-first", "month-first"))
        or cell.isdecimal()
        or cell.lower() in ("true", "false")
        or re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", cell[:100]) is not None
    )


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers or dates says that there is no value."""
    return _NO_VALUE.fullmatch(cell) is not None


def _find_readings(column: Column) -> None:
    distinct = dict.fromkeys(column.cells)
    cells = list(filterfalse(_NO_VALUE.fullmatch, distinct))
    is_code = _CODE_NAME.fullmatch(plain_words(column.name))
    if cells and _is_boolean(column.name, cells):
        column.readings = {"": {cell: _BOOLEANS[cell.lower()] for cell in cells}}
    elif cells and not is_code and (_as_dates(column, cells) or _as_numbers(column, cells)):
        if odd := sorted(distinct.keys() - cells - _MISSING):
            column.notes.append(f"{column.locate(odd[0])}, which was read as no value.")
    else:
        column.readings = {"": _as_text(column, distinct)}
        _note_stray(column, cells)


def _is_boolean(name: str, cells: list[str]) -> bool:
    """NO is also Norway, and ja Japanese."""
    return all(cell.lower() in _BOOLEANS for cell in cells) and not _HOLDS_CODES.search(name.lower())


def _read_all(cells: Iterable[str], read: Callable[[str, str], Any], choice: str) -> Reading:
    """The value of every cell, or nothing as soon as one does not fit."""
    reading = {}
    for cell in cells:
        if (value := read(cell, choice)) is None:
            return {}
        reading[cell] = value
    return reading


def _try(column: Column, cells: list[str], read: Callable[[str, str], Any], *choices: str) -> bool:
    readings = {choice: _read_all(cells, read, choice) for choice in choices}
    column.readings = {choice: reading for choice, reading in readings.items() if reading}
    return bool(column.readings)


def _as_dates(column: Column, cells: list[str]) -> bool:
    if not _try(column, cells, read_date, "day-first", "month-first"):
        return False
    column.option = "dates"
    for reading in column.readings.values():
        if any("T" in value for value in reading.values()):
            reading |= {cell: f"{day}T00:00:00" for cell, day in reading.items() if "T" not in day}
    if not re.search(r"\d{4}", cells[0]):
        years = "1969 to 2068"
        if _BIRTH_NAME.search(plain_words(column.name)):
            years, now = "past ones", datetime.now(UTC).isoformat()
            for reading in column.readings.values():
                reading |= {cell: f"19{day[2:]}" for cell, day in reading.items() if day > now}
        column.notes.append(f"{column.locate(cells[0])}: short years are read as {years}.")
    return True


def _as_numbers(column: Column, cells: list[str]) -> bool:
    """A zero is the same in any unit, so it needs none."""
    name = plain_words(column.name)
    if ID_NAME.fullmatch(name) and not all(map(_WHOLE_NUMBER.fullmatch, cells)):
        return False
    unit = split_unit(next((cell for cell in cells if cell != "0"), ""))[1]

    def read(cell: str, decimal: str) -> Any:
        if cell == "0":
            return 0
        if isinstance(cell, Stored):
            return None if unit else read_number(cell, "point")
        number, its_unit = split_unit(cell) if unit else (cell, "")
        return read_number(number, decimal) if its_unit == unit else None

    if not _try(column, cells, read, "point", "comma"):
        return False
    column.option = "decimal"
    if unit in ("$", "£") and "point" in column.readings and any("," in cell for cell in cells):
        column.readings.pop("comma", None)  # Nobody means 120 dollars by $120,000.
    if _COORDINATE_NAME.fullmatch(name) and len(column.readings) > 1:  # None runs into the thousands.
        column.readings.pop("point" if any("," in cell for cell in cells) else "comma")
    for reading in column.readings.values():
        if any(isinstance(value, str) for value in reading.values()):
            # One value needs text to stay exact, and a column has one type.
            reading |= {cell: f"{Decimal(str(value)):f}" for cell, value in reading.items()}
    if unit:
        column.name = f"{column.name} ({unit})"
    elif _DATE_NAME.fullmatch(name):
        _offer_serial_dates(column)
    return True


def _offer_serial_dates(column: Column) -> None:
    numbers = next(iter(column.readings.values()))
    if all(type(days) is int and days in _SERIAL_DAYS for days in numbers.values()):
        dates = {cell: str(_SERIAL_START + timedelta(days)) for cell, days in numbers.items()}
        column.option, column.readings = "serials", {"dates": dates, "numbers": numbers}


def _as_text(column: Column, cells: Mapping[str, None]) -> Reading:
    reading = {cell: str(cell) for cell in cells if cell not in _MISSING}
    # Among codes like US and EMEA, NA is Namibia or North America.
    if "NA" in cells and (
        any(re.fullmatch("[A-Z]{2}|EMEA|APAC|LATAM", cell) for cell in reading)
        or (not reading and _PLACE_NAME.search(column.name.lower()))
    ):
        reading["NA"] = "NA"
    return reading


def _note_stray(column: Column, cells: list[str]) -> None:
    """Say why a column that is mostly numbers or dates stayed text."""
    sample = cells[:200]
    if sum(map(is_value, sample)) > len(sample) / 2 and "@" not in sample[0]:
        stray = next((cell for cell in cells[:5000] if not is_value(cell)), None)
        if stray is not None:
            column.notes.append(f"{column.locate(stray)}, so the column was kept as text.")


def _choose(column: Column, options: ReadOptions, certain: set[str]) -> Reading:
    first, *others = column.readings.values()
    if not others or first == others[0]:
        return first
    if answer := getattr(options, column.option):
        return column.readings[answer]
    cell = next(cell for cell in first if first[cell] != others[0][cell])
    if len(settled := certain & column.readings.keys()) == 1:
        reading = column.readings[settled.pop()]
        column.notes.append(f"{column.locate(cell)}, read as {reading[cell]} to agree with another column.")
        return reading
    raise AmbiguousFileError(
        f"{column.locate(cell)}, which can be read in two ways, and no other value tells which.",
        column.option,
        {choice: str(reading[cell]) for choice, reading in column.readings.items()},
    )
