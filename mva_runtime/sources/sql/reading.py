"""Getting one row, and listing a page of them."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from mva_runtime.calling.call import Call
from mva_runtime.calling.selection import Order
from mva_runtime.page import InScope, Page
from mva_runtime.sources.sql.branches import Branch, Row
from mva_runtime.sources.sql.building import Builder
from mva_runtime.sources.sql.conditions import matches
from mva_runtime.sources.sql.dialects.base import Sql
from mva_runtime.sources.sql.paging import Ordering
from mva_runtime.sources.sql.positions import COUNT_CAP, Bookmark, page_of
from mva_runtime.sources.sql.searches import scan_for
from mva_runtime.sources.sql.selections import Selection
from mva_runtime.sources.sql.sessions import Given, Memo, Session, nth

_AS_USUAL = nullcontext()


def has_key(selection: Selection) -> list[Sql]:
    relation = selection.relation
    operands = map(relation.operand, relation.model.key_names)
    return [matches(selection.source, operand, "is", nth(index)) for index, operand in enumerate(operands)]


class Finder:
    """Finds the caller's rows with a call's key: one, unless the key is not as unique as its model says."""

    def __init__(self, session: Session, selection: Selection, *, locking: bool = False) -> None:
        self.selection = selection
        select = selection.select(*has_key(selection))
        relation = selection.relation
        if not relation.table.is_unique(relation.columns(relation.model.key_names)):
            select = select.order_by(*(selection.source.c[name] for name in relation.identity())).limit(2)
        if locking and not relation.table.is_view:
            select = select.with_for_update()
        self._statement = session.compile(select)

    def rows(self, session: Session, call: Call) -> list[Row]:
        tuples = session.rows(self._statement, Given(call, tuple(call.key.values())))
        return self.selection.root.rows(session, call, tuples)

    def fetch(self, session: Session, call: Call) -> InScope:
        rows = self.rows(session, call)
        return InScope(rows[0] if rows else None)


class Lister:
    def __init__(
        self, session: Session, builder: Builder, table: str, branch: Branch, *, whole: bool = False
    ) -> None:
        relation = builder.relation(session, table, branch.model)
        self.selection = Selection(session, builder, relation, branch, whole=whole)
        self._builder = builder
        self._is_small = builder.schema.is_small(session, relation.table)
        self.cap = None if self._is_small else COUNT_CAP
        self._scan = scan_for(session, builder, self.selection, self.cap)
        # Of a large table, a caller may own a few rows anywhere, which a planner's averages do not tell.
        self._trusts_indexes = bool(self.cap and self.selection.scope) and not relation.table.is_view
        self._orderings: Memo[Ordering] = Memo()
        self._bookmarks: Memo[Bookmark] = Memo()

    def fetch(self, session: Session, call: Call) -> Page:
        ordering = self.ordering(call.order)
        bookmark = self._bookmarks.get((ordering, call.offer), ordering.bookmark.open_to, call)
        rows, more, total = self.read(session, call, call.position)
        return page_of(rows, call, bookmark, total, self.cap if more or call.position else None, more=more)

    def ordering(self, order: Order | None) -> Ordering:
        return self._orderings.get(order, self._ordering, order)

    def read(self, session: Session, call: Call, position: Any = None) -> tuple[list[Row], bool, int]:
        """Rows up to the call's limit, whether more follow, and their total, to one past the cap."""
        ordering = self.ordering(call.order)
        stretches, values, offset = ordering.resume(position)
        tuples: list[Sequence[Any]] = []
        with session.dialect.trusting_indexes() if self._trusts_indexes else _AS_USUAL:
            for stretch in stretches:
                given = Given(call, values, call.limit + 1 - len(tuples), offset)
                tuples += self._scan.page(session, given, ordering.span(stretch))
                if len(tuples) > call.limit:
                    break
            more = len(tuples) > call.limit
            total = self._scan.count(session, call) if more or position else len(tuples)
        return self.selection.root.rows(session, call, tuples[: call.limit]), more, total

    def _ordering(self, order: Order | None) -> Ordering:
        return Ordering(self._builder, self.selection, order, is_small=self._is_small)
