"""Finding a caller's rows in a large table whose scope follows links.

No index holds those rows in order. One way to them is to walk the table in order and ask whose each row is,
which is quick if many are the caller's. The other is to descend from what the caller owns and sort the lot,
which is quick if few are. Planners choose by averages, and take seconds when they are wrong. So a search
walks ever longer windows, until one is enough or descending has become the shorter way.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from mva_runtime.calling.call import Call
from mva_runtime.calling.selection import Match
from mva_runtime.scope import ScopeRule
from mva_runtime.sources.sql.building import Builder
from mva_runtime.sources.sql.conditions import one_if, unplanned
from mva_runtime.sources.sql.descents import Descent, Effort
from mva_runtime.sources.sql.dialects.base import ONE, Query, Sql
from mva_runtime.sources.sql.paging import Span
from mva_runtime.sources.sql.scans import Scan, paged
from mva_runtime.sources.sql.selections import Selection
from mva_runtime.sources.sql.sessions import Given, Session, Tuples, bound

_SHORTEST_WINDOW = 128
_MOST_GROWTH = 8
_ANY_ORDER = Span()


def scan_for(session: Session, builder: Builder, selection: Selection, cap: int | None) -> Scan:
    """A search where one is needed and indexes allow it. Only a large table has a `cap`."""
    rules = builder.rules(selection.relation.model)
    if cap and (checked := selection.row_by_row(session)):
        for rule in rules:
            if rule.links and (descent := Descent.of(session, builder, checked, rule)):
                return Search(checked, rules, descent, cap)
    return Scan(selection, cap)


class Search(Scan):
    def __init__(self, selection: Selection, rules: Sequence[ScopeRule], descent: Descent, cap: int) -> None:
        super().__init__(selection, cap)
        self._descent, self._most_counted = descent, cap + 1
        self._scope = dict(zip(rules, selection.scope, strict=True))
        self._table = selection.relation.table
        self._owners = {rule: self._column(rule) for rule in rules if not rule.links}

    def page(self, session: Session, given: Given, span: Span) -> Tuples:
        if self._try_walking(session, given, span, given.offset + given.limit):
            return super().page(session, given, span)
        return self._run(session, given, self._page_by_descent, span)

    def count(self, session: Session, call: Call) -> int:
        # In no order, a descent stops at the cap too. Only another index may lead to fewer rows.
        given = Given(call)
        if self._is_narrowed(call) and self._try_walking(session, given, _ANY_ORDER, self._most_counted):
            return super().count(session, call)
        return int(self._run(session, given, self._count_by_descent)[0][0])

    def _try_walking(self, session: Session, given: Given, span: Span, wanted: int) -> bool:
        """Whether a walk came to the wanted rows, or to the table's end, before a descent would have."""
        call, descent = given.call, self._descent
        is_narrowed, can_stop = self._is_narrowed(call), self._is_in_order(span)
        if not (can_stop or is_narrowed):
            return False
        is_in_index = descent.is_indexed_by(span.columns) and not call.filters and len(self._scope) == 1
        stops_early = descent.stops_early(span.columns) and not is_narrowed
        window, rows_to_read = max(2 * wanted, _SHORTEST_WINDOW), wanted
        while True:
            effort = Effort(is_in_index, rows_to_read if stops_early else None)
            # A window that is enough is walked twice: to find that out, and for its rows.
            if not descent.is_longer(session, call, effort, than=2 * window):
                return False
            walk = Given(call, given.values, limit=window)
            [(seen, matching, found)] = self._run(
                session, walk, self._window, span if can_stop else _ANY_ORDER
            )
            if seen < window or (can_stop and found >= wanted):
                return True
            rows_to_read = wanted * seen // max(matching, 1)
            # As long as it would take at this rate, and some to spare.
            window *= min(wanted // max(found, 1) + 2, _MOST_GROWTH)

    def _is_in_order(self, span: Span) -> bool:
        """Whether the table can be walked in the span's order, with no sorting."""
        first, is_indexed = span.columns[:1], self._table.is_indexed
        return not span.order or (
            bool(first) and (is_indexed(first) or is_indexed([*self._owners.values()], first))
        )

    def _is_narrowed(self, call: Call) -> bool:
        return any(map(self._narrows, call.filters)) or any(map(self._narrows, self._owners))

    def _narrows(self, test: Match | ScopeRule) -> bool:
        """Whether an index lets a walk skip the rows that fail it."""
        is_plain = test.operator != "contains" if isinstance(test, Match) else not test.links
        return is_plain and self._table.is_indexed([self._column(test)])

    def _column(self, test: Match | ScopeRule) -> str:
        return self._selection.relation.operand(test.node.field.name).column.name

    def _window(self, filters: Sequence[Match], span: Span) -> Query:
        """How many rows it has, how many of those match, and how many of those are the caller's."""
        tests: list[tuple[Match | ScopeRule, Sql]] = [
            *zip(filters, self._matching(filters), strict=True),
            *self._scope.items(),
        ]
        skipping = [condition for test, condition in tests if self._narrows(test)]
        rows = sa.select(
            one_if(*self._others(filters)).label("matching"),
            one_if(*(condition for _, condition in tests)).label("found"),
        )
        rows = rows.select_from(self._selection.source).where(*span.conditions, *skipping)
        window = rows.order_by(*span.order_by()).limit(bound(lambda given: given.limit)).subquery()
        return sa.select(sa.func.count(), *map(sa.func.count, window.c))

    def _page_by_descent(self, filters: Sequence[Match], span: Span) -> Query:
        """Only keys are sorted. The rows that they lead to then pass every test, as any others do."""
        selection, width = self._selection, len(self._selection.keys)
        values = [*selection.keys, *(value for value, _ in span.order)]
        rows = sa.select(*(value.label(f"v{index}") for index, value in enumerate(values)))
        if self._descent.stops_early(span.columns):
            rows = _checked(rows, *self._others(filters)).where(*span.conditions).order_by(*span.order_by())
            rows = rows.limit(bound(lambda given: given.offset + given.limit))
        else:
            rows = _checked(rows, *self._others(filters), *span.conditions)
        owned = self._descent.select(rows)
        found = list(owned.selected_columns)
        keys = paged(owned.with_only_columns(*found[:width]).order_by(*span.order_by(found[width:])))
        page = _checked(
            selection.select(selection.is_among(keys)), *self._matching(filters), *span.conditions
        )
        return page.order_by(*span.order_by())

    def _count_by_descent(self, filters: Sequence[Match]) -> Query:
        rows = _checked(sa.select(ONE.label("one")), *self._others(filters))
        return self._capped_count(self._descent.select(rows))

    def _others(self, filters: Sequence[Match]) -> list[Sql]:
        """All that a row must pass, besides the rule that the descent follows."""
        rest = (condition for rule, condition in self._scope.items() if rule is not self._descent.rule)
        return [*self._matching(filters), *rest]


def _checked(rows: Query, *conditions: Sql) -> Query:
    """Without the help of their indexes, which a descent would read all over again for each parent."""
    return rows.where(unplanned(*conditions)) if conditions else rows
