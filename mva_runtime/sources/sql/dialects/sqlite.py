"""SQLite. A connection is read-only except during a write, and can neither make nor attach a file."""

import re
import sqlite3
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from operator import methodcaller
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Engine,
    LargeBinary,
    NullPool,
    Numeric,
    Text,
    case,
    cast,
    create_engine,
    func,
    literal_column,
)

from mva_runtime.sources.sql.dialects.base import Dialect, Fault, Sql

_STEPS_BETWEEN_LOOKS_AT_THE_CLOCK = 200_000
_LONGEST_VALUE = 100_000_000
_ENCODING: Sql = literal_column("(SELECT encoding FROM pragma_encoding)")
_ANY_TEXT = methodcaller("decode", "utf-8", "replace")
"""SQLite stores any bytes as text, and one bad value must not fail the rows around it."""
_FAULTS: dict[str, Fault] = {
    "SQLITE_INTERRUPT": "timeout",
    "SQLITE_BUSY": "timeout",
    "SQLITE_CONSTRAINT_UNIQUE": "duplicate",
    "SQLITE_CONSTRAINT_PRIMARYKEY": "duplicate",
    "SQLITE_CONSTRAINT_FOREIGNKEY": "reference",
    "SQLITE_CONSTRAINT_NOTNULL": "missing",
    "SQLITE_CONSTRAINT": "value",
    "SQLITE_MISMATCH": "value",
    "SQLITE_READONLY": "forbidden",
}


def _casefold(stored: bytes, encoding: str) -> str:
    return stored.decode(encoding, "replace").casefold()


class Sqlite(Dialect):
    title = "SQLite"
    tokenizer = "sqlite"
    is_typed = False
    patience = 0.02  # Threads that read quick results side by side only fight for the interpreter.
    explain = "EXPLAIN QUERY PLAN"
    index_lookup = re.compile(r"SEARCH .* USING (?!AUTOMATIC)")

    def __init__(self, driver: sqlite3.Connection, is_over: Callable[[], bool]) -> None:
        super().__init__(driver, is_over)
        self._timeout = 0.0
        self._writes = False
        driver.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        driver.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        driver.set_progress_handler(is_over, _STEPS_BETWEEN_LOOKS_AT_THE_CLOCK)
        driver.text_factory = _ANY_TEXT
        driver.create_function("casefold", 2, _casefold, deterministic=True)
        driver.executescript("PRAGMA foreign_keys = ON; PRAGMA query_only = ON")

    @staticmethod
    def engine(url: URL) -> Engine:
        path = url.database or ""
        location = path if url.query.get("uri") else Path(path).absolute().as_uri()
        mode = "ro" if url.query.get("mode") == "ro" else "rw"

        def connect() -> sqlite3.Connection:
            return sqlite3.connect(f"{location}?mode={mode}", uri=True, isolation_level=None)

        return create_engine("sqlite://", creator=connect, poolclass=NullPool)

    def begin(self, seconds: float, *, writes: bool) -> None:
        if seconds != self._timeout:
            self._timeout = seconds
            self.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
        if writes:
            self._writes = True
            self.execute("PRAGMA query_only = OFF")
            self.execute("BEGIN IMMEDIATE")

    def end(self, *, commit: bool) -> None:
        if self._writes:
            if self.driver.in_transaction:
                super().end(commit=commit)
            self.execute("PRAGMA query_only = ON")
            self._writes = False

    def execute(self, sql: str, values: Sequence[Any] | None = None) -> Any:
        return self.driver.execute(sql, values or ())

    def read(self, sql: str, values: Sequence[Any]) -> Sequence[Sequence[Any]]:
        self.driver.text_factory = str  # The driver's own decoding makes a page 40% quicker to fetch.
        try:
            return super().read(sql, values)
        except sqlite3.OperationalError as error:
            if not str(error).startswith("Could not decode to UTF-8"):  # It has no code.
                raise
        finally:
            self.driver.text_factory = _ANY_TEXT
        return super().read(sql, values)

    @staticmethod
    def with_placeholders(pieces: Sequence[str]) -> str:
        return "?".join(pieces)

    @staticmethod
    def bindable(value: Any) -> Any:
        if isinstance(value, int | Decimal):
            return int(value) if -(2**63) <= value < 2**63 and value == int(value) else float(value)
        return str(value) if isinstance(value, date) else value

    @staticmethod
    def fault(error: Exception) -> Fault | None:
        name = getattr(error, "sqlite_errorname", "")
        return _FAULTS.get(name) or _FAULTS.get(name.rpartition("_")[0])

    @staticmethod
    def exact(value: Sql) -> Sql:
        return cast(value, Text).collate("binary")

    @staticmethod
    def number(text: Sql) -> Sql:
        return cast(text, Numeric)

    @staticmethod
    def instant(text: Sql) -> Sql:
        return func.julianday(text)

    @staticmethod
    def contains(whole: Sql, pattern: Sql) -> Sql:
        # SQLite's own lower() is much quicker than a call into Python, but knows only ASCII.
        stored = cast(whole, LargeBinary)
        is_wide = func.length(whole) < func.length(stored)
        return (
            func.instr(case((is_wide, func.casefold(stored, _ENCODING)), else_=func.lower(whole)), pattern)
            > 0
        )

    @staticmethod
    def pattern(part: str) -> str:
        return part.casefold()
