"""One open connection. Statements are built with SQLAlchemy, compiled once, and run on the driver itself."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any, Generic, TypeVar

from sqlalchemy import BindParameter, ClauseElement, Engine, bindparam, func, make_url, select
from sqlalchemy.exc import ArgumentError
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import NULLTYPE

from mva_runtime.calling.call import Call
from mva_runtime.calling.resources import Connection
from mva_runtime.sources.sql.dialects import DIALECTS, Dialect
from mva_runtime.sources.sql.dialects.base import Query

T = TypeVar("T")
Tuples = Sequence[Sequence[Any]]


class AddressError(ValueError):
    """The message never quotes the address, which may hold a password."""


@dataclass(frozen=True)
class Database:
    engine: Engine
    dialect: type[Dialect]

    @classmethod
    def at(cls, connection: Connection) -> "Database":
        try:
            url = make_url(connection.address)
            dialect = DIALECTS[url.get_backend_name()]
        except (ArgumentError, KeyError, ValueError):
            raise AddressError(
                "A database's address starts with sqlite:///, postgresql:// or mysql://."
            ) from None
        return cls(dialect.engine(url.set(password=connection.secret or None)), dialect)


@dataclass(slots=True)
class Given:
    """All that the values of a compiled statement are taken from."""

    call: Call
    values: Sequence[Any] = ()
    limit: int = 0
    offset: int = 0


Getter = Callable[[Given], Any]


def bound(getter: Getter) -> BindParameter[Any]:
    """A placeholder. It holds the function that will supply its value."""
    return bindparam(None, getter, type_=NULLTYPE)


def nth(index: int) -> Getter:
    return lambda given: given.values[index]


def count_to(rows: Query, most: int | BindParameter[Any] | None) -> Query:
    return select(func.count()).select_from(rows.limit(most).subquery())


@dataclass(frozen=True, slots=True)
class Compiled:
    sql: str
    getters: Sequence[Getter]


class Memo(Generic[T]):
    """Compiled statements by their shape. Agents choose the shapes, so their number is bounded."""

    MOST = 512

    def __init__(self) -> None:
        self._made: dict[Any, T] = {}

    def get(self, shape: Any, make: Callable[..., T], *arguments: Any) -> T:
        made = self._made.get(shape)
        if made is None:
            if len(self._made) >= self.MOST:
                self._made.clear()
            made = self._made[shape] = make(*arguments)
        return made


class Session:
    """Only the thread that opened it uses it, though another may bring `deadline` forward."""

    def __init__(self, database: Database) -> None:
        self.deadline = math.inf
        self.has_written = False
        self.connection = database.engine.connect()
        self.dialect = database.dialect(self.connection.connection.driver_connection, self.is_over)

    def is_over(self) -> bool:
        return monotonic() > self.deadline

    def compile(self, statement: ClauseElement, **options: Any) -> Compiled:
        compiled = statement.compile(dialect=self.connection.dialect, **options)
        assert isinstance(compiled, SQLCompiler)
        values = [compiled.binds[name].value for name in compiled.positiontup or ()]
        return Compiled(compiled.string, [value if callable(value) else _always(value) for value in values])

    def write(self, statement: Compiled, given: Given) -> Any:
        """For a write. It gives the driver's cursor."""
        self.check_time()
        self.has_written = True
        return self.dialect.execute(statement.sql, [getter(given) for getter in statement.getters])

    def rows(self, statement: Compiled, given: Any = None) -> Tuples:
        """`given` may be left out if the statement has only constants."""
        self.check_time()
        return self.dialect.read(statement.sql, [getter(given) for getter in statement.getters])

    def uses_an_index(self, statement: ClauseElement) -> bool:
        """Whether the database would look any of its rows up. It takes no values."""
        explained = replace(compiled := self.compile(statement), sql=f"{self.dialect.explain} {compiled.sql}")
        with self.dialect.trusting_indexes():
            plan = self.rows(explained)
        return any(self.dialect.index_lookup.search(str(cell)) for step in plan for cell in step)

    def check_time(self) -> None:
        if monotonic() > self.deadline:
            raise TimeoutError

    def close(self) -> None:
        with suppress(Exception):  # It may be closed because it is broken.
            self.connection.invalidate()


def _always(value: Any) -> Getter:
    return lambda _: value
