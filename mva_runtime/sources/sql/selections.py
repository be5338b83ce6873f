"""From a branch to the columns and joins of one SELECT, and from its tuples to nested rows.

A link to a unique key is joined. Any other link is loaded afterwards, for all parents together.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Any, Self

import sqlalchemy as sa

from mva_runtime.calling.call import Call
from mva_runtime.sources.sql.branches import Branch, Row, column_of, first_of, parse_documents
from mva_runtime.sources.sql.building import Builder, joined
from mva_runtime.sources.sql.children import Children, IndexedChildren
from mva_runtime.sources.sql.dialects.base import Query, Sql
from mva_runtime.sources.sql.operands import decoder
from mva_runtime.sources.sql.relations import Relation
from mva_runtime.sources.sql.sessions import Session
from mva_runtime.sources.sql.tables import mismatch
from mva_runtime.values import SCALARS, parse_or_none

_MOST_JOINS = 12
_MOST_PARENTS_JUST_IN_CASE = 256


@dataclass(eq=False)
class Part:
    """The columns of one table in a tuple."""

    branch: Branch
    names: list[str]
    span: slice
    decoders: list[tuple[str, Callable[[Any], Any]]]
    documents: Sequence[str]
    witness: int = 0
    """A place in the tuple that is null only if the join found no row."""
    joins: list["Part"] = field(default_factory=list)
    batches: list["Batch"] = field(default_factory=list)

    @cached_property
    def _blank(self) -> Row:
        """Filling a copy of this is quicker than growing a dict key by key."""
        return dict.fromkeys([*self.names, *(part.branch.raw_name for part in self.joins)])

    def rows(self, session: Session, call: Call, tuples: Sequence[Sequence[Any]]) -> list[Row]:
        own = map(itemgetter(self.span), tuples) if self.span.start else tuples
        rows = [self._blank.copy() for _ in tuples]
        for row, values in zip(rows, own, strict=True):
            row.update(zip(self.names, values))  # noqa: B905 - Joined columns follow, and a keyword is slow.
        for name, decode in self.decoders:
            for row in rows:
                if row[name] is not None:
                    row[name] = decode(row[name])
        if self.documents:
            for row in rows:
                parse_documents(row, self.documents)
        if self.batches:
            embed(session, call, self.batches, rows)
        for part in self.joins:
            name, witness = part.branch.raw_name, part.witness
            found = iter(
                part.rows(session, call, [values for values in tuples if values[witness] is not None])
            )
            for row, values in zip(rows, tuples, strict=True):
                row[name] = None if values[witness] is None else next(found)
        return rows


class Selection:
    """`whole` is for snapshots: every column, JSON left as it is, and to-one links in or out of scope."""

    def __init__(
        self, session: Session, builder: Builder, relation: Relation, branch: Branch, *, whole: bool = False
    ) -> None:
        self.relation = relation
        self.source = relation.table.clause.alias("t")
        self.scope = builder.in_scope(session, relation, self.source)
        self.keys: list[Sql] = [self.source.c[name] for name in relation.table.row_key]
        self.columns: list[Sql] = []
        self._builder, self._whole = builder, whole
        self._from: sa.FromClause = self.source
        self._joins = 0
        self.root = self._part(session, relation, self.source, branch)

    def select(self, *conditions: Sql) -> Query:
        labelled = (column.label(f"c{index}") for index, column in enumerate(self.columns))
        return sa.select(*labelled).select_from(self._from).where(*self.scope, *conditions)

    def row_by_row(self, session: Session) -> Self | None:
        """This with a scope that is checked for one row at a time, if rows have a key and that is quick."""
        builder, relation = self._builder, self.relation
        steps = (
            step for rule in builder.rules(relation.model) for step in builder.way(session, relation, rule)
        )
        if not (self.keys and all(step.is_a_lookup for step in steps)):
            return None
        other = copy(self)
        other.scope = builder.in_scope(session, relation, self.source, row_by_row=True)
        return other

    def is_among(self, keys: sa.SelectBase) -> Sql:
        return sa.tuple_(*self.keys).in_(sa.select(keys.subquery()))  # MySQL allows no limit right inside IN.

    def _part(self, session: Session, relation: Relation, source: sa.FromClause, branch: Branch) -> Part:
        table, start = relation.table, len(self.columns)
        columns = {name: column for name in branch.columns if (column := table.find(name))}
        if not columns:
            raise mismatch(f"{table.name} has none of the fields of {branch.model.name}.")
        if self._whole:
            declared = {column.name: name for name, column in columns.items()}
            columns = {declared.get(name, name): column for name, column in table.columns.items()} | columns
        self.columns += [source.c[column.name] for column in columns.values()]
        decoders = [(name, decode) for name, c in columns.items() if (decode := decoder(c, relation.dialect))]
        documents = () if self._whole else branch.documents
        part = Part(branch, list(columns), slice(start, len(self.columns)), decoders, documents)
        for child in branch.children:
            if inner := self._join(session, relation, source, child):
                part.joins.append(inner)
            elif self._is_worth_loading(session, child):
                part.batches.append(Batch(session, self._builder, branch, child, whole=self._whole))
        return part

    def _is_worth_loading(self, session: Session, branch: Branch) -> bool:
        schema, link = self._builder.schema, branch.link
        assert link
        return not branch.is_spare_list or schema.is_small(session, schema.table(session, link.table))

    def _join(self, session: Session, own: Relation, source: sa.FromClause, branch: Branch) -> Part | None:
        link = branch.link
        assert link
        other = self._builder.relation(session, link.table, link.model)
        targets = other.columns(link.on.values())
        if link.many or self._joins >= _MOST_JOINS or not other.table.is_unique(targets):
            return None
        self._joins += 1
        alias = other.table.clause.alias(f"j{self._joins}")
        scope = [] if self._whole else self._builder.in_scope(session, other, alias)
        self._from = self._from.outerjoin(alias, sa.and_(*joined(link, own, source, other, alias), *scope))
        part = self._part(session, other, alias, branch)
        part.witness = part.span.start + part.names.index(other.raw_name(next(iter(link.on.values()))))
        return part


class Batch:
    """Loads one link for many parents at a time, each with no more than its share of rows."""

    def __init__(
        self, session: Session, builder: Builder, parent: Branch, branch: Branch, *, whole: bool
    ) -> None:
        link = branch.link
        assert link
        self.branch, self._many = branch, link.many
        relation = builder.relation(session, link.table, link.model)
        self._selection = Selection(session, builder, relation, branch, whole=whole)
        self._ours = [column_of(parent.model, name) for name in link.on]
        self._theirs = [relation.operand(name) for name in link.on.values()]
        table, columns = relation.table, relation.columns(link.on.values())
        most = branch.most_rows if link.many else 1
        is_large = not builder.schema.is_small(session, table)
        self._cap = branch.cap if is_large else None
        checked = self._selection.row_by_row(session) if is_large and table.is_indexed(columns) else None
        self._children = (
            IndexedChildren(checked, columns, most, self._cap)
            if checked
            else Children(self._selection, columns, most)
        )

    def load(self, session: Session, call: Call, parents: Sequence[Row]) -> list[Any]:
        """What each parent embeds."""
        keys = [self._key([row.get(name) for name in self._ours]) for row in parents]
        wanted = dict.fromkeys(key for key in keys if None not in key)
        found = list(self._children.fetch(session, call, list(wanted)))
        rows = self._selection.root.rows(session, call, [values for values, _, _ in found])
        similar = {_folded(key): key for key in wanted}
        groups: dict[Any, list[Row]] = defaultdict(list)
        totals: dict[Any, int] = {}
        for row, (_, link, total) in zip(rows, found, strict=True):
            key = self._key(link)
            owner = key if key in wanted else similar.get(_folded(key))  # Equal by the column's collation.
            groups[owner].append(row)
            totals[owner] = total
        if not self._many:
            return [groups[key][0] if key in totals else None for key in keys]
        lists = {key: first_of(groups[key], total, self._cap) for key, total in totals.items()}
        return [lists.get(key) or [] for key in keys]

    def _key(self, values: Sequence[Any]) -> tuple[Any, ...]:
        """Both ends of a link in one form, whatever their types."""
        return tuple(
            value
            if isinstance(value, bytes)
            else operand.sought(parse_or_none(SCALARS[operand.kind].parse, value))
            for operand, value in zip(self._theirs, values, strict=True)
        )


def embed(session: Session, call: Call, batches: Sequence[Batch], rows: list[Row]) -> None:
    # All are loaded first, because an embed may take the name of the column that another link needs.
    first = rows[:_MOST_PARENTS_JUST_IN_CASE]
    loaded = [batch.load(session, call, first if batch.branch.is_spare_list else rows) for batch in batches]
    for batch, values in zip(batches, loaded, strict=True):
        for row, value in zip(rows, values, strict=False):
            row[batch.branch.raw_name] = value


def _folded(key: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(value.casefold().rstrip() if isinstance(value, str) else value for value in key)
