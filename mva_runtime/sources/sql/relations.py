"""Models over the tables of a live database."""

from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from mva_runtime.definitions.model import Model
from mva_runtime.sources.sql.branches import column_of
from mva_runtime.sources.sql.dialects.base import ONE
from mva_runtime.sources.sql.operands import Operand
from mva_runtime.sources.sql.sessions import Session
from mva_runtime.sources.sql.tables import Column, Table, mismatch, reflect

SMALL_TABLE = 10_000
"""Up to this many rows, it is cheap to count them all."""
_ROWS_TO_LOOK_AT = 100


class Relation:
    def __init__(self, session: Session, table: Table, model: Model) -> None:
        self.table, self.model = table, model
        self.dialect = type(session.dialect)
        found = {member.name: table.find(member.raw_path[0]) for member in model.fields}
        columns = {name: column for name, column in found.items() if column}
        examples = self._examples(session, columns)
        self.operands = {
            name: Operand(column, model.by_name[name].kind, self.dialect, examples.get(column.name))
            for name, column in columns.items()
        }
        """By field. One whose column has been dropped is missing."""

    def operand(self, field_name: str) -> Operand:
        if field_name not in self.operands:
            raise mismatch(f"{self.table.name} has no column for one of the fields of {self.model.name}.")
        return self.operands[field_name]

    def columns(self, field_names: Iterable[str]) -> list[str]:
        return [self.operand(name).column.name for name in field_names]

    def field_for(self, column: str) -> str | None:
        fields = (name for name, operand in self.operands.items() if operand.column.name == column)
        return next((name for name in fields if len(self.model.by_name[name].raw_path) == 1), None)

    def raw_name(self, field_name: str) -> str:
        return column_of(self.model, field_name)

    def identity(self) -> list[str]:
        """The columns that tell rows apart: the table's word for it, or else the model's."""
        if self.table.primary_key:
            return list(self.table.primary_key)
        owners = [path for path in self.model.scope if path in self.operands] if self.model.key else []
        # A key may repeat from tenant to tenant.
        return self.columns(dict.fromkeys([*self.model.key_names, *owners]))

    def _examples(self, session: Session, columns: Mapping[str, Column]) -> dict[str, Any]:
        doubtful = {
            column.name
            for name, column in columns.items()
            if (
                self.model.by_name[name].kind in ("date", "timestamp")
                and column.family in ("text", "integer")
            )
            or not (self.dialect.is_typed or column.family in ("text", "integer", "float", "bytes"))
        }
        if not doubtful:
            return {}
        names = sorted(doubtful)
        start = sa.select(*(self.table.clause.c[name] for name in names)).limit(_ROWS_TO_LOOK_AT)
        rows = session.rows(session.compile(start))
        pairs = (pair for row in reversed(rows) for pair in zip(names, row, strict=True))
        return {name: value for name, value in pairs if value is not None}


class Schema:
    """What has been learned about a database so far."""

    def __init__(self) -> None:
        self._tables: dict[str, Table] = {}
        self._relations: dict[tuple[str, str], Relation] = {}
        self._is_small: dict[str, bool] = {}

    def table(self, session: Session, name: str) -> Table:
        if name not in self._tables:
            self._tables[name] = reflect(sa.inspect(session.connection), name)
        return self._tables[name]

    def known(self, name: str) -> Table | None:
        return self._tables.get(name)

    def relation(self, session: Session, table: str, model: Model) -> Relation:
        if (table, model.name) not in self._relations:
            self._relations[table, model.name] = Relation(session, self.table(session, table), model)
        return self._relations[table, model.name]

    @property
    def large_tables(self) -> list[str]:
        return [name for name, is_small in self._is_small.items() if not is_small]

    def is_small(self, session: Session, table: Table) -> bool:
        if table.name not in self._is_small:
            beyond = sa.select(ONE).select_from(table.clause).limit(1).offset(SMALL_TABLE)
            self._is_small[table.name] = not session.rows(session.compile(beyond))
        return self._is_small[table.name]
