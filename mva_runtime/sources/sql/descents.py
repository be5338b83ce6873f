"""A scope's links, followed backwards: from the caller's own rows down to all that belong to them."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import sqlalchemy as sa

from mva_runtime.calling.call import Call
from mva_runtime.scope import ScopeRule
from mva_runtime.sources.sql.building import Builder, Step, is_the_callers, joined
from mva_runtime.sources.sql.dialects.base import ONE, Query, Sql
from mva_runtime.sources.sql.selections import Selection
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


class _Hop:
    """One step, taken from the parent down to the child."""

    def __init__(self, step: Step, source: sa.FromClause | None = None) -> None:
        self.link, self.child, self.parent = step
        self.source = self.child.table.clause.alias() if source is None else source

    def conditions(self, parents: sa.FromClause) -> list[Sql]:
        return joined(self.link, self.child, self.source, self.parent, parents)

    def keys(self, parents: sa.FromClause) -> Query:
        """What its children know a parent by."""
        names = dict.fromkeys(self.parent.columns(self.link.on.values()))
        return sa.select(*(parents.c[name] for name in names))

    def for_each(self, parents: sa.FromClause, rows: Query) -> Query:
        return self.child.dialect.for_each(parents, self.source, rows.where(*self.conditions(parents)))

    def is_indexed(self, session: Session) -> bool:
        """An index is no use where the two ends differ in type or collation, and only the database knows."""
        everyone = self.keys(self.parent.table.clause.alias()).subquery()
        lookup = self.for_each(everyone, sa.select(ONE.label("one")))
        return self.child.table.is_indexed(self.child.columns(self.link.on)) and session.uses_an_index(lookup)


class Descent:
    def __init__(self, session: Session, rule: ScopeRule, hop: _Hop, levels: Sequence[Query]) -> None:
        """`levels` select the caller's keys in each table above `hop`, from the top down."""
        self.rule = rule
        self._hop = hop
        self._parents = levels[-1].subquery()
        *self._level_counts, self._row_count = (
            session.compile(count_to(level, bound(lambda given: given.limit)))
            for level in (*levels, self.select(sa.select(ONE.label("one"))))
        )
        self._sizes: Memo[int] = Memo()

    @classmethod
    def of(cls, session: Session, builder: Builder, selection: Selection, rule: ScopeRule) -> Self | None:
        """There is none if it would have to search a large table."""
        last, *above = builder.way(session, selection.relation, rule)
        hops = [*map(_Hop, reversed(above)), _Hop(last, selection.source)]
        top, is_small = hops[0].parent, partial(builder.schema.is_small, session)
        if not (is_small(top.table) or top.table.is_indexed(top.columns([rule.node.field.name]))):
            return None
        owners = top.table.clause.alias()
        levels = [hops[0].keys(owners).where(is_the_callers(top, owners, rule))]
        for hop, below in pairwise(hops):
            parents, keys = levels[-1].subquery(), below.keys(hop.source)
            if hop.is_indexed(session):
                levels.append(hop.for_each(parents, keys))
            elif is_small(hop.child.table):
                levels.append(keys.where(*hop.conditions(parents)))
            else:
                return None
        return cls(session, rule, hops[-1], levels) if hops[-1].is_indexed(session) else None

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
        steps_left, parents = than, 0
        for statement in self._level_counts:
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
