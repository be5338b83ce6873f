"""The base of the sources that ask another server."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, field
from typing import TYPE_CHECKING, Any, Literal

from mva_runtime.definitions.base import Items, Name, Text, definition
from mva_runtime.definitions.source import Source
from mva_runtime.errors import DefinitionError, Problem, ToolError, advise
from mva_runtime.page import Page
from mva_runtime.paths import ABSENT, Path, dig, split_path
from mva_runtime.sources.remote import comparing, scoping
from mva_runtime.sources.remote.guessing import tells_of_more
from mva_runtime.sources.remote.listing import MOST_REQUESTS, Batch, Listing, Recording
from mva_runtime.sources.remote.paging import Mark, Paging, path_problems
from mva_runtime.sources.remote.replies import (
    CHECK_FIRST,
    TELL_OWNER,
    Reply,
    UnreadableReply,
    Write,
    reports_failure,
    says_nothing_else,
)
from mva_runtime.sources.remote.templates import Values, slots, texts
from mva_runtime.sources.remote.uses import Use

if TYPE_CHECKING:
    from mva_runtime.calling.call import Call
    from mva_runtime.calling.resources import Connection
    from mva_runtime.calling.signature import Signature

_SECONDS_FOR_SPARE_PAGES = 2


@definition
class RemoteSource(Source):
    connection: Name
    """Where the other server is, and how to sign in."""
    _: KW_ONLY
    read_only: bool = False
    """Your word that it changes nothing, as with a search, so that queries and previews may run it."""
    rows: Text = ""
    """The path to the row, or the list of rows, in the reply."""
    many: bool = False
    """Whether it gives a list of rows, and not just one."""
    wrap: Text = ""
    """For rows that are no objects, such as plain names: the field to put each one in."""
    paging: Paging | None = None
    """How to ask for the next page of a list."""
    compares: Mapping[Name, Items[Name]] = field(default_factory=dict)
    """The fields that the upstream filters or sorts by for a parameter, where names would mislead."""

    @property
    def templates(self) -> Mapping[str, Any]:
        """The options that hold slots."""
        raise NotImplementedError

    def prepare(self, values: Values, mark: Mark = None) -> Any:
        """What would be sent. Raises `ToolError` for values that cannot be."""
        raise NotImplementedError

    async def ask(
        self, connection: "Connection", values: Values, mark: Mark = None, *, write: Write | None = None
    ) -> Reply:
        """The upstream's whole answer. Raises `ToolError`."""
        raise NotImplementedError

    @property
    def gives(self) -> Literal["one", "many"]:
        return "many" if self.many else "one"

    @property
    def connection_name(self) -> str:
        return self.connection

    @property
    def enforces_scope(self) -> bool:
        return self.writes  # A write that could leave its scope is refused as a definition.

    @property
    def uses(self) -> list[Use]:
        return [Use(place, slot, text) for place, text in texts(self.templates) for slot in slots(text)]

    def _problems(self) -> Iterator[Problem]:
        yield from path_problems(self.rows, "rows")
        if self.paging and (self.writes or not self.many):
            yield Problem(("paging",), "Only a list that is read has pages.")
        for place, text in texts(self.templates):
            try:
                slots(text)
            except DefinitionError as error:
                yield from (problem.under(*place) for problem in error.problems)

    def problems_with(self, signature: "Signature") -> Iterator[Problem]:
        declared = {p.field.name: p for p in signature.parameters.values() if p.purpose in ("param", "fill")}
        uses = [use for use in self.uses if not use.slot.of_caller]
        for use in uses:
            name, place = use.slot.name, ("source", *use.place)
            if name not in declared:
                yield Problem(place, f"This tool has no parameter {name!r}.{advise(name, declared)}")
            elif use.is_in_path and declared[name].field.optional:
                yield Problem(place, f"{name} is part of the path, so it cannot be optional.")
        for name in sorted(declared.keys() - {use.slot.name for use in uses}):
            yield Problem(("source",), f"Nothing sends {name}. Write {{{name}}} where it should go.")
        if self.paging and signature.sortable:
            yield Problem(("sort",), "Only the upstream can sort a paged list. Send it a parameter.")
        yield from comparing.problems(self.compares, signature)
        if signature.is_write:
            yield from scoping.write_problems(self.uses, signature)

    def compared_fields(self, signature: "Signature") -> Mapping[str, Sequence[Path]]:
        return comparing.compared_fields(self.uses, self.compares, signature)

    async def fetch(self, call: "Call") -> Any:
        if call.is_write:
            return await self._write(call)
        if self.paging:
            listing = Listing(call)
            while listing.wants_more(call.limit):
                listing.add(await self._batch(call, listing.mark))
            return listing.page()
        return self._choose(call, await self._unpaged(call))

    async def snapshot(self, call: "Call") -> Page:
        if call.is_write:
            return Page(())
        if self.paging:
            return await self._record(call)
        return await self._unpaged(call)

    def replay(self, call: "Call", snapshot: Page) -> Any:
        self.prepare(Values(call.arguments, call.caller))
        if not self.paging:
            return None if call.is_write and not snapshot.rows else self._choose(call, snapshot)
        batches = snapshot.batches if isinstance(snapshot, Recording) else [Batch(None, snapshot.rows)]
        by_mark, listing = {batch.mark: batch for batch in batches}, Listing(call)
        while listing.wants_more(call.limit) and listing.mark in by_mark:
            listing.add(by_mark[listing.mark])
        return listing.page()

    def rows_in(self, reply: Reply) -> list[Any]:
        """Raises `ToolError` if the reply is not of the shape that this source expects."""
        payload, path = reply.payload, split_path(self.rows) if self.rows else ()
        found = dig(payload, path)
        is_empty = found is ABSENT or not found
        if reports_failure(payload) and (is_empty or (not path and says_nothing_else(payload))):
            hint = CHECK_FIRST if self.writes else "Check the arguments, or try again later."
            raise ToolError("The upstream reported a failure.", hint=hint)
        if found is ABSENT or found is None:
            if _holds_something_else(payload, path):
                raise UnreadableReply(f"The upstream's reply has nothing at {self.rows}.", hint=TELL_OWNER)
            return []
        is_list = isinstance(found, list) and (self.many or not self.wrap)
        rows = [row for row in found if row is not None] if is_list else [found]
        return [{self.wrap: row} for row in rows] if self.wrap else rows

    async def _unpaged(self, call: "Call") -> Recording:
        batch = await self._batch(call, None)
        return Recording(batch.rows, total=len(batch.rows), batches=(batch,))

    def _choose(self, call: "Call", everything: Page) -> Any:
        if isinstance(everything, Recording) and everything.batches[0].is_cut_short:
            call.hint("The upstream's reply tells of more rows, so this list may be incomplete.")
        return call.select(everything) if self.many else call.find(everything.rows)

    async def _ask(self, call: "Call", mark: Mark) -> Reply:
        connection = call.resources.connection(self.connection)
        write = Write(patience=min(call.tool.timeout / 4, 5)) if call.is_write else None
        return await self.ask(connection, Values(call.arguments, call.caller), mark, write=write)

    async def _batch(self, call: "Call", mark: Mark) -> Batch:
        paging = self.paging
        try:
            reply = await self._ask(call, mark)
        except ToolError as error:
            is_past_the_end = mark is not None and paging is not None and paging.style == "page"
            # A missing row must read the same as another tenant's.
            if error.code == "not_found" and (is_past_the_end or not self.many):
                return Batch(mark, [])
            raise
        rows = self.rows_in(reply)
        if paging is None:
            return Batch(mark, rows, is_cut_short=self.many and tells_of_more(reply, len(rows)))
        return Batch(mark, rows, self.following(paging, mark, reply, rows), paging.total_in(reply))

    def following(self, paging: Paging, mark: Mark, reply: Reply, rows: Sequence[Any]) -> Mark:
        """What asks for the page after this one."""
        return paging.following(mark, reply, rows)

    async def _record(self, call: "Call") -> Recording:
        """All that a live call would read, and then as much as a moment allows."""
        listing, plan = Listing(call), call.signature.plan
        while listing.wants_more(plan.presenter.limit.rows if plan else 1):
            listing.add(await self._batch(call, listing.mark))
        with suppress(ToolError, TimeoutError):
            async with asyncio.timeout(min(_SECONDS_FOR_SPARE_PAGES, call.tool.timeout / 10)):
                while listing.wants_more(call.limit, 2 * MOST_REQUESTS):
                    listing.add(await self._batch(call, listing.mark))
        return listing.recording()

    async def _write(self, call: "Call") -> Any:
        try:
            rows = self.rows_in(await self._ask(call, None))
        except UnreadableReply:
            if call.signature.plan:
                call.hint("The change was made, but its result cannot be shown.")
            return None
        return rows if self.many else next(iter(rows), None)


def _holds_something_else(payload: Any, path: Path) -> bool:
    """Many upstreams leave an empty list out. Rows under another key must not pass for that."""
    if not isinstance(payload, dict):
        return payload is not None
    if path[0] in payload:
        return _holds_something_else(payload[path[0]], path[1:])
    return any(item and isinstance(item, list) for item in payload.values())
