"""A read-only look at a database, for people who design tools. Unlike agents, they hear its own words."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from time import monotonic
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from mva_runtime.calling.resources import Connection
from mva_runtime.errors import ToolError, advise
from mva_runtime.sources.sql.branches import Row
from mva_runtime.sources.sql.dialects.base import ONE
from mva_runtime.sources.sql.operands import decoder
from mva_runtime.sources.sql.sessions import AddressError, Database, Session, count_to
from mva_runtime.sources.sql.tables import Column, Table, reflect, view_names
from mva_runtime.sources.sql.texts import Text

SAMPLE_ROWS = 300
_SECONDS = 20
_ROWS_TO_SEARCH = 100_000
_FULL_TEXT_PARTS = ("config", "content", "data", "docsize", "idx")
_SYSTEM_SCHEMAS = ("information_schema",)


class SurveyError(Exception):
    """The database could not be read. The message says why, and holds no password."""


class Survey:
    def __init__(self, session: Session, secret: str) -> None:
        self.session = session
        self._secret = secret
        self._inspector = sa.inspect(session.connection)
        self._tables: dict[str, Table] = {}
        self._clauses: dict[str, sa.TableClause] = {}

    @cached_property
    def names(self) -> dict[str, bool]:
        """Every table and view, with whether it is a view."""
        inspector = self._inspector
        found: dict[str, bool] = {}
        with self._step():
            others = inspector.get_schema_names() if inspector.dialect.name == "postgresql" else []
            skipped = (inspector.default_schema_name, *_SYSTEM_SCHEMAS)
            for schema in [None, *(name for name in others if name not in skipped)]:
                views = sorted(view_names(inspector, schema))
                for bare in [*sorted(inspector.get_table_names(schema)), *views]:
                    name = f"{schema}.{bare}" if schema else bare
                    found[name], self._clauses[name] = bare in views, sa.table(bare, schema=schema)
        # A full-text table keeps its index in tables of its own, which hold the same text again.
        searched = (name.removesuffix("_config") for name in found if name.endswith("_config"))
        inner = {
            f"{name}_{part}"
            for name in searched
            if {name, f"{name}_idx"} <= found.keys()
            for part in _FULL_TEXT_PARTS
        }
        return {name: is_view for name, is_view in found.items() if name not in inner}

    def find(self, name: str) -> str | None:
        """A table's own spelling of its name."""
        similar = (known for known in self.names if known.lower() == name.lower())
        return name if name in self.names else next(similar, None)

    def spell(self, name: str) -> str:
        if found := self.find(name):
            return found
        raise SurveyError(f"There is no table {name!r}.{advise(name, self.names)}")

    def table(self, name: str) -> Table:
        if name not in self._tables:
            with self._step():
                self._tables[name] = reflect(self._inspector, name)
        return self._tables[name]

    def column_names(self, name: str) -> list[str]:
        """Much quicker than describing the table, so it can be asked of all of them."""
        nothing = sa.select(sa.text("*")).select_from(self._clauses[name]).where(sa.false())
        with self._step():
            cursor = self.session.dialect.execute(self.session.compile(nothing).sql, ())
            return [column[0] for column in cursor.description]

    def sample(self, table: Table, columns: Sequence[Column]) -> list[Row]:
        """The first rows, as tools would read them."""
        select = sa.select(*(table.clause.c[column.name] for column in columns)).limit(SAMPLE_ROWS)
        return self._decoded(columns, select)

    def distinct(self, table: Table, column: Column, most: int) -> list[Any]:
        start = sa.select(table.clause.c[column.name]).limit(_ROWS_TO_SEARCH).subquery()
        rows = self._decoded([column], sa.select(start).distinct().limit(most))
        return [row[column.name] for row in rows if row[column.name] is not None]

    def count(self, table: Table, most: int) -> int:
        return int(self._rows(count_to(sa.select(ONE.label("one")).select_from(table.clause), most))[0][0])

    def mostly_found(self, table: Table, column: str, other: Table, key: str) -> bool:
        """Whether at least half of a column's first values are keys of another table."""
        ours, theirs = sa.select(table.clause.c[column]).limit(SAMPLE_ROWS).subquery(), other.clause.alias()
        counts = sa.select(sa.func.count(ours.c[column]), sa.func.count(theirs.c[key]))
        [(given, found)] = self._rows(
            counts.select_from(ours.outerjoin(theirs, theirs.c[key] == ours.c[column]))
        )
        return bool(found * 2 >= given)

    def attempt(self, text: Text, values: Sequence[Any]) -> tuple[list[str], list[Row]]:
        """The columns and the first rows of a hand-written query."""
        dialect = self.session.dialect
        sql = dialect.with_placeholders(text.pieces())
        bindable = [dialect.bindable(value) for value in values]
        with self._step(), dialect.stream(sql, bindable, SAMPLE_ROWS) as cursor:
            names = [column[0] for column in cursor.description]
            return names, [dict(zip(names, row, strict=True)) for row in cursor.fetchmany(SAMPLE_ROWS)]

    def _decoded(self, columns: Sequence[Column], select: sa.ClauseElement) -> list[Row]:
        decoders = [(column.name, decoder(column, type(self.session.dialect))) for column in columns]
        return [
            {
                name: decode(value) if decode and value is not None else value
                for (name, decode), value in zip(decoders, values, strict=True)
            }
            for values in self._rows(select)
        ]

    def _rows(self, select: sa.ClauseElement) -> Sequence[Sequence[Any]]:
        with self._step():
            return self.session.rows(self.session.compile(select))

    @contextmanager
    def _step(self) -> Iterator[None]:
        """Each has a transaction of its own, so that one table that cannot be read spoils no other."""
        session = self.session
        session.deadline = monotonic() + _SECONDS
        try:
            session.dialect.begin(_SECONDS, writes=False)
            try:
                yield
            finally:
                session.dialect.end(commit=False)
        except ToolError as error:
            raise SurveyError(error.message) from error
        except (SQLAlchemyError, session.connection.dialect.loaded_dbapi.Error) as error:
            raise _explained(error, self._secret) from error


@contextmanager
def survey(connection: Connection) -> Iterator[Survey]:
    """Raises `SurveyError`, as do the survey's methods."""
    try:
        database = Database.at(connection)
    except AddressError as error:
        raise SurveyError(str(error)) from None
    secret = database.engine.url.password or ""
    try:
        session = Session(database)
    except SQLAlchemyError as error:
        raise _explained(error, secret) from error
    with closing(session):
        yield Survey(session, secret)


def _explained(error: Exception, secret: str) -> SurveyError:
    cause = getattr(error, "orig", None) or error
    words = str(cause.args[-1] if cause.args else type(cause).__name__)
    words = words.replace(secret, "…") if secret else words
    return SurveyError(f"The database said: {words.strip().partition(chr(10))[0][:300].rstrip('.')}.")
