"""Filters, keys and scopes in SQL, matching the very rows that they would match in memory."""

import operator
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from mva_runtime.definitions.tools import Operator
from mva_runtime.sources.sql.dialects.base import ONE, Sql
from mva_runtime.sources.sql.operands import NUMBERS, NUMERIC, Operand
from mva_runtime.sources.sql.sessions import Getter, bound
from mva_runtime.values import parse_decimal, parse_text

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "is": operator.eq,
    "min": operator.ge,
    "max": operator.le,
    "before": operator.lt,
    "after": operator.gt,
}
_TEXT = ("string", "enum")
_TRUE, _FALSE = ("1", "on", "t", "true", "y", "yes"), ("0", "off", "f", "false", "n", "no")
_LAST_DAY = date.max - timedelta(2)

Bind = Callable[[Callable[[Any], Any]], Sql]
"""Makes a placeholder for the value after a conversion."""


def matches(source: sa.FromClause, operand: Operand, how: Operator, getter: Getter) -> Sql:
    """A value that is null, or that the column cannot hold, matches nothing."""

    def bind(convert: Callable[[Any], Any]) -> Sql:
        return bound(lambda given: None if (value := getter(given)) is None else convert(value))

    column = source.c[operand.column.name]
    if operand.kind in _TEXT:
        return _text(column, operand, how, bind)
    if operand.kind in NUMBERS:
        return _number(column, operand, how, bind)
    if operand.kind == "boolean":
        return _boolean(column, operand, bind)
    return (_day if operand.kind == "date" else _time)(column, operand, how, bind)


def unplanned(*conditions: Sql) -> Sql:
    """The same test, for which a planner neither picks an index nor expects fewer rows."""
    return one_if(*conditions).is_not(None)


def one_if(*conditions: Sql) -> Sql:
    return sa.case((sa.and_(sa.true(), *conditions), ONE))


def sort_value(source: sa.FromClause, operand: Operand, *, is_small: bool) -> Sql | None:
    """What to sort by, where the column's own order is not the field's."""
    column, dialect = source.c[operand.column.name], operand.dialect
    if operand.storage == "text" and operand.kind in NUMBERS:
        return dialect.number(column)
    # Text in one zone and layout sorts by time as it is, and only then can a large table's index help.
    if operand.storage == "text" and operand.kind == "timestamp" and is_small:
        return dialect.instant(column)
    return dialect.text(column) if operand.storage in ("enum", "json") else None


def _without_nulls(text: Any) -> str | None:
    return None if "\0" in (text := parse_text(text)) else str(text)


def _text(column: Sql, operand: Operand, how: Operator, bind: Bind) -> Sql:
    dialect = operand.dialect
    as_text = column if operand.storage == "text" else dialect.text(column)
    if how == "contains":
        return dialect.contains(as_text, bind(dialect.pattern))
    if how != "is":
        return sa.and_(_COMPARISONS[how](as_text, bind(_without_nulls)))
    exactly = dialect.exact(column) == bind(_without_nulls)
    if operand.storage in ("integer", "uuid") or operand.column.holds_packed_uuids:
        return column == bind(operand.sought)
    if operand.storage in ("text", "enum"):
        # The column's own comparison can use its index, but may ignore letter case and trailing spaces.
        return sa.and_(column == bind(operand.sought), unplanned(exactly))
    return exactly


def _number(column: Sql, operand: Operand, how: Operator, bind: Bind) -> Sql:
    dialect, compare = operand.dialect, _COMPARISONS[how]
    if isinstance(operand.column.type, mysql.FLOAT):  # Only as text is its 0.1 the 0.1 that was shown.
        return sa.and_(compare(dialect.number(dialect.text(column)), bind(parse_decimal)))
    if operand.storage == "float":
        return sa.and_(compare(column, bind(operand.sought)))
    if operand.storage in (*NUMERIC, "untyped"):
        return sa.and_(compare(column, bind(dialect.bindable)))
    if how == "is" and operand.kind == "integer":
        return _text(column, operand, how, bind)  # MySQL would take the text "1a" for the number 1.
    return sa.and_(compare(dialect.number(column), bind(dialect.bindable)))


def _boolean(column: Sql, operand: Operand, bind: Bind) -> Sql:
    if operand.storage not in ("text", "enum"):
        return column == bind(operand.sought)
    word = sa.func.lower(operand.dialect.text(column))
    meanings = {**dict.fromkeys(_TRUE, 1), **dict.fromkeys(_FALSE, 0)}
    return sa.case(meanings, value=word) == bind(int)


def _day(column: Sql, operand: Operand, how: Operator, bind: Bind) -> Sql:
    """A range, because the column may hold times of day."""

    def start(days_later: int) -> Sql:
        return bind(lambda day: (min(day, _LAST_DAY) + timedelta(days_later)).isoformat())

    if how == "is":
        return sa.and_(column >= start(0), column < start(1))
    edge = start(1 if how in ("max", "after") else 0)
    return column >= edge if how in ("min", "after") else column < edge


def _time(column: Sql, operand: Operand, how: Operator, bind: Bind) -> Sql:
    compare, dialect = _COMPARISONS[how], operand.dialect
    if operand.storage == "date":
        column = dialect.instant(column)
    if operand.storage not in ("text", "untyped"):
        return sa.and_(compare(column, bind(operand.sought)))

    def day(shift: int) -> Sql:
        def near(moment: datetime) -> str:
            return date.fromordinal(max(1, min(moment.toordinal() + shift, date.max.toordinal()))).isoformat()

        return bind(near)

    # In any zone the text starts with a date close to the time's own, and that much can use an index.
    return sa.and_(
        *([column >= day(-2)] if how in ("is", "min", "after") else []),
        *([column < day(3)] if how in ("is", "max", "before") else []),
        compare(dialect.instant(column), dialect.instant(bind(operand.sought))),
    )
