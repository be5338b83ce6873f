"""What each kind of database has to provide. One instance goes with one open connection."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, ClassVar, Literal

from sqlalchemy import URL, ColumnElement, Engine, FromClause, Join, Select, Text, cast, literal_column, true
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

Sql = ColumnElement[Any]
Query = Select[*tuple[Any, ...]]
Fault = Literal["timeout", "duplicate", "reference", "missing", "value", "forbidden", "conflict"]

ONE: Sql = literal_column("1")
CONNECT_SECONDS = 10


class _OrderedJoin(Join):
    """Every pair of rows. The database must take the left one first."""

    inherit_cache = True


@compiles(_OrderedJoin)
def _spell_ordered_join(join: _OrderedJoin, compiler: SQLCompiler, **options: Any) -> str:
    keyword = " STRAIGHT_JOIN " if compiler.dialect.name == "mysql" else " CROSS JOIN "
    return keyword.join(compiler.process(side, **options) for side in (join.left, join.right))


class Dialect(ABC):
    title: ClassVar[str]
    tokenizer: ClassVar[str]
    """Its name in sqlglot."""
    nulls_are_low: ClassVar[bool] = True
    """Whether nulls come first in ascending order."""
    is_typed: ClassVar[bool] = True
    """Whether a column's type says how its values are stored."""
    patience: ClassVar[float] = 0
    """Seconds that a call waits for its tool's busy thread before it is given another."""
    stops_for_each: ClassVar[bool] = True
    """Whether `for_each`, given an index in the right order, leaves a parent once it has enough rows."""
    explain: ClassVar[str] = "EXPLAIN"
    index_lookup: ClassVar[re.Pattern[str]]
    """What a plan says where it looks rows up in an index."""

    def __init__(self, driver: Any, is_over: Callable[[], bool]) -> None:
        """`is_over` tells whether the call that is using the connection has run out of time."""
        self.driver = driver

    @staticmethod
    @abstractmethod
    def engine(url: URL) -> Engine:
        """An engine with no pool, whose connections are in autocommit mode and take values by position."""

    @abstractmethod
    def begin(self, seconds: float, *, writes: bool) -> None:
        """Start a transaction in which the database itself stops what is slow, or writes unasked."""

    def end(self, *, commit: bool) -> None:
        self.execute("COMMIT" if commit else "ROLLBACK")

    def execute(self, sql: str, values: Sequence[Any] | None = None) -> Any:
        cursor = self.driver.cursor()
        cursor.execute(sql, values)
        return cursor

    def read(self, sql: str, values: Sequence[Any]) -> Sequence[Sequence[Any]]:
        """All the rows of a statement that changes nothing."""
        rows: Sequence[Sequence[Any]] = self.execute(sql, values).fetchall()
        return rows

    @contextmanager
    def stream(self, sql: str, values: Sequence[Any], most: int | None) -> Iterator[Any]:
        """A cursor that does not load the whole result. No more than `most` rows will be taken from it."""
        with closing(self.execute(sql, values)) as cursor:
            yield cursor

    @contextmanager
    def trusting_indexes(self) -> Iterator[None]:
        """Meanwhile, an index that leads to the wanted rows is used, however many they seem to be."""
        yield

    @staticmethod
    def for_each(parents: FromClause, table: FromClause, rows: Query) -> Query:
        """`rows` selects from `table` and refers to `parents`. It is run for each parent in turn.

        Its order and limit only tell which of one parent's rows may be left out.
        """
        return rows.select_from(_OrderedJoin(parents, table, true())).order_by(None).limit(None)

    @staticmethod
    def with_placeholders(pieces: Sequence[str]) -> str:
        return "%s".join(piece.replace("%", "%%") for piece in pieces)

    @staticmethod
    def bindable(value: Any) -> Any:
        """A Python value in the form that the driver takes."""
        return value

    @staticmethod
    @abstractmethod
    def fault(error: Exception) -> Fault | None: ...

    @staticmethod
    def text(value: Sql) -> Sql:
        return cast(value, Text)

    @staticmethod
    @abstractmethod
    def exact(value: Sql) -> Sql:
        """Text that equals only itself: letter case, accents and trailing spaces all count."""

    @staticmethod
    @abstractmethod
    def number(text: Sql) -> Sql: ...

    @staticmethod
    @abstractmethod
    def instant(text: Sql) -> Sql:
        """A time in ISO 8601, as something that compares by time."""

    @staticmethod
    @abstractmethod
    def contains(whole: Sql, pattern: Sql) -> Sql: ...

    @staticmethod
    @abstractmethod
    def pattern(part: str) -> str:
        """What `contains` takes in order to find this text in any letter case."""
