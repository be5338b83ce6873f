"""Create, update and delete. Each runs in one transaction, which is rolled back by any error."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa

from mva_runtime.calling.call import Call
from mva_runtime.errors import ToolError
from mva_runtime.naming import wire_name
from mva_runtime.page import InScope
from mva_runtime.sources.sql.assignments import values_to_write
from mva_runtime.sources.sql.branches import Branch, Row, shown_branches
from mva_runtime.sources.sql.building import Builder
from mva_runtime.sources.sql.conditions import matches
from mva_runtime.sources.sql.definitions import Change, TableSource
from mva_runtime.sources.sql.dialects.base import Sql
from mva_runtime.sources.sql.reading import Finder
from mva_runtime.sources.sql.references import references_of
from mva_runtime.sources.sql.selections import Selection
from mva_runtime.sources.sql.sessions import Compiled, Given, Memo, Session, bound, nth

Write = TypeVar("Write", sa.Insert, sa.Update)


class Writer:
    def __init__(self, session: Session, builder: Builder, source: TableSource) -> None:
        branch = shown_branches(builder.signature)
        self._builder, self._source = builder, source
        self._relation = relation = builder.relation(session, source.table, branch.model)
        self._shown = Selection(session, builder, relation, branch)
        self._references = (
            references_of(session, builder, relation, source.connection) if isinstance(source, Change) else []
        )
        self._statements: Memo[Compiled] = Memo()
        self._finders: Memo[Finder] = Memo()

    def lock(self, session: Session, call: Call) -> Row:
        """The one row that the call is about, which nobody else can change from now on."""
        rows = self._finders.get("lock", self._locking_finder, session).rows(session, call)
        name = self._relation.model.name
        if not rows:
            raise ToolError(f"No {name} was found.", code="not_found")
        if len(rows) > 1:
            message = f"More than one {name} has this key, so nothing was changed."
            raise ToolError(message, hint="Tell the server's owner.", code="refused")
        return rows[0]

    def create(self, session: Session, call: Call) -> InScope:
        relation, values = self._relation, self._values(call)
        for reference in self._references:
            reference.check(session, call, values)
        stored = self._stored(values, call)
        identity = relation.identity()
        returning = identity if session.connection.dialect.insert_returning else []
        statement = self._statements.get(("insert", *stored), self._insert, session, list(stored), returning)
        cursor = session.write(statement, Given(call, list(stored.values())))
        if returning:
            found = dict(zip(returning, cursor.fetchall()[0], strict=True))
        else:
            numbered = (name for name in identity if relation.table.columns[name].is_generated)
            known = dict.fromkeys(numbered, getattr(cursor, "lastrowid", None)) | stored
            found = {name: known[name] for name in identity} if known.keys() >= set(identity) else {}
        if found and None not in found.values():
            return InScope(self._read_back(session, call, found))
        self._read_back(session, call, {})  # The row cannot be singled out, but its owner can be checked.
        return InScope(None)

    def update(self, session: Session, call: Call) -> InScope:
        relation, values, before = self._relation, self._values(call), self.lock(session, call)
        after = {name: before.get(relation.raw_name(name)) for name in relation.operands} | values
        for reference in self._references:
            if not values.keys().isdisjoint(reference.fields):
                reference.check(session, call, after)
        stored, key = self._stored(values, call), call.key
        statement = self._statements.get(("update", *stored), self._update, session, list(stored))
        session.write(statement, Given(call, [*key.values(), *stored.values()]))
        new_key = {
            relation.operand(name).column.name: relation.operand(name).stored(values.get(name, old))
            for name, old in key.items()
        }
        changes_key = not values.keys().isdisjoint(key)
        return InScope(self._read_back(session, call, new_key) if changes_key else self._find(session, call))

    def delete(self, session: Session, call: Call) -> InScope:
        self.lock(session, call)
        row = self._find(session, call)
        session.write(
            self._statements.get("delete", self._delete, session), Given(call, [*call.key.values()])
        )
        return InScope(row)

    def _values(self, call: Call) -> dict[str, Any]:
        assert isinstance(self._source, Change)
        return values_to_write(self._source, call)

    def _stored(self, values: Mapping[str, Any], call: Call) -> dict[str, Any]:
        """By column. What the database would refuse is refused here, where the argument can be named."""
        stored = {}
        for name, value in values.items():
            operand = self._relation.operand(name)
            column = operand.column
            try:
                stored[column.name] = held = operand.stored(value)
            except (ValueError, OverflowError):
                raise _unstorable(name, call, "cannot be stored as it is") from None
            if held is None and not column.nullable:
                raise _unstorable(name, call, "needs a value")
            if operand.dialect.is_typed and column.length and len(held or "") > column.length:
                raise _unstorable(name, call, f"should be at most {column.length} characters")
        return stored

    def _find(self, session: Session, call: Call) -> Row:
        return self._still_ours(self._finders.get("shown", Finder, session, self._shown).rows(session, call))

    def _read_back(self, session: Session, call: Call, columns: Mapping[str, Any]) -> Row:
        statement = self._statements.get(("read", *columns), self._select, session, list(columns))
        tuples = session.rows(statement, Given(call, list(columns.values())))
        return self._still_ours(self._shown.root.rows(session, call, tuples))

    def _still_ours(self, rows: Sequence[Row]) -> Row:
        if not rows:
            message = f"That would put this {self._relation.model.name} outside the caller's rows."
            raise ToolError(f"{message} Nothing was changed.", code="refused")
        return rows[0]

    def _locking_finder(self, session: Session) -> Finder:
        bare = Selection(session, self._builder, self._relation, Branch(self._relation.model))
        return Finder(session, bare, locking=True)

    def _is_the_row(self, session: Session) -> list[Sql]:
        relation, table = self._relation, self._relation.table.clause
        key = [relation.operand(name) for name in relation.model.key_names]
        conditions = [matches(table, operand, "is", nth(index)) for index, operand in enumerate(key)]
        # The locked row is the caller's, so a key that no other row has needs no second look at the scope.
        is_unique = relation.table.is_unique(relation.columns(relation.model.key_names))
        return conditions if is_unique else [*conditions, *self._builder.in_scope(session, relation, table)]

    def _select(self, session: Session, columns: Sequence[str]) -> Compiled:
        source = self._shown.source
        conditions = (source.c[name] == bound(nth(index)) for index, name in enumerate(columns))
        return session.compile(self._shown.select(*conditions).limit(1))

    def _insert(self, session: Session, columns: Sequence[str], returning: Sequence[str]) -> Compiled:
        table = self._relation.table.clause
        insert = sa.insert(table).values({name: bound(nth(index)) for index, name in enumerate(columns)})
        if returning:
            insert = insert.returning(*(table.c[name] for name in returning))
        return session.compile(self._never_replacing(insert), column_keys=[])

    def _update(self, session: Session, columns: Sequence[str]) -> Compiled:
        first = len(self._relation.model.key_names)
        values = {name: bound(nth(index)) for index, name in enumerate(columns, first)}
        update = sa.update(self._relation.table.clause).where(*self._is_the_row(session)).values(values)
        return session.compile(self._never_replacing(update))

    def _never_replacing(self, write: Write) -> Write:
        """A constraint with `ON CONFLICT REPLACE` would delete the row in the way, whoever it belongs to."""
        return write.prefix_with("OR ABORT", dialect="sqlite") if self._relation.model.scope else write

    def _delete(self, session: Session) -> Compiled:
        return session.compile(sa.delete(self._relation.table.clause).where(*self._is_the_row(session)))


def _unstorable(name: str, call: Call, fault: str) -> ToolError:
    if name in call.values:
        return ToolError(f"{wire_name(name)} {fault}. Nothing was changed.", code="invalid_arguments")
    message = "A value that the server adds does not fit the database. Nothing was changed."
    return ToolError(message, hint="Tell the server's owner.", code="refused")
