"""Taking a snapshot: the start of what a call would read, with every column and link."""

from contextlib import suppress

from mva_runtime.calling.call import Call
from mva_runtime.errors import ToolError
from mva_runtime.page import Page
from mva_runtime.sources.sql.branches import snapshot_branches
from mva_runtime.sources.sql.building import Builder
from mva_runtime.sources.sql.definitions import SqlSource, Statement, TableSource
from mva_runtime.sources.sql.positions import COUNT_CAP, Bookmark
from mva_runtime.sources.sql.reading import Finder, Lister
from mva_runtime.sources.sql.replaying import Snapshot, as_shown, narrowing_of, order_of
from mva_runtime.sources.sql.sessions import Session
from mva_runtime.sources.sql.statements import Speaker


def take_snapshot(session: Session, builder: Builder, source: SqlSource, call: Call) -> Page:
    cap: int | None
    if isinstance(source, Statement):
        if call.is_write:
            return Page(())
        speaker = Speaker(session, builder, source, snapshot_branches(call.signature), whole=True)
        rows, counted = speaker.rows(session, call, 0, max(call.limit, COUNT_CAP) + 1)
        more, cap, bookmark = counted > len(rows), COUNT_CAP, Bookmark()
    else:
        assert isinstance(source, TableSource)
        lister = Lister(session, builder, source.table, snapshot_branches(call.signature), whole=True)
        rows, more, total = lister.read(session, call)
        counted = max(total, len(rows) + more)
        cap, bookmark = lister.cap, lister.ordering(call.order).bookmark
        if source.finds_by_key:
            with suppress(ToolError):  # A key that no row can have still gets the other rows.
                asked = Finder(session, lister.selection).rows(session, call)[:1]
                rows = [*asked, *(row for row in rows if row not in asked)][: call.limit]
    large_tables = builder.schema.large_tables
    return Snapshot(
        as_shown(rows, call, large_tables),
        more=more,
        total=counted,
        total_is="at least" if more and cap else "exactly",
        rows_in_scope=True,
        embeds_in_scope=True,
        linked=rows,
        narrowing=narrowing_of(call),
        order=order_of(call),
        counted=counted,
        cap=cap,
        bookmark=bookmark,
        large_tables=large_tables,
    )
