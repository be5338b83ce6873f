"""Answering from a snapshot with the very rows, total and cursor that the database would give."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mva_runtime.calling.call import Call
from mva_runtime.page import CutList, InScope, Page
from mva_runtime.sources.sql.assignments import values_to_write
from mva_runtime.sources.sql.branches import Branch, Row, by_column, first_of, parse_documents, shown_branches
from mva_runtime.sources.sql.definitions import Change, Create, SqlSource, Statement
from mva_runtime.sources.sql.positions import Bookmark, offset_of, page_of


@dataclass(slots=True)
class Snapshot(Page):
    """Its `rows` have every column, and the embeds that the presenter had when it was taken."""

    linked: Sequence[Row] = field(default=(), repr=False)
    """The same rows with every link that was loaded."""
    narrowing: Hashable = None
    order: Hashable = None
    """How the database has already narrowed and ordered them."""
    counted: int = 0
    cap: int | None = None
    bookmark: Bookmark = field(default_factory=Bookmark)
    large_tables: Collection[str] = ()


def narrowing_of(call: Call) -> Hashable:
    scope = [
        (tuple(link.name for link in r.links), r.node.raw_path, value) for r, value in call.scope.required
    ]
    return (*scope, *((match.node.raw_path, match.operator, match.value) for match in call.filters))


def order_of(call: Call) -> Hashable:
    return call.order and (call.order.node.raw_path, call.order.descending)


def as_shown(rows: Sequence[Row], call: Call, large_tables: Collection[str]) -> list[Row]:
    """Linked rows with just the links that the presenter embeds, as far as they are the caller's."""
    branch = call.resources.keep((call.signature, "branches"), lambda: shown_branches(call.signature))
    return [_pruned(row, branch, call, large_tables) for row in rows]


def replay(source: SqlSource, call: Call, page: Page) -> Any:
    if call.signature.model is None:
        return None
    snapshot = page if isinstance(page, Snapshot) else Snapshot(page.rows, page.more, linked=page.rows)
    if source.gives == "many" and not call.is_write:
        return _listed(source, call, snapshot)
    if isinstance(source, Create):
        return InScope(by_column(call.signature.model, values_to_write(source, call)))
    found = call.find(snapshot.linked)
    row = None if found is None else as_shown([found], call, snapshot.large_tables)[0]
    precondition = call.signature.precondition
    if precondition and precondition.query.model is call.signature.model and source.finds_by_key:
        precondition.enforce(row, call.caller)
    if row is not None and isinstance(source, Change):
        row |= by_column(call.signature.model, values_to_write(source, call))
    return InScope(row)


def _listed(source: SqlSource, call: Call, snapshot: Snapshot) -> Page:
    rows, total, cap, bookmark = snapshot.linked, snapshot.counted, snapshot.cap, snapshot.bookmark
    offset = offset_of(call.position)
    is_as_taken = narrowing_of(call) == snapshot.narrowing
    if not is_as_taken:
        rows = list(filter(call.admits, rows))
        total = len(rows)
    if call.order and order_of(call) != snapshot.order:
        rows = call.order.apply(rows[::-1] if call.order.descending else rows)  # Ties follow the direction.
        column, key = call.order.node.raw_path[0], bookmark.identifying
        bookmark = Bookmark(list(dict.fromkeys([column, *key])), key) if key else Bookmark()
    if isinstance(source, Statement):
        cap = max(cap or 0, offset + call.limit)
    elif not offset and total <= call.limit:
        cap = None
    rest = rows[offset : offset + call.limit + 1]
    shown = as_shown(rest, call, snapshot.large_tables)
    page = page_of(shown, call, bookmark.open_to(call), total, cap, more=snapshot.more)
    return replace(page, total_is="at least") if snapshot.more and not is_as_taken else page


def _pruned(linked: Row, branch: Branch, call: Call, large_tables: Collection[str]) -> Row:
    row = dict(linked)
    for link in branch.model.links:
        if link.name not in branch.columns:
            row.pop(link.name, None)
    for child in branch.children:
        assert child.link
        scope = call.signature.scopes[child.model.name].bind(call.caller)
        found = linked.get(child.raw_name, linked.get(child.link.name))
        if isinstance(found, list):
            ours = list(filter(scope.admits, found))
            kept = [_pruned(item, child, call, large_tables) for item in ours[: child.most_rows]]
            total = found.total if isinstance(found, CutList) else len(ours)
            row[child.raw_name] = first_of(
                kept, total, child.cap if child.link.table in large_tables else None
            )
        elif isinstance(found, dict) and scope.admits(found):
            row[child.raw_name] = _pruned(found, child, call, large_tables)
        else:
            row[child.raw_name] = None
    parse_documents(row, branch.documents)
    return row
