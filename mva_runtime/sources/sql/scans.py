"""The statements that find a list's rows and count them, one for each shape of call."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from mva_runtime.calling.call import Call
from mva_runtime.calling.selection import Match
from mva_runtime.sources.sql.conditions import matches
from mva_runtime.sources.sql.dialects.base import ONE, Query, Sql
from mva_runtime.sources.sql.paging import Span
from mva_runtime.sources.sql.selections import Selection
from mva_runtime.sources.sql.sessions import Compiled, Given, Memo, Session, Tuples, bound, count_to


class Scan:
    """Leaves it to the database to find the way."""

    def __init__(self, selection: Selection, cap: int | None) -> None:
        self._selection, self._cap = selection, cap
        self._statements: Memo[Compiled] = Memo()

    def page(self, session: Session, given: Given, span: Span) -> Tuples:
        return self._run(session, given, self._page, span)

    def count(self, session: Session, call: Call) -> int:
        """It stops one past the cap."""
        return int(self._run(session, Given(call), self._count)[0][0])

    def _run(self, session: Session, given: Given, build: Callable[..., Query], *more: Hashable) -> Tuples:
        filters = given.call.filters
        shape = (build, more, *[(match.node, match.operator) for match in filters])
        statement = self._statements.get(shape, lambda: session.compile(build(filters, *more)))
        return session.rows(statement, given)

    def _page(self, filters: Sequence[Match], span: Span) -> Query:
        rows = self._selection.select(*self._matching(filters), *span.conditions)
        return paged(rows.order_by(*span.order_by()))

    def _count(self, filters: Sequence[Match]) -> Query:
        rows = sa.select(ONE.label("one")).select_from(self._selection.source)
        return self._capped_count(rows.where(*self._selection.scope, *self._matching(filters)))

    def _capped_count(self, rows: Query) -> Query:
        return count_to(rows, None if self._cap is None else self._cap + 1)

    def _matching(self, filters: Sequence[Match]) -> list[Sql]:
        source, relation = self._selection.source, self._selection.relation
        return [
            matches(source, relation.operand(match.node.field.name), match.operator, partial(_filter, index))
            for index, match in enumerate(filters)
        ]


def paged(rows: Query) -> Query:
    return rows.limit(bound(lambda given: given.limit)).offset(bound(lambda given: given.offset))


def _filter(index: int, given: Given) -> Any:
    return given.call.filters[index].value
