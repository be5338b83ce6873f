"""PostgreSQL. Settings last for one transaction only, so a pooler in front of it does no harm."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import (
    URL,
    DateTime,
    Engine,
    FromClause,
    NullPool,
    Numeric,
    Text,
    cast,
    create_engine,
    select,
    true,
)

from mva_runtime.sources.sql.dialects.base import CONNECT_SECONDS, Dialect, Fault, Query, Sql

# Python has no value for some of their values, such as the date `infinity`.
_READ_AS_TEXT = (
    "date", "timestamp", "timestamptz", "time", "timetz", "interval", "uuid", "inet", "cidr",
    "int4range", "int8range", "numrange", "daterange", "tsrange", "tstzrange",
)  # fmt: skip
# The driver would give an array of a database's own enum or domain as one piece of text.
_ARRAYS_OF_OWN_TYPES = (
    "SELECT typname, oid, typarray FROM pg_type WHERE typtype IN ('e', 'd') OR typname = 'citext'"
)
# The planner takes a value's rows to be spread evenly, and would search a whole table for a few at its end.
_TRUST_INDEXES = {
    "enable_bitmapscan": "off",
    "random_page_cost": "0",
    "jit": "off",
    "max_parallel_workers_per_gather": "0",
}
_FAULTS: dict[str, Fault] = {
    "57014": "timeout",
    "55P03": "timeout",
    "23505": "duplicate",
    "23P01": "duplicate",
    "23503": "reference",
    "23001": "reference",
    "23502": "missing",
    "23": "value",
    "22": "value",
    "P0001": "value",
    "25006": "forbidden",
    "42501": "forbidden",
    "40": "conflict",
}
"""By SQLSTATE, or by its class."""


class PostgreSql(Dialect):
    title = "PostgreSQL"
    tokenizer = "postgres"
    nulls_are_low = False
    index_lookup = re.compile("Index Cond")

    def __init__(self, driver: Any, is_over: Callable[[], bool]) -> None:
        from psycopg.types import TypeInfo
        from psycopg.types.array import register_array
        from psycopg.types.string import TextLoader

        super().__init__(driver, is_over)
        for name in _READ_AS_TEXT:
            driver.adapters.register_loader(name, TextLoader)
        for name, oid, array_oid in driver.execute(_ARRAYS_OF_OWN_TYPES):
            register_array(TypeInfo(name, oid, array_oid), driver)

    @staticmethod
    def engine(url: URL) -> Engine:
        options = {
            "connect_timeout": str(CONNECT_SECONDS),
            "client_encoding": "utf8",
            "keepalives_idle": "30",  # So that a host that has vanished does not keep a thread for hours.
            "tcp_user_timeout": "60000",
        }
        return create_engine(
            url.set(drivername="postgresql+psycopg", query={**options, **url.query}),
            poolclass=NullPool,
            paramstyle="format",
            isolation_level="AUTOCOMMIT",
            connect_args={"prepare_threshold": None},
        )

    def begin(self, seconds: float, *, writes: bool) -> None:
        self.execute(
            f"BEGIN {'' if writes else 'READ ONLY'}; SET LOCAL statement_timeout = {int(seconds * 1000) + 1};"
            "SET LOCAL TIME ZONE 'UTC'; SET LOCAL datestyle = 'ISO'"
        )

    @contextmanager
    def stream(self, sql: str, values: Sequence[Any], most: int | None) -> Iterator[Any]:
        with self.driver.cursor("statement", withhold=False) as cursor:
            yield cursor.execute(sql, values)

    @contextmanager
    def trusting_indexes(self) -> Iterator[None]:
        self.execute(";".join(f"SET LOCAL {name} = {value}" for name, value in _TRUST_INDEXES.items()))
        yield  # An error ends the transaction, and these settings with it.
        self.execute(";".join(f"SET LOCAL {name} TO DEFAULT" for name in _TRUST_INDEXES))

    @staticmethod
    def for_each(parents: FromClause, table: FromClause, rows: Query) -> Query:
        each = rows.select_from(table).offset(0).lateral()  # The offset keeps it from becoming a plain join.
        return select(each).select_from(parents.join(each, true()))

    @staticmethod
    def with_placeholders(pieces: Sequence[str]) -> str:
        # In `:status IS NULL`, nothing tells the server what type the value has.
        head, *rest = (piece.replace("%", "%%") for piece in pieces)
        return head + "".join(
            ("%s::text" if re.match(r"\s+IS\s+(NOT\s+)?NULL", piece, re.IGNORECASE) else "%s") + piece
            for piece in rest
        )

    @staticmethod
    def fault(error: Exception) -> Fault | None:
        state = getattr(error, "sqlstate", None) or ""
        return _FAULTS.get(state) or _FAULTS.get(state[:2])

    @staticmethod
    def exact(value: Sql) -> Sql:
        return cast(value, Text).collate("C")

    @staticmethod
    def number(text: Sql) -> Sql:
        return cast(text, Numeric)

    @staticmethod
    def instant(text: Sql) -> Sql:
        return cast(text, DateTime(timezone=True))

    @staticmethod
    def contains(whole: Sql, pattern: Sql) -> Sql:
        return cast(whole, Text).collate("C").bool_op("~")(pattern)

    @staticmethod
    def pattern(part: str) -> str:
        # ILIKE knows only the letters of the database's locale, so each letter's cases are spelled out.
        spellings = (
            sorted({c for c in (letter, letter.lower(), letter.upper()) if len(c) == 1}) for letter in part
        )
        return "".join("[" + "".join(f"\\U{ord(c):08x}" for c in cases) + "]" for cases in spellings)
