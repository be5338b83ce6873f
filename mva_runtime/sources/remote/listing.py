"""Our page, gathered from the upstream's pages. Live calls and previews run the same steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

from mva_runtime.page import Page
from mva_runtime.sources.remote.paging import Mark

if TYPE_CHECKING:
    from mva_runtime.calling.call import Call

MOST_REQUESTS = 10


@dataclass(frozen=True, slots=True)
class Batch:
    """One of the upstream's pages."""

    mark: Mark
    rows: Sequence[Any]
    following: Mark = None
    total: int | None = None
    is_cut_short: bool = False
    """The upstream has more rows, and the source has no paging to ask for them."""


@dataclass(slots=True)
class Recording(Page):
    """A snapshot that remembers where the upstream's pages began, since cursors are made of that."""

    batches: Sequence[Batch] = ()


class Listing:
    """A position is a page's mark and an index in that page, so our page may end anywhere in theirs."""

    def __init__(self, call: "Call") -> None:
        self._call = call
        self.mark: Mark
        self._skip: int
        self.mark, self._skip = call.position or (None, 0)
        self._batches: list[Batch] = []
        self._rows: list[Any] = []
        self._positions: list[tuple[Mark, int]] = []
        self._passed = 0
        self._ended = False

    def wants_more(self, limit: int, requests: int = MOST_REQUESTS) -> bool:
        """One row past the limit shows that another page is worth asking for."""
        is_full = len(self._rows) > limit or len(self._batches) >= requests
        return not (self._ended or is_full)

    def add(self, batch: Batch) -> None:
        # Asked for a page past the end, some upstreams give the last one again.
        is_repeat = bool(self._batches and batch.rows) and batch.rows == self._batches[-1].rows
        # Where pages count from 1, the page with no number was page 1.
        is_first_again = is_repeat and batch.mark == 1 and self._batches[-1].mark is None
        if (
            is_repeat
            and not is_first_again
            and (isinstance(batch.mark, str) or (batch.total or 0) > len(self._rows) + self._passed)
        ):
            self._call.hint("The upstream repeated a page, so this list may be incomplete.")
        self._batches.append(batch)
        for index, row in enumerate(() if is_repeat else batch.rows):
            if not self._call.admits(row):
                continue
            if index < self._skip:
                self._passed += 1
            else:
                self._rows.append(row)
                self._positions.append((batch.mark, index))
        is_last = batch.following in (None, *(earlier.mark for earlier in self._batches))
        self._ended = is_last or (is_repeat and not is_first_again)
        self.mark, self._skip = batch.following, 0

    def page(self) -> Page:
        positions = [*self._positions, (self.mark, self._skip)]
        return Page(
            self._rows,
            more=not self._ended,
            total=self._total(),
            position_after=lambda used: list(positions[used]),
            rows_in_scope=True,
        )

    def recording(self) -> Recording:
        kept = self._batches
        rows = [row for distinct, _ in groupby(batch.rows for batch in kept) for row in distinct]
        total = len(rows) if self._ended and kept[0].mark is None else kept[0].total
        return Recording(rows, more=not self._ended, total=total, batches=tuple(kept))

    def _total(self) -> int | None:
        if not self._batches:
            return None
        if self._ended and self._batches[0].mark is None:
            return self._passed + len(self._rows)
        # The upstream's count includes other tenants' rows, and those that our filters leave out.
        return None if self._call.scope or self._call.filters else self._batches[0].total
