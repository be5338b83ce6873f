"""A scope's links, followed backwards: from the caller's own rows down to all that belong to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from mva_runtime.calling.call import Call
from mva_runtime.definitions.model import Link
from mva_runtime.scope import ScopeRule
from mva_runtime.sources.sql.building import Builder, is_the_callers, joined
from mva_runtime.sources.sql.dialects.base import ONE, Query, Sql
from mva_runtime.sources.sql.relations import Relation
from mva_runtime.sources.sql.sessions import Compiled, Given, Memo, Session, bound, count_to

# Rough ratios, which hold within a few times for all three databases.
_STEPS_FOR_A_PARENT = 2
_ROWS_IN_A_STEP = 2
_INDEX_ENTRIES_IN_A_STEP = 8


class Effort(NamedTuple):
    """What a descent has to read of each parent's rows."""

    is_in_index: bool
    """Nothing but what the index holds."""
    rows_of_each: int | None
    """No more than so many, if it need not read them all."""


@dataclass(frozen=True)
class _Hop:
    """One link, from the table that it leads to, down to the table that has it."""

    link: Link
    parent: Relation
    child: Relation
    source: sa.FromClause
    """The child's."""

    @property
    def has_one_parent(self) -> bool:
        """The texts 1 and 01 are two keys, but one number."""
        pairs = (
            (self.child.operand(ours), self.parent.operand(theirs)) for ours, theirs in self.link.on.items()
        )
        is_alike = all(ours.storage == theirs.storage for ours, theirs in pairs)
        return is_alike and self.parent.table.is_unique(self.parent.columns(self.link.on.values()))

    def conditions(self, parents: sa.FromClause) -> list[Sql]:
        return joined(self.link, self.child, self.source, self.parent, parents)

    def keys(self, source: sa.FromClause) -> Query:
        """What its children know a parent by."""
        return sa.select(
            *(source.c[name] for name in dict.fromkeys(self.parent.columns(self.link.on.values())))
        )

    def for_each(self, parents: sa.FromClause, rows: Query) -> Query:
        return self.child.dialect.for_each(parents, self.source, rows.where(*self.conditions(parents)))

    def is_indexed(self, session: Session) -> bool:
        """An index is no use where the two ends differ in type or collation, and only the database knows."""
        everyone = self.keys(self.parent.table.clause.alias()).subquery()
        return self.child.table.is_indexed(self.child.columns(self.link.on)) and session.uses_an_index(
            self.for_each(everyone, sa.select(ONE.label("one")))
        )


class Descent:
    def __init__(self, session: Session, rule: ScopeRule, hop: _Hop, levels: Sequence[Query]) -> None:
        self.rule = rule
        self._hop = hop
        self._parents = levels[-1].subquery()
        *self._parent_counts, self._row_count = (
            session.compile(count_to(level, bound(lambda given: given.limit)))
            for level in (*levels, self.select(sa.select(ONE.label("one"))))
        )
        self._sizes: Memo[int] = Memo()

    @classmethod
    def of(
        cls, session: Session, builder: Builder, relation: Relation, source: sa.FromClause, rule: ScopeRule
    ) -> "Descent | None":
        """There is none if it would search a large table, or meet a row twice."""
        hops: list[_Hop] = []
        for link in rule.links:
            parent = builder.relation(session, link.table, link.model)
            hops.append(_Hop(link, parent, relation, source))
            relation, source = parent, parent.table.clause.alias()
        if not all(hop.has_one_parent for hop in hops):
            return None

        def is_small(relation: Relation) -> bool:
            return builder.schema.is_small(session, relation.table)

        if not (is_small(relation) or relation.table.is_indexed(relation.columns([rule.node.field.name]))):
            return None
        hop = hops.pop()
        levels = [hop.keys(source).where(is_the_callers(relation, source, rule))]
        for below in reversed(hops):
            parents, keys = levels[-1].subquery(), below.keys(hop.source)
            if hop.is_indexed(session):
                levels.append(hop.for_each(parents, keys))
            elif is_small(hop.child):
                levels.append(keys.where(*hop.conditions(parents)))
            else:
                return None
            hop = below
        return cls(session, rule, hop, levels) if hop.is_indexed(session) else None

    def select(self, rows: Query) -> Query:
        """Those of `rows` that the rule gives to the caller."""
        return self._hop.for_each(self._parents, rows)

    def is_indexed_by(self, columns: Sequence[str]) -> bool:
        """Whether an index holds each parent's rows in that order."""
        child = self._hop.child
        return bool(columns) and child.table.is_indexed(child.columns(self._hop.link.on), columns)

    def stops_early(self, columns: Sequence[str]) -> bool:
        """Whether it can take each parent's first rows in that order, and leave the rest unread."""
        return self._hop.child.dialect.stops_for_each and self.is_indexed_by(columns)

    def is_longer(self, session: Session, call: Call, effort: Effort, *, than: int) -> bool:
        """In steps, each as long as asking whose one row is. Finding out takes no more than that many."""
        steps_left = than
        for statement in self._parent_counts:
            parents = self._size(session, call, statement, than // _STEPS_FOR_A_PARENT)
            steps_left -= parents * _STEPS_FOR_A_PARENT
            if steps_left < 0:
                return True
        rows_left = steps_left * (_INDEX_ENTRIES_IN_A_STEP if effort.is_in_index else _ROWS_IN_A_STEP)
        if effort.rows_of_each and parents * effort.rows_of_each <= rows_left:
            return False
        return self._size(session, call, self._row_count, rows_left) > rows_left

    def _size(self, session: Session, call: Call, statement: Compiled, most: int) -> int:
        """Sizes only choose between two ways to the same rows, so they are kept as long as the schema is."""
        given = Given(call, limit=1 << most.bit_length())
        shape = (self.rule.value_for(call.caller), statement.sql, given.limit)
        return self._sizes.get(shape, lambda: int(session.rows(statement, given)[0][0]))
